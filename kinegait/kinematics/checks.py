"""Refuse what is not a walk that can be measured, and say what it looks like."""

from itertools import pairwise

import numpy as np

from kinegait.errors import NoWalkError
from kinegait.fitting import FittedPass
from kinegait.kinematics.events import Event
from kinegait.kinematics.measurement import PerFrame

MOST_OBLIQUE_DEG = 40
LEAST_AGREEMENT = 0.5


def check_fit(fitted: FittedPass) -> None:
    obliquity = fitted.course.obliquity_deg
    if obliquity > MOST_OBLIQUE_DEG:
        raise NoWalkError(
            f"The walker heads toward or away from the camera, about {obliquity:.0f} degrees off a side view. "
            "Put the camera square-on to the path, within 30 degrees."
        )
    if fitted.support.agreement < LEAST_AGREEMENT or fitted.support.measured.sum() < 8:
        raise NoWalkError(
            f"What moves does not look like legs walking: only {fitted.support.agreement:.0%} of their fitted "
            "outline meets an edge. Film one person from the side with a still camera, with the legs and feet "
            "in view and standing out from the background."
        )


def check_steps(series: PerFrame, events: list[Event]) -> None:
    legs = [event.leg for event in events if event.kind == "heel_strike"]
    changes = sum(before != after for before, after in pairwise(legs))
    if changes < 2:
        raise NoWalkError(
            f"The walk is too short: {len(legs)} heel strike(s) in {series.measured.all(axis=1).sum()} "
            "measurable frames, and three alternating ones are needed. Film at least four steps."
        )
