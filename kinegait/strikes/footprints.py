"""Footprints, and when each was made."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Floats
from kinegait.errors import NoWalkError, RunningError
from kinegait.floor import CELL, Course
from kinegait.strikes.corners import heel_profile
from kinegait.strikes.trail import find_trail

# In body heights.
LONGEST_STEP = 0.65
SHOE_STRIP, FOREFOOT_SPOT = (0.02, 0.09), (0.07, 0.145)
# When a heel lands, the trunk is behind it by this share of the step just taken, less a fixed length.
TRUNK_LAG_IN_STEPS, TRUNK_LEAD = 0.44, 0.055
# The trunk advances this far between the forefoot's arrival over its spot and the strike.
ARRIVAL_LEAD = 0.036
# In cycles. An arrival that is this much further from its guess than the others was something else.
ARRIVAL_TOLERANCE = 0.1


@dataclass(frozen=True)
class Strikes:
    """The heel's x and the clock at each strike. The feet alternate, leg 0 first.

    Two more strikes than were seen are extrapolated at each end, so that every frame lies between
    two strikes of each foot. They place the template and are never reported.
    """

    x: Floats
    clock: Floats

    @property
    def cycle(self) -> float:
        return float(np.median(self.clock[2:] - self.clock[:-2]))

    @property
    def stride(self) -> float:
        return float(np.median(self.x[2:] - self.x[:-2]))


def find_strikes(course: Course) -> Strikes:
    heels = (find_trail(heel_profile(course.view)) + course.view.first_columns.min()) * CELL
    if len(heels) > 1 and np.median(np.diff(heels)) > LONGEST_STEP:
        raise RunningError
    if len(heels) < 3:
        raise NoWalkError(
            f"Found {len(heels)} footprint(s), and a walk needs three heel strikes. "
            "Film someone walking across the picture for at least four steps, with the feet in view."
        )
    heels = _extend(heels, course.advance)
    steps = np.diff(heels, prepend=heels[0] - (heels[2] - heels[1]))
    guessed = Strikes(heels, _clock_at(heels - TRUNK_LAG_IN_STEPS * steps + TRUNK_LEAD, course))
    delays = _arrivals(guessed, course) + ARRIVAL_LEAD * guessed.cycle / guessed.stride - guessed.clock
    # A foot that was not seen to land is taken to be as late as the others.
    usual = np.median(delays[np.isfinite(delays)]) if np.isfinite(delays).any() else 0.0
    trusted = abs(delays - usual) < ARRIVAL_TOLERANCE * guessed.cycle
    return Strikes(heels, guessed.clock + np.where(trusted, delays, usual))


def _arrivals(guessed: Strikes, course: Course) -> Floats:
    """When the spot under each forefoot fills, near the guessed time; NaN if it is not seen to."""
    shoes = course.view.band(*SHOE_STRIP).max(axis=1)
    arrivals = np.full(len(guessed.x), np.nan)
    for number, (heel, guess) in enumerate(zip(guessed.x, guessed.clock, strict=True)):
        frames = np.flatnonzero(abs(course.clock - guess) < 0.25 * guessed.cycle)
        spot = np.round((heel + np.linspace(*FOREFOOT_SPOT, 7)) / CELL).astype(int)
        columns = np.clip(spot - course.view.first_columns[frames, None], 0, shoes.shape[1] - 1)
        filled = shoes[frames[:, None], columns].mean(axis=1)
        rises = np.flatnonzero((filled[:-1] < 0.5) & (filled[1:] >= 0.5))
        if len(rises):
            around = slice(rises[0], rises[0] + 2)
            arrivals[number] = np.interp(0.5, filled[around], course.clock[frames[around]])
    return arrivals


def _extend(heels: Floats, advance: Floats) -> Floats:
    """Repeat the first and the last stride until both feet have struck before and after the pass."""
    extended = list(heels)
    while extended[2] > advance.min():
        extended.insert(0, extended[1] - (extended[2] - extended[0]))
    while extended[-3] < advance.max():
        extended.append(extended[-2] + (extended[-1] - extended[-3]))
    return np.array(extended)


def _clock_at(places: Floats, course: Course) -> Floats:
    """When the trunk passes each place, at its mean speed beyond the ends of the pass."""
    advance = np.maximum.accumulate(course.advance)
    pace = np.ptp(course.clock) / max(np.ptp(advance), CELL)
    return places * pace + np.interp(places, advance, course.clock - advance * pace)
