"""A gait cycle laid out from its footsteps, for shuffles and limps that no published curve describes.

The feet go where the steps say, the pelvis follows them as high as the legs reach, and the knees bend.
"""

import numpy as np
from scipy.ndimage import gaussian_filter1d, minimum_filter1d

from kinegait.conventions import Complexes, Floats
from kinegait.simulate.anatomy import ANKLE_HEIGHT, HEEL_BEHIND_ANKLE, Build
from kinegait.simulate.gait import PHASE, SAMPLES, Gait, periodic
from kinegait.simulate.scenario import Scenario

USUAL_STEP = 0.4  # body heights
DOUBLE_SUPPORT = 0.13  # cycles from one foot's landing to the other's leaving
# For a usual step: the sole's pitch on landing and on leaving, in radians, and the ankle's extra lift in
# swing.
LANDING_PITCH, LEAVING_PITCH, LIFT = 0.3, -0.9, 0.02
STRAIGHTEST = 0.995  # the share of its length that a leg reaches


def footstep_gait(scenario: Scenario, build: Build, stride: float) -> Gait:
    steps = stride * np.array([scenario.step_split, 1 - scenario.step_split])
    lag = 1 - scenario.step_time_split
    left = _foot(stride, steps, lag + DOUBLE_SUPPORT, build)
    right = _foot(stride, steps[::-1], 1 - lag + DOUBLE_SUPPORT, build)
    feet = np.stack([left, np.roll(right, round(lag * SAMPLES), axis=0) + steps[1] - stride * lag], axis=1)
    ankles = feet[..., 0]

    x = gaussian_filter1d(ankles.real.mean(axis=1), 0.12 * SAMPLES, mode="wrap") + 0.04 * stride
    length = STRAIGHTEST * (build.thigh + build.shank)
    reach = (ankles.imag + np.sqrt(length**2 - (ankles.real - x[:, None]) ** 2)).min(axis=1)
    y = gaussian_filter1d(minimum_filter1d(reach, SAMPLES // 10, mode="wrap"), SAMPLES / 40, mode="wrap")
    hips = np.repeat((x + 1j * y)[:, None], 2, axis=1)
    leg = ankles - hips
    cosine = (build.thigh**2 + abs(leg) ** 2 - build.shank**2) / (2 * build.thigh * abs(leg))
    knees = hips + build.thigh * leg / abs(leg) * np.exp(1j * np.arccos(np.minimum(cosine, 1)))
    points = np.dstack([hips, knees, feet]) - x.mean()
    return Gait(stride, periodic(PHASE, np.stack([points.real, points.imag], axis=-1)))


def _foot(stride: float, steps: Floats, leaves: float, build: Build) -> Complexes:
    """[phase, ankle | heel | toe] less the steady advance. `steps` are this foot's and the other's."""
    lands, pushes = np.minimum(steps / USUAL_STEP, 1.2)
    landing, leaving = LANDING_PITCH * lands, LEAVING_PITCH * (0.25 + 0.75 * pushes)
    pitch = np.interp(
        PHASE, [0, 0.1, leaves - 0.22, leaves, leaves + 0.05, 1], [landing, 0, 0, leaving, leaving, landing]
    )
    sole = np.exp(1j * gaussian_filter1d(pitch, SAMPLES / 80, mode="wrap"))
    heel = np.where(sole.imag > 0, 0, build.sole * (1 - sole))
    swung = np.clip((PHASE - leaves) / (1 - leaves), 0, 1)
    heel += stride * (np.sin(np.pi * swung / 2) ** 2 - PHASE) + 1j * LIFT * np.sin(np.pi * swung) ** 2
    return np.column_stack(
        [heel + (HEEL_BEHIND_ANKLE + 1j * ANKLE_HEIGHT) * sole, heel, heel + build.sole * sole]
    )
