"""When a walker is starting, stopping or pausing, and so not showing their usual gait."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Bools, Floats

# Shares of the usual pace. Healthy strides vary by about 3%, so one under the first is slowing on purpose.
# In mid-walk that much may be the very unsteadiness that is being looked for, and only a near halt counts.
SLOWING, HALTING = 0.85, 0.5
# A first or last step is cut short if it lacks this much of its own leg's usual one, in body heights.
# Each leg is held against itself, so that a limp is not taken for a stop.
SHORTFALL = 0.05
# A step or a stride holds a pause if it takes this much longer than its like, in usual strides.
HESITATION = 0.25


@dataclass(frozen=True)
class Spell:
    """A stretch of the walk's clock. One that takes in an end of the walk goes on for ever."""

    start: float
    end: float
    reason: str

    def holds(self, times: Floats) -> Bools:
        return (times >= self.start) & (times <= self.end)


def slow_spells(clock: Floats, advance: Floats, period: float) -> list[Spell]:
    """From the pace over a whole stride, within which any gait surges and slows."""
    seen = np.isfinite(advance)
    clock, advance = clock[seen], advance[seen]
    if len(clock) < 2 or not np.ptp(clock) > period:
        return []
    starts = np.clip(clock - period / 2, clock[0], clock[-1] - period)
    pace = abs(np.interp(starts + period, clock, advance) - np.interp(starts, clock, advance))
    if not pace.any():
        return []
    # Weighted by distance, so that standing about does not become the usual pace.
    pace /= np.quantile(pace, 0.6, weights=pace, method="inverted_cdf")
    spells = []
    for first, stop in np.flatnonzero(np.diff(pace < SLOWING, prepend=False, append=False)).reshape(-1, 2):
        if first == 0:
            spells.append(Spell(-np.inf, clock[stop - 1], "starting"))
        elif stop == len(clock):
            spells.append(Spell(clock[first], np.inf, "stopping"))
        elif pace[first:stop].min() < HALTING:
            spells.append(Spell(clock[first], clock[stop - 1], "pausing"))
    return spells


def odd_step_spells(starts: Floats, ends: Floats, lengths: Floats, left: Bools, period: float) -> list[Spell]:
    """From the steps in order: when each starts and ends, its length, and whether it is a left one."""
    short, slow = np.zeros((2, len(lengths)), bool)
    for own in (left, ~left):
        if own.any():
            durations = (ends - starts)[own]
            short[own] = lengths[own] < np.quantile(lengths[own], 0.5, method="higher") - SHORTFALL
            slow[own] = durations > np.quantile(durations, 0.5, method="lower") + HESITATION * period
    full = np.flatnonzero(~short)
    spells = [Spell(-np.inf, starts[full[0]], "starting")] if short[:1].any() else []
    spells += [Spell(ends[full[-1]], np.inf, "stopping")] if short[-1:].any() else []
    return spells + [Spell(*step, "pausing") for step in zip(starts[slow], ends[slow], strict=True)]
