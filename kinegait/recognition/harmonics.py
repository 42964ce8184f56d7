"""A walk's five curves as Fourier series over the gait cycle.

Both legs go into one series, half a cycle apart, so it does not matter which is called left. The
cycle starts where the hip's first harmonic peaks.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from kinegait.conventions import HIP, JOINTS, KNEE, SIDES, Floats
from kinegait.recognition.phase import gait_phase

CURVES = (*JOINTS, "trunk_x", "trunk_y")
# Higher harmonics hold more of the fit's noise than of the walker. The trunk repeats every step.
LEG_HARMONICS, TRUNK_HARMONICS = (1, 2, 3, 4), (2, 4)
TERMS = [(curve, n) for curve in CURVES for n in (LEG_HARMONICS if curve in JOINTS else TRUNK_HARMONICS)]
# A leg is measured far better when it is clear of the other, so its confidence weighs steeply.
CONFIDENCE_POWER = 4
# Keeps a series finite where some part of the cycle was never seen.
RIDGE = 1e-4


@dataclass(frozen=True)
class Harmonics:
    """means: [joint] degrees. amplitudes: [term] of TERMS; a curve is the sum of Re(a exp(2 pi i n phase)).

    The trunk's are NaN where it was not measured, as on size-normalised crops.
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

    joints = np.concatenate([columns(*(f"{side}_{joint}_deg" for joint in JOINTS)) for side in SIDES])
    weights = np.nan_to_num(columns(*(f"{side}_confidence" for side in SIDES)).T) ** CONFIDENCE_POWER + 1e-3
    means, legs = _series(np.r_[phase, phase + 0.5], joints, weights.ravel(), LEG_HARMONICS)
    _, trunk = _series(phase, columns("trunk_x", "trunk_y"), weights.mean(axis=0), TRUNK_HARMONICS)

    origin = np.angle(legs[HIP, 0])
    amplitudes = np.r_[legs.ravel(), trunk.ravel()] * np.exp(-1j * origin * np.array([n for _, n in TERMS]))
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
) -> tuple[Floats, NDArray[np.complex128]]:
    """Weighted least squares, which unlike an FFT takes gaps and part cycles: means, [curve, harmonic]."""
    seen = np.isfinite(values).all(axis=1)
    if not seen.any():
        return np.full(values.shape[1], np.nan), np.full((values.shape[1], len(harmonics)), np.nan * 1j)
    turns = 2 * np.pi * np.outer(phase[seen], harmonics)
    basis = np.column_stack([np.ones(len(turns)), np.cos(turns), -np.sin(turns)])
    weighted = basis.T * (weights[seen] / weights[seen].sum())
    ridge = RIDGE * np.diag(np.arange(basis.shape[1]) > 0)
    solution = np.linalg.solve(weighted @ basis + ridge, weighted @ values[seen])
    real, imaginary = np.split(solution[1:], 2)
    return solution[0], (real + 1j * imaginary).T
