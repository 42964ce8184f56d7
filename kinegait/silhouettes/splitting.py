"""A person's track cut into passes, each with a smooth place for the walker in every frame."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from kinegait.conventions import Bools, Floats, Ints
from kinegait.silhouettes.figures import TRUNK_REACH
from kinegait.silhouettes.tracking import MIN_SIGHTINGS, Track

# In body heights, so that they hold at any cadence and in slow motion.
STEP = 0.4  # speed is averaged over about a step, within which a halting gait may stand still
MIN_TURN = 0.3  # going back by less is sway
MIN_TRAVEL = 0.5  # three short steps. Less counts only if it is all that the person does
LEAST_TRAVEL = 0.2  # and this is two steps of a shuffle
MIN_SWING = 0.08  # by how much the spread of stepping legs varies, seen from the side
OVERHANG = 0.1  # how far beyond the picture's edge the trunk is when the last foot is of no more use
PERSPECTIVE_TRAVEL = 1.5  # enough to show how the path lies in the picture
STRAY = 0.035  # a top or a bottom that is farther from its course is a shadow, or a foot that was missed
# Below this share of their usual speed, someone is standing or turning.
STOPPED = 0.3
# The legs alone, from the hips down, are this share of a body.
LEGS = 0.48


def split(track: Track, ticks: Floats, view: Floats) -> Iterator[Track]:
    """The track's passes. `view` is as in `Detections`."""
    height = track.height
    # Someone half in view seems to slow down, so these sightings tell nothing of their speed.
    margin = min(TRUNK_REACH * height, (view[0, 2] - view[0, 0]) / 8)
    left, _, right, _ = view[track.indices].T
    track = track[(track.x > left + margin) & (track.x < right - margin)]
    if len(track) < MIN_SIGHTINGS:
        return
    times = ticks[track.indices]
    x = running_median(track.x, 2, keep_slope=True)
    moving = np.zeros(len(x), bool)
    for first, last in pairwise(turning_points(x, MIN_TURN * height)):
        if abs(x[last] - x[first]) < MIN_TRAVEL * height:
            continue
        leg = slice(first, last + 1)
        for run in runs(_is_moving(x[leg], times[leg], height)):
            part = track[leg][run]
            if np.ptp(x[leg][run]) >= MIN_TRAVEL * height and len(part) >= MIN_SIGHTINGS:
                moving[leg][run] = True
                yield _travelling(part, ticks, view, track.indices)
    if not moving.any() and np.ptp(x) > LEAST_TRAVEL * height and abs(np.corrcoef(times, x)[0, 1]) > 0.95:
        yield _travelling(track, ticks, view, track.indices)
        return
    for run in runs(~moving):
        if _is_stepping(track[run]):
            yield _in_place(track[run], ticks)


def with_head(track: Track, view: Floats) -> Track:
    """If the top of the picture cuts the walker, the track with a top where their head may be."""
    if np.median(track.top - view[track.indices, 1]) > 0.02 * track.height:
        return track
    # A step is the only rule at hand. The fit finds the true size: this one has only to hold the stride.
    height = np.clip(np.percentile(track.spread, 90) / (0.8 * STEP), track.height, track.height / LEGS)
    return replace(track, top=track.top - (height - track.height))


def running_median(values: Floats, reach: int, keep_slope: bool = False) -> Floats:
    # Not scipy.ndimage's, whose import takes as long as finding the passes of a clip.
    padded = np.pad(values, reach, mode="reflect", reflect_type="odd" if keep_slope else "even")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1), axis=1)


def runs(flags: Bools) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(first, end) for first, end in edges.reshape(-1, 2)]


def turning_points(x: Floats, least: float) -> list[int]:
    """The extremes from which `x` goes back by more than `least`, and the first and last extreme."""
    points, lowest, highest, heading = [], 0, 0, 0
    values = x.tolist()
    for index, value in enumerate(values):
        lowest = index if value < values[lowest] else lowest
        highest = index if value > values[highest] else highest
        if heading <= 0 and value - values[lowest] > least:
            points.append(lowest)
            heading, highest = 1, index
        elif heading >= 0 and values[highest] - value > least:
            points.append(highest)
            heading, lowest = -1, index
    return [*points, highest if heading > 0 else lowest]


