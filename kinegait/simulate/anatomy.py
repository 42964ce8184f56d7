"""The simulated body's proportions, in body heights. Lengths follow Drillis and Contini's table."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Floats

# Each body part is a stack of cross-sections. A row gives how far along the bone the section lies, as
# a share of its length, and how far the surface is from the bone in front, behind and to either side.
TRUNK = np.array(
    [
        (-0.17, 0.035, 0.040, 0.070),
        (-0.09, 0.050, 0.062, 0.095),
        (0.03, 0.058, 0.073, 0.101),  # the buttocks reach further from the hip centre than the groin
        (0.17, 0.064, 0.066, 0.096),
        (0.38, 0.070, 0.048, 0.084),
        (0.68, 0.072, 0.062, 0.094),
        (0.88, 0.052, 0.066, 0.104),
        (1.00, 0.026, 0.052, 0.095),
        (1.06, 0.018, 0.040, 0.035),
    ]
)
HEAD = np.array(
    [
        (0.05, 0.020, 0.038, 0.032),
        (0.27, 0.030, 0.028, 0.030),
        (0.31, 0.060, 0.028, 0.033),
        (0.55, 0.068, 0.040, 0.042),
        (0.72, 0.066, 0.048, 0.045),
        (0.87, 0.056, 0.042, 0.039),
        (0.96, 0.038, 0.026, 0.026),
        (1.00, 0.016, 0.006, 0.008),
    ]
)
THIGH = np.array(
    [
        (-0.05, 0.050, 0.055, 0.046),
        (0.20, 0.053, 0.052, 0.050),
        (0.50, 0.049, 0.044, 0.044),
        (0.82, 0.036, 0.034, 0.034),
        (1.00, 0.033, 0.031, 0.031),
    ]
)
SHANK = np.array(
    [
        (0.03, 0.032, 0.031, 0.030),
        (0.16, 0.026, 0.037, 0.030),
        (0.34, 0.025, 0.042, 0.032),
        (0.70, 0.021, 0.027, 0.023),
        (0.96, 0.021, 0.022, 0.020),
    ]
)
UPPER_ARM = np.array([(-0.1, 0.012, 0.012, 0.01), (0.1, 0.030, 0.030, 0.025), (1.0, 0.022, 0.023, 0.021)])
FOREARM = np.array([(0.05, 0.022, 0.023, 0.021), (0.3, 0.023, 0.023, 0.021), (1.0, 0.015, 0.015, 0.012)])
HAND = np.array([(1.0, 0.015, 0.015, 0.011), (1.35, 0.025, 0.022, 0.011), (1.65, 0.010, 0.010, 0.007)])
# A shoe's bones lie in its sole, from heel to ball and from ball to tip, so "in front" is up.
SHOE = np.array(
    [
        (-0.06, 0.036, -0.005, 0.015),
        (0.00, 0.052, 0.0, 0.021),
        (0.42, 0.056, 0.0, 0.024),
        (0.70, 0.038, 0.0, 0.027),
        (1.00, 0.027, 0.0, 0.029),
    ]
)
TOE_CAP = np.array([(0.05, 0.026, 0.0, 0.029), (0.7, 0.021, 0.0, 0.023), (1.0, 0.013, -0.003, 0.011)])

ANKLE_HEIGHT = 0.046
HEEL_BEHIND_ANKLE = 0.032
TOE_LENGTH = 0.04
HIP_HALF_WIDTH = 0.05
FOOT_HALF_WIDTH = 0.035  # the feet land closer together than the hips are
SHOULDER_HALF_WIDTH = 0.115
HEAD_LENGTH = 0.18  # from the shoulders to the crown
UPPER_ARM_LENGTH = 0.175
FOREARM_LENGTH = 0.146


@dataclass(frozen=True)
class Build:
    """One person's proportions. `sole` runs from heel to ball; `girth` scales trunk and limbs."""

    thigh: float
    shank: float
    sole: float
    girth: float

    @classmethod
    def draw(cls, random: np.random.Generator) -> "Build":
        return cls(*random.normal((0.243, 0.243, 0.115, 1.0), (0.006, 0.006, 0.004, 0.07)))

    @property
    def trunk(self) -> float:
        return 1 - HEAD_LENGTH - self.thigh - self.shank - ANKLE_HEIGHT


def downward(angle: Floats) -> Floats:
    """[..., xy] unit vectors that hang at `angle` radians from the vertical, forward positive."""
    return np.stack([np.sin(angle), -np.cos(angle)], axis=-1)


def forward(pitch: Floats) -> Floats:
    """[..., xy] unit vectors that point `pitch` radians above the horizontal."""
    return downward(pitch + np.pi / 2)
