"""When a foot comes down and lifts off, from its speed over the ground."""

import numpy as np

from kinegait.conventions import Floats

# Shares of the walking speed (after Ghoussayni et al. 2004).
HEEL_STRIKE_SPEED = 0.35
TOE_OFF_SPEED = 0.66
# In body heights: how far a foot goes in a swing, and in as much of one as follows a gap.
LEAST_SWING, LEAST_PART_SWING = 0.15, 0.035


def heel_strikes(clock: Floats, heel: Floats, walking_speed: float) -> Floats:
    """The times at which a heel's path [sample, xy] slows to a stop after a swing."""
    return _landings(clock, heel, walking_speed, HEEL_STRIKE_SPEED)


def toe_offs(clock: Floats, toe: Floats, walking_speed: float) -> Floats:
    """The times at which a toe's path sets off into a swing: landings, with time run backwards."""
    return -_landings(-clock[::-1], toe[::-1], walking_speed, TOE_OFF_SPEED)[::-1]


def _landings(clock: Floats, path: Floats, walking_speed: float, threshold: float) -> Floats:
    """The first fall below the threshold after each swing, so that a tremor makes no second event."""
    speed = np.linalg.norm(np.diff(path, axis=0), axis=1) / np.diff(clock) / walking_speed
    between = (clock[1:] + clock[:-1]) / 2
    times, start, needed = [], 0, LEAST_PART_SWING
    for index in range(1, len(speed)):
        before, now = speed[index - 1], speed[index]
        if np.isnan(before):
            start, needed = index, LEAST_PART_SWING
        elif now < threshold:
            if before >= threshold and abs(path[index, 0] - path[start, 0]) > needed:
                times.append(np.interp(threshold, [now, before], between[[index, index - 1]]))
            start, needed = index, LEAST_SWING
    return np.array(times)
