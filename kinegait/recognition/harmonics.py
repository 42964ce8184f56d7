"""A walk's curves as Fourier series over the gait cycle.

Both legs go into one series, half a cycle apart, so it does not matter which is called left. The
cycle starts where the hip's first harmonic peaks.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import HIP, JOINTS, Complexes, Floats
from kinegait.errors import NoWalkError
from kinegait.recognition.phase import gait_phase
from kinegait.trajectories import Trajectories

TRUNK, LEAN = ("trunk_x", "trunk_y"), "lean"
# The five of Bouchrika and Nixon, and the curves that are in degrees.
CURVES, ANGLES = (*JOINTS, *TRUNK), (*JOINTS, LEAN)
# Higher harmonics hold more of the fit's noise than of the walker. The trunk repeats every step.
LEG_HARMONICS = (1, 2, 3, 4)
HARMONICS = dict.fromkeys(JOINTS, LEG_HARMONICS) | dict.fromkeys(TRUNK, (2, 4)) | {LEAN: (2,)}
TERMS = [(curve, n) for curve, harmonics in HARMONICS.items() for n in harmonics]
# A leg is measured far better when it is clear of the other, so its confidence weighs steeply.
CONFIDENCE_POWER = 4
LEAST_SD_DEG = 0.5
# In cycles. A curve of which more than this was never seen is left empty; the ridge steadies lesser gaps.
LONGEST_UNSEEN = 0.2
RIDGE = 1e-4


@dataclass(frozen=True)
class Harmonics:
    """means: of ANGLES. amplitudes: [term] of TERMS; a curve is the sum of Re(a exp(2 pi i n phase)).

    NaN for a curve that was not measured: the trunk on size-normalised crops, or ankles lost in the floor.
    stride: the trunk's advance in a cycle, in body heights. cycles: how many were measured.
    """

    means: dict[str, float]
    amplitudes: Complexes
    stride: float
    cycles: float


def fit_harmonics(walk: Trajectories) -> Harmonics:
    """A walk that goes backwards is described as if it were rewound."""
    phase = gait_phase(walk.clock, walk.angles_deg[:, 0, HIP] - walk.angles_deg[:, 1, HIP])
    weights = np.nan_to_num(walk.confidence) ** CONFIDENCE_POWER + 1e-3
    # Release 0.1.0 gave no uncertainty.
    precision = np.nan_to_num(walk.uncertainty_deg, nan=1).clip(LEAST_SD_DEG) ** -2
    both = phase[:, None] + [0, 0.5]
    series = {
        name: _series(both, walk.angles_deg[..., joint], weights * precision[..., joint], LEG_HARMONICS)
        for joint, name in enumerate(JOINTS)
    }
    if np.isnan(series["hip"][0]):
        raise NoWalkError(
            "A signature needs the thighs through a whole cycle. Film more steps, with the legs in view.",
            cause="too_short",
        )
    for name, curve in zip((*TRUNK, LEAN), (*walk.trunk.T, walk.lean_deg), strict=True):
        series[name] = _series(phase, curve, weights.mean(axis=1), HARMONICS[name])

    origin = np.angle(series["hip"][1])
    amplitudes = np.concatenate([series[curve][1:] for curve in HARMONICS])
    amplitudes *= np.exp(-1j * origin * np.array([n for _, n in TERMS]))
    seen = np.isfinite(walk.advance)
    return Harmonics(
        means={curve: series[curve][0].real for curve in ANGLES},
        amplitudes=amplitudes.conj() if walk.backwards else amplitudes,
        stride=abs(np.polyfit(phase[seen], walk.advance[seen], 1)[0]),
        cycles=float((np.gradient(phase) * walk.measured.mean(axis=1)).sum()),
    )


def _series(phase: Floats, values: Floats, weights: Floats, harmonics: tuple[int, ...]) -> Complexes:
    """The mean, then each harmonic, by weighted least squares, which unlike an FFT takes part cycles."""
    seen, period = np.isfinite(values), 1 / harmonics[0]
    places = np.sort(phase[seen] % period)
    if not seen.any() or np.diff(places, append=places[0] + period).max() > LONGEST_UNSEEN:
        return np.full(1 + len(harmonics), complex(np.nan, np.nan))
    turns = 2 * np.pi * np.outer(phase[seen], harmonics)
    basis = np.column_stack([np.ones(len(turns)), np.cos(turns), -np.sin(turns)])
    weighted = basis.T * (weights[seen] / weights[seen].sum())
    ridge = RIDGE * np.diag(np.arange(basis.shape[1]) > 0)
    solution = np.linalg.solve(weighted @ basis + ridge, weighted @ values[seen])
    real, imaginary = solution[1:].reshape(2, -1)
    return np.append(solution[0], real + 1j * imaginary)
