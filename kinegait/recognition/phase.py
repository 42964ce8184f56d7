"""How far through the gait cycle each frame is.

The angle between the thighs swings almost as a sine, once a cycle, and every frame helps to time it. Heel
strikes would serve worse: one frame decides each, and one missed or doubled shifts all that follow.
"""

import numpy as np

from kinegait.conventions import Complexes, Floats
from kinegait.errors import NoWalkError

# Cadences tried, as multiples of a first guess that noise makes too high.
CADENCES = np.geomspace(0.6, 1.3, 80)
# In cycles. The phase follows changes of pace slower than this, but not a limp.
PACE_SMOOTHING = 0.75
BINS_PER_CYCLE = 8
LEAST_FRAMES = 4


def gait_phase(clock: Floats, thighs_apart: Floats) -> Floats:
    """[frame] in cycles, whole where `thighs_apart` peaks. That may be NaN in some frames."""
    seen = np.isfinite(thighs_apart)
    rates = np.diff(thighs_apart) / np.diff(clock)
    if np.isfinite(rates).sum() < LEAST_FRAMES or np.nanstd(rates) == 0:
        raise NoWalkError(
            "A signature needs both thighs in view together. Film more steps.", cause="too_short"
        )
    times, swing = clock[seen] - clock[seen][0], thighs_apart[seen]
    cadences = CADENCES * np.nanstd(rates) / swing.std() / (2 * np.pi)

    # A steady pace first: the sine that explains most, about a middle that a limp may shift.
    waves = np.exp(-2j * np.pi * np.outer(cadences, times))
    waves -= waves.mean(axis=1, keepdims=True)
    pulls = waves @ swing
    amplitudes = _amplitude(pulls, (abs(waves) ** 2).sum(axis=1), (waves**2).sum(axis=1))
    best = (amplitudes * pulls.conj()).real.argmax()
    steady = cadences[best] * times
    wave = np.exp(-2j * np.pi * steady)
    swing = swing - (swing - (amplitudes[best] * wave.conj()).real).mean()

    # Then the same fit about each moment, which says how far the walker is ahead of that pace.
    bins = np.round(steady * BINS_PER_CYCLE).astype(int)
    window = np.exp(-0.5 * np.linspace(-4, 4, 2 * round(4 * PACE_SMOOTHING * BINS_PER_CYCLE) + 1) ** 2)

    def nearby(values: Complexes) -> Complexes:
        sums = np.bincount(bins, values.real) + 1j * np.bincount(bins, values.imag)
        return np.convolve(sums, window)[bins + len(window) // 2]

    local = _amplitude(nearby(swing * wave), nearby(np.ones_like(wave)).real, nearby(wave**2))
    lead = np.unwrap(np.angle(local)) / (2 * np.pi)
    return cadences[best] * (clock - clock[seen][0]) + np.interp(clock, clock[seen], lead)


def _amplitude(pull: Complexes, power: Floats, overlap: Complexes) -> Complexes:
    """The least-squares a in y = Re(a conj(w)), from the sums of y w, |w|^2 and w^2.

    Over whole cycles the last is zero, and this is the Fourier coefficient.
    """
    return 2 * (pull * power - pull.conj() * overlap) / (power**2 - abs(overlap) ** 2 + 1e-9)
