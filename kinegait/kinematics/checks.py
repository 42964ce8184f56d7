"""Refuse what is not a walk that can be measured, and say what it looks like."""

from itertools import pairwise

import numpy as np

from kinegait.body.posing import landmarks
from kinegait.conventions import HEEL
from kinegait.errors import NoWalkError
from kinegait.fitting import FittedPass
from kinegait.kinematics.events import Event
from kinegait.kinematics.measurement import PerFrame
from kinegait.motion.contacts import TOE_OFF_SPEED

# Shown to work up to 30 degrees; the rest allows for the unknown lens, which the estimate depends on.
MOST_OBLIQUE_DEG = 36
LEAST_AGREEMENT = 0.5
LEAST_FRAMES = 4
# A walker has each foot down for more than half the time, and a stride under this many body heights.
LEAST_STANCE, LONGEST_STRIDE = 0.5, 1.3


def check_fit(fitted: FittedPass) -> None:
    support = fitted.support
    if (obliquity := fitted.course.obliquity_deg) > MOST_OBLIQUE_DEG:
        raise NoWalkError(
            f"The walker heads toward or away from the camera, about {obliquity:.0f} degrees off a side "
            "view, or the camera follows them. Keep it still and within 30 degrees of square-on to the path."
        )
    fits = support.agreement >= LEAST_AGREEMENT and support.measured.any(axis=1).sum() >= LEAST_FRAMES
    if fitted.strikes.stride > LONGEST_STRIDE or (fits and _stance_share(fitted) < LEAST_STANCE):
        raise NoWalkError(
            "This looks like running: the strides are too long, or both feet leave the ground. "
            "Only walking can be measured; film at a pace that keeps one foot down."
        )
    if not fits:
        raise NoWalkError(
            f"What moves does not look like legs walking: {support.agreement:.0%} of their fitted outline "
            "meets an edge. Film one person from the side with a still camera, with the legs and feet "
            "in view and standing out from the background."
        )


def check_steps(series: PerFrame, events: list[Event]) -> None:
    legs = [event.leg for event in events if event.kind == "heel_strike"]
    if sum(before != after for before, after in pairwise(legs)) < 2:
        raise NoWalkError(
            f"The walk is too short: {len(legs)} heel strike(s) in {series.measured.all(axis=1).sum()} "
            "measurable frames, and three alternating ones are needed. Film at least four steps."
        )


def _stance_share(fitted: FittedPass) -> float:
    """How much of the time a foot has its heel or its toe on the ground."""
    feet = landmarks(fitted.fit.posed.true)[:, :, HEEL:]
    speeds = np.linalg.norm(np.gradient(feet, fitted.course.clock, axis=0), axis=-1).min(axis=2)
    down = speeds < TOE_OFF_SPEED * fitted.strikes.stride / fitted.strikes.cycle
    # Every frame counts, since a leg is likelier to go unmeasured in one phase than in another.
    return float(down.mean())
