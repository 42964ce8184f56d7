"""When a foot comes down and lifts off, as a force plate would time it.

The ankle's speed along the floor tells (after Ghoussayni et al. 2004). It is the best measured point of
the foot, and does not care which part lands first. The thresholds are fitted to force plates.
"""

import numpy as np

from kinegait.conventions import Floats

# Shares of the walking speed at which the ankle moves as the foot lands, and as it leaves.
LANDING_SPEED = {"walking": 0.55, "running": 0.4}
LEAVING_SPEED = {"walking": 1.1, "running": 0.57}
# The heel rises by much the same however short the stride, which adds this many body heights a cycle.
HEEL_RISE = {"walking": 0.15, "running": 0.0}
# A swing reaches this many times the walking speed, and covers this share of the longest one.
LEAST_PEAK, LEAST_SWING = 1.2, 0.3
USUAL_STRIDE = 0.75


def walking_speed(clock: Floats, x: Floats) -> float:
    """The trunk's usual speed. It is averaged over distance, not time, so that a pause does not lower it."""
    seen = np.isfinite(x)
    speeds, intervals = np.diff(x[seen]) / np.diff(clock[seen]), np.diff(clock[seen])
    distances = np.maximum(speeds * intervals, 0)
    return float(speeds @ distances / distances.sum()) if distances.any() else 0.0


def find_contacts(clock: Floats, ankle_x: Floats, speed: float, gait: str) -> tuple[Floats, Floats]:
    """The times at which a foot lands, and those at which it leaves. NaN in `ankle_x` is a gap."""
    pace = np.diff(ankle_x) / np.diff(clock) / speed
    between = (clock[1:] + clock[:-1]) / 2
    edges = np.flatnonzero(np.diff(pace > LANDING_SPEED[gait], prepend=False, append=False)).reshape(-1, 2)
    swings = [(first, end) for first, end in edges if pace[first:end].max() > LEAST_PEAK]
    known = np.pad(np.isfinite(pace), 1)
    lengths = {(a, b): ankle_x[b] - ankle_x[a] for a, b in swings if known[a] and known[b + 1]}
    stride = max(lengths.values(), default=USUAL_STRIDE)

    def crossing(after: int, level: float) -> float:
        share = (level - pace[after - 1]) / (pace[after] - pace[after - 1])
        return float(between[after - 1] + share * (between[after] - between[after - 1]))

    landings, leavings = [], []
    for first, end in swings:
        if lengths.get((first, end), stride) < LEAST_SWING * stride:
            continue
        if known[end + 1]:
            landings.append(crossing(end, LANDING_SPEED[gait]))
        level = LEAVING_SPEED[gait] + HEEL_RISE[gait] / stride
        level = min(level, 0.7 * pace[first:end].max()) if known[end + 1] else level
        fast = first + np.flatnonzero(pace[first:end] > level)
        if len(fast) and known[fast[0]]:
            leavings.append(crossing(fast[0], level))
    return np.array(landings), np.array(leavings)
