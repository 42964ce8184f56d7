"""When a foot comes down and lifts off, as a force plate would time it.

Speeds over the floor tell (after Ghoussayni et al. 2004). A foot has landed when its ankle slows, whichever
part lands first, and has left when its toe speeds up. The rules are fitted to force plates.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Complexes, Floats


@dataclass(frozen=True)
class Rule:
    """A point is moving while its velocity along `direction` (forward + i up) is above a threshold.

    That is a `share` of the walking speed, plus `per_cycle` body heights a cycle.
    """

    direction: complex
    share: float
    per_cycle: float

    def excess(self, pace: Complexes, stride: float) -> Floats:
        return (pace * np.conj(self.direction)).real - self.share - self.per_cycle / stride


LANDING = {"walking": Rule(1 - 0.5j, 0.72, -0.05), "running": Rule(1 - 1.2j, 0.57, 0.08)}
LEAVING = {"walking": Rule(1 + 0.68j, 0.73, 0.16), "running": Rule(1j, 0.41, -0.2)}
# In a swing the ankle is faster than the first share of the walking speed throughout, and at some time than
# the second. It covers this share of the longest swing.
LEAST_PACE, LEAST_PEAK, LEAST_SWING = 0.3, 1.0, 0.2
# In body heights: the stride if no swing was seen whole, and the shortest that the rules hold for.
USUAL_STRIDE, SHORTEST_STRIDE = 0.75, 0.12


def walking_speed(clock: Floats, x: Floats) -> float:
    """The trunk's usual speed. It is averaged over distance, not time, so that a pause does not lower it."""
    seen = np.isfinite(x)
    distances = np.maximum(np.diff(x[seen]), 0)
    return float(distances**2 @ (1 / np.diff(clock[seen])) / distances.sum()) if distances.any() else 0.0


def find_contacts(
    clock: Floats, ankle: Complexes, toe: Complexes, speed: float, gait: str
) -> tuple[Floats, Floats]:
    """The times at which a foot lands, and those at which it leaves. NaN in a path is a gap."""
    ankle_pace, toe_pace = (np.diff(path) / np.diff(clock) / speed for path in (ankle, toe))
    between = (clock[1:] + clock[:-1]) / 2
    runs = np.flatnonzero(np.diff(ankle_pace.real > LEAST_PACE, prepend=False, append=False)).reshape(-1, 2)
    swings = [(first, end) for first, end in runs if ankle_pace.real[first:end].max() > LEAST_PEAK]
    known = np.pad(np.isfinite(ankle_pace), 1)
    lengths = {(a, b): (ankle[b] - ankle[a]).real for a, b in swings if known[a] and known[b + 1]}
    longest = max(lengths.values(), default=USUAL_STRIDE)

    landings, leavings = [], []
    for first, end in swings:
        length = lengths.get((first, end), longest)
        if length < LEAST_SWING * longest:
            continue
        # A short step, as in stopping, is slower too.
        scale, stride = np.sqrt(longest / length), max(length, SHORTEST_STRIDE)
        fastest = first + ankle_pace.real[first:end].argmax()
        after, before = slice(fastest, end + 2), slice(max(first - 2, 0), end)
        landings += _first_rise(between[after], -LANDING[gait].excess(scale * ankle_pace[after], stride))
        # A swing may be first seen midway, and a runner's toe rises again in it.
        if (toe_pace[before.start : fastest + 1].real < LEAST_PEAK).any():
            leavings += _first_rise(between[before], LEAVING[gait].excess(scale * toe_pace[before], stride))
    return np.array(landings), np.array(leavings)


def _first_rise(times: Floats, values: Floats) -> list[float]:
    """When the values first turn positive, if they are seen to."""
    rise = int(np.argmax(values > 0))
    if rise == 0 or np.isnan(values[rise - 1]):
        return []
    return [float(np.interp(0, values[rise - 1 : rise + 1], times[rise - 1 : rise + 1]))]
