"""The camera is much like most, and the body much like those that were learnt."""

from dataclasses import dataclass

import numpy as np

from kinegait.calibration.camera import Parameter
from kinegait.fitting.equations import CAMERA, SHAPE, Equations
from kinegait.fitting.fit import Fit
from kinegait.model import Build

SEPARATION = SHAPE.start + Build.SEPARATION
# How much the width of people's hips differs, as a share of the usual one, and in body heights their step
# width and how far their toes point out.
SEPARATION_SD, STEP_WIDTH_SD, TOE_OUT_SD = 0.2, 0.015, 0.012
# What the model gets wrong of a body, it gets wrong in every stride. So no walk tells more of the shape than
# this many cycles would.
TELLING_CYCLES = 1.0
# The most that one round should change the camera, about, since the view is far from linear in it. It is
# nearly so in the path's curve and the belt.
CAMERA_STEP = 0.15
LONGER_STEPS = dict.fromkeys(
    [Parameter.CURVATURE, Parameter.CURVATURE_RATE, Parameter.BELT, Parameter.BARREL], 1.5
)


def usual_camera(fit: Fit, equations: Equations, tolerance: float) -> None:
    equations.add_prior(CAMERA, *fit.course.camera.prior())
    for parameter in Parameter:
        equations.hold(parameter, 0.0, LONGER_STEPS.get(parameter, CAMERA_STEP))
    if not fit.candidate.in_place:
        equations.hold(Parameter.BELT, 0.0, 1e-5)


@dataclass(frozen=True)
class UsualBody:
    """nearness: from 1, if leg 0 is surely nearer the camera, through 0, if that is unknown, to -1.

    firm: for measuring. Otherwise the shape follows the picture further, which shows an odd one up.
    """

    nearness: float = 0.0
    firm: bool = False

    @property
    def separation_variance(self) -> float:
        return 1 - self.nearness**2 + SEPARATION_SD**2

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        precision = fit.body.precision * (
            max(float(np.ptp(fit.spline.cycles)) / TELLING_CYCLES, 1) if self.firm else 1
        )
        equations.add_prior(SHAPE, precision, precision @ (fit.body.mean - fit.shape))
        equations.hold(SEPARATION, self.nearness - fit.shape[Build.SEPARATION], self.separation_variance**0.5)
        # Until the near leg is known, the separation alone has to tell.
        for entry, sd in ((Build.STEP_WIDTH, STEP_WIDTH_SD), (Build.TOE_OUT, TOE_OUT_SD)):
            equations.hold(SHAPE.start + entry, -fit.shape[entry], sd * (abs(self.nearness) + 0.01))
