"""A walk's five curves as Fourier series over the gait cycle.

Both legs go into one series, half a cycle apart, so it does not matter which is called left. The
cycle starts where the hip's first harmonic peaks.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegait.conventions import HIP, JOINTS, KNEE, SIDES, Floats
from kinegait.errors import NoWalkError
from kinegait.recognition.phase import gait_phase

TRUNK = ("trunk_x", "trunk_y")
CURVES = (*JOINTS, *TRUNK)
# Higher harmonics hold more of the fit's noise than of the walker. The trunk repeats every step.
LEG_HARMONICS, TRUNK_HARMONICS = (1, 2, 3, 4), (2, 4)
TERMS = [(curve, n) for curve in CURVES for n in (LEG_HARMONICS if curve in JOINTS else TRUNK_HARMONICS)]
# A leg is measured far better when it is clear of the other, so its confidence weighs steeply.
CONFIDENCE_POWER = 4
# In cycles. A curve of which more than this was never seen is left empty; the ridge steadies lesser gaps.
LONGEST_UNSEEN = 0.2
RIDGE = 1e-4


@dataclass(frozen=True)
class Harmonics:
    """means: [joint] degrees. amplitudes: [term] of TERMS; a curve is the sum of Re(a exp(2 pi i n phase)).

    NaN for a curve that was not measured: the trunk on size-normalised crops, or ankles lost in the floor.
    stride: the trunk's advance in a cycle, in body heights.
    """

    means: Floats
    amplitudes: NDArray[np.complex128]
    stride: float
    backwards: bool


def fit_harmonics(angles: pd.DataFrame, walk: int) -> Harmonics:
    """Of one walk in `Analysis.angles`."""
    rows = angles["walk"].to_numpy(float, na_value=np.nan) == walk

    def columns(*names: str) -> Floats:
        return np.column_stack([angles[name].to_numpy(float)[rows] for name in names])

    clock = "time_s" if np.isfinite(columns("time_s")).all() else "frame"
    times, left_hip, right_hip = columns(clock, "left_hip_deg", "right_hip_deg").T
    phase = gait_phase(times, left_hip - right_hip)

    weights = np.nan_to_num(columns(*(f"{side}_confidence" for side in SIDES)).T) ** CONFIDENCE_POWER + 1e-3
    joints = [columns(*(f"{side}_{joint}_deg" for side in SIDES)).T.ravel() for joint in JOINTS]
    both = np.r_[phase, phase + 0.5]
    legs = np.array([_series(both, joint, weights.ravel(), LEG_HARMONICS) for joint in joints])
    means, legs = legs[:, 0].real, legs[:, 1:]
    if np.isnan(means[HIP]):
        raise NoWalkError("The legs were not seen through a whole cycle. Film at least four clear steps.")
    trunk = [_series(phase, axis, weights.mean(axis=0), TRUNK_HARMONICS)[1:] for axis in columns(*TRUNK).T]

    origin = np.angle(legs[HIP, 0])
    amplitudes = np.concatenate([*legs, *trunk]) * np.exp(-1j * origin * np.array([n for _, n in TERMS]))
    # Going forward, the knee bends most before the thigh is furthest ahead. Going back is that, rewound.
    backwards = bool((legs[KNEE, 0] / legs[HIP, 0]).imag < 0)
    if backwards:
        amplitudes = amplitudes.conj()
    advance = columns("advance")[:, 0]
    seen = np.isfinite(advance)
    stride = abs(np.polyfit(phase[seen], advance[seen], 1)[0])
    return Harmonics(means, amplitudes, float(stride), backwards)


def _series(
    phase: Floats, values: Floats, weights: Floats, harmonics: tuple[int, ...]
) -> NDArray[np.complex128]:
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
