"""Refuse what is not a walk that can be measured, and say what it looks like."""

from itertools import pairwise

import numpy as np

from kinegait.body.pose import joint_angles_deg
from kinegait.body.posing import landmarks
from kinegait.conventions import HEEL, KNEE, Floats
from kinegait.errors import NoWalkError, RunningError
from kinegait.fitting import FittedPass
from kinegait.kinematics.contacts import TOE_OFF_SPEED
from kinegait.kinematics.events import find_events
from kinegait.trajectories import Trajectories

# Shown to work up to 30 degrees; the rest allows for the unknown lens, which the estimate depends on.
MOST_OBLIQUE_DEG = 36
LEAST_AGREEMENT = 0.5
LEAST_FRAMES = 4
# The share of time a foot is down, the stride and the heel's lift in body heights, and the knee's greatest
# flexion in degrees. A walking template blurs each of them on a runner, so none decides alone.
BRISK_WALK, JOG = np.array([[0.57, 1.0, 0.16, 77.0], [0.47, 1.2, 0.25, 92.0]])


def check_fit(fitted: FittedPass) -> FittedPass:
    support = fitted.support
    if (obliquity := fitted.course.obliquity_deg) > MOST_OBLIQUE_DEG:
        raise NoWalkError(
            f"The walker heads toward or away from the camera, about {obliquity:.0f} degrees off a side "
            "view, or the camera follows them. Keep it still and within 30 degrees of square-on to the path."
        )
    if support.agreement < LEAST_AGREEMENT or support.measured.any(axis=1).sum() < LEAST_FRAMES:
        raise NoWalkError(
            f"What moves does not look like legs walking: {support.agreement:.0%} of their fitted outline "
            "meets an edge. Film one person from the side with a still camera, with the legs and feet "
            "in view and standing out from the background."
        )
    if np.mean((_signs_of_running(fitted) - BRISK_WALK) / (JOG - BRISK_WALK)) > 0.45:
        raise RunningError
    return fitted


def check_steps(walk: Trajectories) -> Trajectories:
    legs = [event.leg for event in find_events(walk) if event.kind == "heel_strike"]
    if sum(before != after for before, after in pairwise(legs)) < 2:
        raise NoWalkError(
            f"The walk is too short: {len(legs)} heel strike(s) in {walk.measured.all(axis=1).sum()} "
            "measurable frames, and three alternating ones are needed. Film at least four steps."
        )
    return walk


def _signs_of_running(fitted: FittedPass) -> Floats:
    """Over all frames, since a leg is likelier to go unmeasured in one phase than in another."""
    feet, strikes = landmarks(fitted.fit.posed.true)[:, :, HEEL:], fitted.strikes
    speeds = np.linalg.norm(np.gradient(feet, fitted.course.clock, axis=0), axis=-1).min(axis=2)
    down = speeds < TOE_OFF_SPEED * strikes.stride / strikes.cycle
    lift = np.subtract(*np.percentile(feet[:, :, 0, 1], [95, 10]))
    knee = np.percentile(joint_angles_deg(fitted.fit.pose)[..., KNEE], 97)
    return np.array([down.mean(), strikes.stride, lift, knee])