def _is_moving(x: Floats, times: Floats, height: float) -> Bools:
    progress = np.maximum.accumulate(x * np.sign(x[-1] - x[0]))
    # The usual speed is taken over distance, not time, so that a long wait does not lower it.
    marks = np.linspace(progress[0], progress[-1] - STEP * height, 9)
    step_time = np.median(
        np.interp(marks + STEP * height, progress, times) - np.interp(marks, progress, times)
    )
    before = np.maximum(times - step_time / 2, times[0])
    after = np.minimum(times + step_time / 2, times[-1])
    speed = (np.interp(after, times, progress) - np.interp(before, times, progress)) / (after - before)
    return speed > STOPPED * STEP * height / step_time


def _is_stepping(track: Track) -> bool:
    """Whether the legs open and close at least twice, and for most of the time."""
    if len(track) < 2 * MIN_SIGHTINGS:
        return False
    spread = running_median(track.spread, 1) / track.height
    closed, open_ = np.percentile(spread, [15, 75])
    return open_ - closed > MIN_SWING / 2 and len(turning_points(spread, MIN_SWING)) > 3


def robust_slope(along: Floats, values: Floats) -> float:
    """Of the line through two of the points that misses the others least (least median of squares)."""
    # Evenly along the line, so that a wait at one end does not count for more.
    order = np.argsort(along)
    chosen = order[np.searchsorted(along[order], np.linspace(along.min(), along.max(), 24))]
    run, rise = (each[chosen, None] - each[chosen] for each in (along, values))
    first, second = np.nonzero(run > np.ptp(along) / 3)
    if not len(first):
        return 0.0
    slopes = rise[first, second] / run[first, second]
    misses = np.sort(abs(rise[first] - slopes[:, None] * run[first]))
    return float(slopes[misses[:, : len(chosen) * 2 // 3].sum(axis=1).argmin()])


def _level(track: Track, values: Floats, slope: float, x: Floats) -> Floats:
    """At each `x`, a curve through those of the track's `values` that lie near a line of this slope."""
    middle, span = track.x.mean(), np.ptp(track.x)
    along, at = (track.x - middle) / span, ((x - middle) / span).clip(-0.7, 0.7)
    curve = np.array([slope * span, np.median(values - slope * span * along)])
    # In perspective, a straight walk keeps the head and the feet on straight lines. A curved one bends them.
    for _ in range(4 if span > PERSPECTIVE_TRAVEL * track.height else 0):
        near = abs(values - np.polyval(curve, along)) < STRAY * track.height
        if near.sum() >= MIN_SIGHTINGS and np.ptp(along[near]) > 0.6:
            curve = np.polyfit(along[near], values[near], 2)
    return np.polyval(curve, at)


def _travelling(track: Track, ticks: Floats, view: Floats, in_view: Ints) -> Track:
    """`in_view` are the frames, of this pass or not, in which the person was seen whole."""
    times, height = ticks[track.indices], track.height
    speed = robust_slope(times, track.x)
    reach = int(min(STEP / 2 * height / (abs(speed) + 1e-9), len(times) - 1))
    x = speed * ticks + np.interp(ticks, times, running_median(track.x - speed * times, reach))
    # The head bobs and a foot may be missed, which over a short way would pass for a slope.
    trust = min(1.0, float(np.ptp(track.x)) / height / PERSPECTIVE_TRAVEL)
    head_slope, feet_slope = (robust_slope(track.x, values) for values in (track.top, track.bottom))
    top = _level(track, track.top, trust * head_slope, x)
    bottom = _level(track, track.bottom, trust * (head_slope + trust * (feet_slope - head_slope)), x)
    bottom = np.maximum(bottom, top + height / 4)

    # Follow someone who is at the picture's edge out of it.
    inside = np.minimum(x - view[:, 0], view[:, 2] - x) / height
    at_edge = (inside > -OVERHANG) & (inside < 2.5 * TRUNK_REACH)
    at_edge[in_view] = False
    at_edge[track.indices[0] : track.indices[-1] + 1] = True
    run = next(run for run in runs(at_edge) if run.stop > track.indices[0])
    return Track(np.arange(len(ticks)), x, top, bottom, np.interp(ticks, times, track.spread))[run]


def _in_place(track: Track, ticks: Floats) -> Track:
    indices = np.arange(track.indices[0], track.indices[-1] + 1)
    x, top, bottom, spread = (
        np.interp(indices, track.indices, running_median(values, min(reach, len(track) - 1)))
        for values, reach in zip(
            (track.x, track.top, track.bottom, track.spread),
            np.multiply([1, 6, 6, 0], MIN_SIGHTINGS),
            strict=True,
        )
    )
    return Track(indices, x, top, bottom, spread, in_place=True)
