"""Tracks cut into straight passes, and the choice among people who overlap in time."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from kinegait.conventions import Bools, Floats, Ints
from kinegait.silhouettes.figures import TRUNK_REACH
from kinegait.silhouettes.tracking import MIN_SIGHTINGS, Track

# In body heights, so that they hold at any cadence and in slow motion.
STEP = 0.4  # speed is averaged over about a step, within which a halting gait may stand still
MIN_TURN = 0.3  # going back by less is sway
MIN_TRAVEL = 0.5  # three short steps
MIN_SWING = 0.08  # by how much the spread of stepping legs varies, seen from the side
OVERHANG = 0.1  # how far beyond the picture's edge the trunk is when the last foot is of no more use
# Below this share of their usual speed, someone is standing or turning.
STOPPED = 0.3


@dataclass(frozen=True)
class Route:
    """Where a person is in every frame of one pass, hidden or not, in the scene's pixels."""

    indices: Ints
    x: Floats
    top: Floats
    bottom: Floats
    in_place: bool

    @property
    def height(self) -> float:
        return float(np.median(self.bottom - self.top))

    @property
    def travelled(self) -> Floats:
        return np.maximum.accumulate(abs(self.x - self.x[0]))

    def __getitem__(self, part: slice) -> "Route":
        return Route(self.indices[part], self.x[part], self.top[part], self.bottom[part], self.in_place)

    def scaled(self, factor: float) -> "Route":
        x, top, bottom = ((values + 0.5) * factor - 0.5 for values in (self.x, self.top, self.bottom))
        return Route(self.indices, x, top, bottom, self.in_place)

    def overlap(self, other: "Route") -> int:
        """The number of frames that both are in."""
        return max(0, min(self.indices[-1], other.indices[-1]) - max(self.indices[0], other.indices[0]) + 1)


def split(track: Track, ticks: Floats, view: Floats) -> Iterator[Route]:
    """The track's passes. `view` is [frame, left | right], where the picture ends in the scene."""
    height = track.height
    # Someone half in view seems to slow down, so these sightings tell nothing of their speed.
    margin = min(TRUNK_REACH * height, np.ptp(view[0]) / 8)
    left, right = view[track.indices].T
    track = track[(track.x > left + margin) & (track.x < right - margin)]
    if len(track.x) < MIN_SIGHTINGS:
        return
    times = ticks[track.indices]
    x = running_median(track.x, 2)
    moving = np.zeros(len(x), bool)
    for first, last in pairwise(_turning_points(x, MIN_TURN * height)):
        if abs(x[last] - x[first]) < MIN_TRAVEL * height:
            continue
        leg = slice(first, last + 1)
        for run in _runs(_is_moving(x[leg], times[leg], height)):
            part = track[leg][run]
            if np.ptp(x[leg][run]) >= MIN_TRAVEL * height and len(part.x) >= MIN_SIGHTINGS:
                moving[leg][run] = True
                yield _travelling(part, ticks, view, track.indices)
    for run in _runs(~moving):
        if _is_stepping(track[run]):
            yield _in_place(track[run], ticks)


def choose(routes: list[Route], person: int) -> list[Route]:
    """The routes of whoever is `person`-th nearest at the time, in order of time.

    The nearer of two is taller in the picture and, on a level floor, has lower feet.
    """
    layers: list[list[Route]] = [[] for _ in range(person)]
    for route in sorted(routes, key=lambda route: -np.median(route.bottom) - route.height):
        for layer in layers:
            # One person may enter as the last one leaves.
            if all(route.overlap(near) < min(len(route.x), len(near.x)) / 3 for near in layer):
                layer.append(route)
                break
    return sorted(layers[-1], key=lambda route: route.indices[0])


def running_median(values: Floats, reach: int) -> Floats:
    padded = np.pad(values, reach, mode="reflect", reflect_type="odd")
    return np.median(np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1), axis=1)


def _runs(flags: Bools) -> list[slice]:
    edges = np.flatnonzero(np.diff(flags, prepend=False, append=False))
    return [slice(first, end) for first, end in edges.reshape(-1, 2)]


def _turning_points(x: Floats, least: float) -> list[int]:
    """The extremes from which `x` goes back by more than `least`, and the first and last extreme."""
    points, lowest, highest, heading = [], 0, 0, 0
    for index, value in enumerate(x):
        lowest = index if value < x[lowest] else lowest
        highest = index if value > x[highest] else highest
        if heading <= 0 and value - x[lowest] > least:
            points.append(lowest)
            heading, highest = 1, index
        elif heading >= 0 and x[highest] - value > least:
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
    """Whether the legs open and close at least three times, and for most of the time."""
    if len(track.x) < 3 * MIN_SIGHTINGS:
        return False
    spread = running_median(track.spread, 1) / track.height
    closed, open_ = np.percentile(spread, [15, 75])
    return open_ - closed > MIN_SWING / 2 and len(_turning_points(spread, MIN_SWING)) > 5


def robust_line(along: Floats, values: Floats, at: Floats) -> Floats:
    """A straight line through the values that outliers do not move (least median of squares)."""
    # Evenly along the line, so that a wait at one end does not count for more.
    order = np.argsort(along)
    chosen = order[np.searchsorted(along[order], np.linspace(along.min(), along.max(), 24))]
    along, values = along[chosen], values[chosen]
    run, rise = along[:, None] - along, values[:, None] - values
    first, second = np.nonzero(run > np.ptp(along) / 5)
    if not len(first):
        return np.full(len(at), np.median(values))
    misses = abs(rise[first] - (rise / np.maximum(run, 1e-9))[first, second, None] * run[first])
    typical = np.median(misses, axis=1)
    near = misses[typical.argmin()] <= 3 * typical.min() + 2
    return np.polyval(np.polyfit(along[near], values[near], 1), at)


def _travelling(track: Track, ticks: Floats, view: Floats, in_view: Ints) -> Route:
    """`in_view` are the frames, of this pass or not, in which the person was seen whole."""
    times, height = ticks[track.indices], track.height
    drift = robust_line(times, track.x, ticks)
    speed = abs(drift[-1] - drift[0]) / (ticks[-1] - ticks[0])
    reach = int(min(STEP * height / (speed + 1e-9), len(times) / 2))
    x = drift + np.interp(ticks, times, running_median(track.x - drift[track.indices], reach))

    # Follow someone who is at the picture's edge out of it.
    inside = np.minimum(x - view[:, 0], view[:, 1] - x) / height
    at_edge = (inside > -OVERHANG) & (inside < 2.5 * TRUNK_REACH)
    at_edge[in_view] = False
    at_edge[track.indices[0] : track.indices[-1] + 1] = True
    run = next(run for run in _runs(at_edge) if run.stop > track.indices[0])
    # In perspective, a straight walk keeps the head and the feet on straight lines.
    top, bottom = (robust_line(track.x, values, x[run]) for values in (track.top, track.bottom))
    return Route(np.arange(run.start, run.stop), x[run], top, bottom, in_place=False)


def _in_place(track: Track, ticks: Floats) -> Route:
    indices = np.arange(track.indices[0], track.indices[-1] + 1)
    x = np.interp(indices, track.indices, running_median(track.x, MIN_SIGHTINGS))
    top, bottom = (
        robust_line(ticks[track.indices], values, ticks[indices]) for values in (track.top, track.bottom)
    )
    return Route(indices, x, top, bottom, in_place=True)
