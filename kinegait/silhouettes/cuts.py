"""Breaks in time within a shot, which would read as a limp: jump cuts, and changes of slow motion."""

from itertools import pairwise

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.splitting import MIN_TURN, running_median, turning_points
from kinegait.silhouettes.tracking import MIN_SIGHTINGS, Track

# A leap is a jump if more frames than this would have to be dropped for it, within these body heights.
DROPPED, JUMP = 4, (0.05, 0.12)
# At a jump the foreground changes this many times as much as in the frames around it.
SUDDEN, SUDDEN_IN_PLACE = 1.6, 2.5
# The pace is timed over marks this many body heights apart, and must hold for this many of them.
MARK, HELD = 0.1, 6
# Slow motion changes the pace by at least the first factor. Within a step it varies by less than the second.
RETIMED, STEADY = 1.85, 1.9


def jumps(track: Track, ticks: Floats, foreground: Image) -> list[int]:
    """The places in the track before which frames were taken out."""
    gaps = np.diff(ticks[track.indices])
    speeds = np.diff(track.x) / gaps
    usual = running_median(speeds, 3)
    least = np.clip(DROPPED * abs(usual), *np.multiply(JUMP, track.height))
    leaps = abs(speeds - usual) * gaps > np.maximum(least, 1.5 * abs(usual))
    suspects = 2 + np.flatnonzero(leaps[2:-2] | track.in_place)
    sudden = SUDDEN_IN_PLACE if track.in_place else SUDDEN
    if not len(suspects):
        return []
    pairs = pairwise(foreground[index] for index in track.indices)
    changes = np.array([cv2.norm(before, after, cv2.NORM_L1) for before, after in pairs]) / gaps
    around = changes[suspects[:, None] + [-2, -1, 1, 2]].max(axis=1)
    return (suspects[changes[suspects] > sudden * np.maximum(around, np.median(changes))] + 1).tolist()


def retimed(track: Track, ticks: Floats) -> list[slice]:
    """The parts of the track that play at another speed than the longest part of their pass."""
    x, parts = running_median(track.x, 1, keep_slope=True), []
    for first, last in pairwise(turning_points(x, MIN_TURN * track.height)):
        leg = slice(first, last + 1)
        if last - first < 2 * MIN_SIGHTINGS:
            continue
        changes = _changes_of_pace(abs(x[leg] - x[first]) / track.height, ticks[track.indices[leg]])
        if len(changes):
            edges = np.array([first, *first + changes, last + 1])
            longest = np.diff(edges).argmax()
            parts += [slice(first, edges[longest]), slice(edges[longest + 1], last + 1)]
    return [part for part in parts if part.stop > part.start]


def _changes_of_pace(distance: Floats, times: Floats) -> Ints:
    """The frames at which a slow, steady pace begins or ends at once."""
    progress = np.maximum.accumulate(distance)
    marks = np.arange(MARK / 2, progress[-1], MARK)
    paces = np.diff(np.interp(marks, progress, times))
    changes = set()
    for way in (1, -1):
        ordered, places = paces[::way], marks[::way]
        for mark in range(HELD, len(paces) - 2):
            # Phones ease from one speed into the other, so one mark is skipped.
            slow, fast = ordered[mark - HELD : mark], ordered[mark + 1 : mark + 1 + HELD]
            is_steady = slow.max() < STEADY * slow.min()
            has_begun = ordered[mark] < 0.8 * np.median(slow)
            if is_steady and has_begun and np.median(slow) > RETIMED * np.sort(fast)[-1 - len(fast) // 4]:
                changes.add(int(np.searchsorted(progress, places[mark])))
                break
    return np.array(sorted(changes), int)
