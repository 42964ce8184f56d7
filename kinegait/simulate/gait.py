"""One gait cycle of both legs, in body heights: x forward, y up, the floor at y = 0.

The joint angles are given, and a planted foot then decides where its hip is. The two hips therefore
disagree a little, as they do in people, whose pelvis turns and tilts.
"""

from dataclasses import dataclass

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.ndimage import gaussian_filter1d, maximum_filter1d

from kinegait.conventions import HEEL, HIP, JOINTS, SIDES, TOE, Bools, Floats
from kinegait.norms import normal_band
from kinegait.simulate.anatomy import ANKLE_HEIGHT, HEEL_BEHIND_ANKLE, Build, downward, forward
from kinegait.simulate.scenario import Scenario

SAMPLES = 400
PHASE = np.arange(SAMPLES) / SAMPLES
COMFORTABLE_SPEED = 0.72  # body heights a second, about that of the published curves
PLANTED_WALKING, PLANTED_RUNNING = 0.58, 0.33  # cycles for which the heel or the ball is on the floor
PERSONAL_DEG = (1.0, 1.8, 1.2)  # the SD between people of each harmonic of hip, knee and ankle
FLAT_FOOT = np.radians(4)  # a planted foot that the curves tilt by less than this lies flat
CLEARANCE = 0.008  # under the sole in mid-swing
STIFF_KNEE_DEG = 42  # the flexion that a stiff knee never reaches
LIMP_HURRY = 0.07  # cycles by which a limp shortens the stance

# A jog, sketched: the phase, then hip, knee and ankle in degrees.
RUN = np.array(
    [
        (0.00, 25, 18, 3),
        (0.15, 20, 40, 19),
        (0.33, -14, 20, -8),
        (0.45, -18, 42, -20),
        (0.68, 14, 92, -4),
        (0.85, 36, 52, 3),
        (1.00, 25, 18, 3),
    ]
)


@dataclass(frozen=True)
class Gait:
    """`about_advance` gives [side, point, xy] less the steady advance, at the left leg's phase."""

    stride: float
    about_advance: CubicSpline

    def points(self, phase: Floats) -> Floats:
        """[time, side, point, xy] over the ground."""
        return self.about_advance(phase) + (self.stride * phase)[:, None, None, None] * (1, 0)


def make_gait(scenario: Scenario, build: Build, random: np.random.Generator) -> Gait:
    curves = _personal_curves(scenario, random)
    legs, planted = [], []
    for side in SIDES:
        hurry = LIMP_HURRY * (scenario.limp == side)
        own_phase = PHASE + hurry * np.sin(np.pi * PHASE) ** 2
        angles = curves(own_phase)
        if scenario.limp == side:
            angles = angles * (0.7, 0.8, 0.6) + (3, 4, 0)
        if scenario.stiff_knee == side:
            angles[:, 1] = STIFF_KNEE_DEG * np.tanh(angles[:, 1] / STIFF_KNEE_DEG)
        planted.append(own_phase <= (PLANTED_RUNNING if scenario.running else PLANTED_WALKING))
        legs.append(_leg_on_footprint(np.radians(angles), planted[-1], build))

    stride = np.mean([_hip_speed(leg, down) for leg, down in zip(legs, planted, strict=True)])
    for leg, down in zip(legs, planted, strict=True):
        leg[..., 0] -= stride * PHASE[:, None]
        leg[..., 0] -= leg[down, HIP, 0].mean()
    # The sound leg lands early, to take the weight off the spared one.
    lag = round(SAMPLES * (0.5 + LIMP_HURRY / 2 * ((scenario.limp == "right") - (scenario.limp == "left"))))
    left = _swing(legs[0], planted[0], np.roll(legs[1], lag, axis=0), np.roll(planted[1], lag))
    right = _swing(legs[1], planted[1], np.roll(legs[0], -lag, axis=0), np.roll(planted[0], -lag))
    return Gait(float(stride), periodic(PHASE, np.stack([left, np.roll(right, lag, axis=0)], axis=1)))


def periodic(phase: Floats, values: Floats) -> CubicSpline:
    return CubicSpline(
        np.append(phase, phase[0] + 1), np.concatenate([values, values[:1]]), bc_type="periodic"
    )


def _personal_curves(scenario: Scenario, random: np.random.Generator) -> CubicSpline:
    """[joint] angles in degrees against phase."""
    if scenario.running:
        angles = periodic(RUN[:-1, 0], RUN[:-1, 1:])(PHASE)
    else:
        angles = np.stack([normal_band(joint, 100 * PHASE)[0] for joint in JOINTS], axis=-1)
        angles = gaussian_filter1d(angles, 0.01 * SAMPLES, axis=0, mode="wrap")
        angles *= (scenario.speed / COMFORTABLE_SPEED) ** np.array([0.45, 0.15, 0.2])
    for harmonic in (1, 2, 3):
        size, shift = random.normal(0, PERSONAL_DEG) / np.sqrt(harmonic), random.uniform(size=len(JOINTS))
        angles += size * np.cos(2 * np.pi * (harmonic * PHASE[:, None] + shift))
    return periodic(PHASE, angles * random.normal(1, 0.05, len(JOINTS)))


def _leg_on_footprint(angles: Floats, planted: Bools, build: Build) -> Floats:
    """[phase, point, xy] of a leg whose foot rolls from heel to ball on one spot, all cycle long."""
    thigh, shank = angles[:, 0], angles[:, 0] - angles[:, 1]
    pitch = shank + angles[:, 2]
    weight_on_foot = gaussian_filter1d(planted.astype(float), 0.03 * SAMPLES, mode="wrap")
    pitch -= weight_on_foot * FLAT_FOOT * np.tanh(pitch / FLAT_FOOT)
    sole = build.sole * forward(pitch)
    heel = np.where(pitch[:, None] > 0, 0, (build.sole, 0) - sole)
    ankle = heel + HEEL_BEHIND_ANKLE * forward(pitch) - ANKLE_HEIGHT * downward(pitch)
    knee = ankle - build.shank * downward(shank)
    hip = knee - build.thigh * downward(thigh)
    return np.stack([hip, knee, ankle, heel, heel + sole], axis=1)


def _hip_speed(leg: Floats, planted: Bools) -> float:
    return np.polyfit(PHASE[planted], leg[planted, HIP, 0], 1)[0]


def _swing(leg: Floats, planted: Bools, other: Floats, other_planted: Bools) -> Floats:
    """Between footprints, hang the leg from a hip that passes the other one and lifts the foot clear."""
    through = np.where(planted, 0, (PHASE - PHASE[planted][-1]) / (1 - PHASE[planted][-1]))
    passing = np.flatnonzero(other_planted & ~planted)
    middle = passing[[len(passing) // 2]]
    known = np.concatenate([leg[planted, HIP], other[middle, HIP]])
    hip = periodic(np.concatenate([PHASE[planted], PHASE[middle]]), known)(PHASE)
    leg = leg + (hip - leg[:, HIP])[:, None]

    lowest = leg[:, [HEEL, TOE], 1].min(axis=1)
    needed = np.maximum(CLEARANCE * np.sin(np.pi * through) ** 2 - lowest, 0)
    rounded = gaussian_filter1d(maximum_filter1d(needed, SAMPLES // 12), SAMPLES / 40)
    leg[..., 1] += np.maximum(needed, rounded * np.sin(np.pi * through) ** 0.5)[:, None]
    return leg
