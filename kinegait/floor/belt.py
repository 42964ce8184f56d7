"""The speed of a treadmill, or of the floor under a crop that follows the walker."""

import numpy as np

from kinegait.conventions import Floats
from kinegait.floor.side_view import CELL, SOLE_STRIP, SideView

# In body heights a frame: from a slow walk in slow motion to a brisk one at 12 frames a second.
SPEEDS = np.geomspace(0.001, 0.1, 60)


def belt_speed(view: SideView, clock: Floats) -> float:
    """Body heights per tick at which the planted foot slides back: the speed that piles its ends up best."""
    ends = np.diff(view.band(*SOLE_STRIP).mean(axis=1), axis=1)
    ends -= ends.mean(axis=0)
    frames, columns = np.nonzero(abs(ends) > 0.1)
    if not len(frames):
        return 0.0
    places, weights, ticks = view.first_columns[frames] + columns, ends[frames, columns], clock[frames]

    def sharpness(speed: float) -> float:
        shifted = places + ticks * (speed / CELL)
        piled = np.bincount(np.round(shifted - shifted.min()).astype(int), weights)
        return float(np.square(np.convolve(piled, [1, 2, 1])).sum())

    speeds = SPEEDS / np.median(np.diff(clock))
    best = max([*speeds, *-speeds], key=sharpness)
    return float(max(best * np.linspace(0.93, 1.07, 15), key=sharpness))
