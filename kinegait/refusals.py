"""Refuse a fit that is not of a walk that can be measured, and say what it looks like."""

import numpy as np

from kinegait.errors import NoWalkError
from kinegait.fitting import FittedPass
from kinegait.fitting.solver import NOT_A_GAIT
from kinegait.fitting.terms.floor import sliding
from kinegait.kinematics.events import find_events
from kinegait.trajectories import Trajectories

# Shown to work up to 30 degrees; the rest allows for the unknown lens, which the estimate depends on.
MOST_OBLIQUE_DEG = 38
# The share of the legs' silhouette that the best template must win, and of its outline that must meet an
# edge.
LEAST_VOTES, LEAST_AGREEMENT = 0.08, 0.5
# Real people, in coats and with rucksacks too, stay well under each of these: the strangeness of their shape,
# the share of their trunk that is buried in the silhouette, and how fast their planted feet seem to slide.
MOST_STRANGE, MOST_TRUNK_BURIED, MOST_SLIDING = 4.0, 0.46, 0.35
LEAST_FRAMES = 4
# Two steps, less the little that a clip trimmed by eye may lack.
LEAST_CYCLES = 0.7


def check_fit(fitted: FittedPass) -> FittedPass:
    fit, support = fitted.fit, fitted.support
    if fit.course.cut_below:
        raise NoWalkError(
            "The feet are cut off by the lower edge of the picture. Aim lower, or film from further away.",
            cause="feet_cut_off",
        )
    slant = np.percentile(fit.obliquity, 30)
    if (obliquity := np.degrees(np.arctan(slant))) > MOST_OBLIQUE_DEG:
        raise NoWalkError(
            f"The walker heads toward or away from the camera, about {obliquity:.0f} degrees off a side "
            "view. Film within 30 degrees of square-on to the path.",
            cause="not_side_on",
        )
    votes = fit.candidate.score
    if (
        votes < LEAST_VOTES
        or support.agreement < LEAST_AGREEMENT
        or support.measured.any(axis=1).sum() < LEAST_FRAMES
    ):
        raise NoWalkError(NOT_A_GAIT, cause="not_a_gait")
    slides = sliding(fit, support.measured) > MOST_SLIDING and not fit.candidate.in_place
    if fitted.strangeness > MOST_STRANGE or support.trunk_buried > MOST_TRUNK_BURIED or slides:
        raise NoWalkError(
            "What moves does not look like a person walking, seen from the side: it may be an animal, or "
            "someone facing the camera or stepping sideways. Film one person who walks across the picture.",
            cause="not_a_person",
        )
    seen = np.abs(np.gradient(fit.phase))[support.measured.any(axis=1)].sum()
    if seen < LEAST_CYCLES:
        raise NoWalkError(
            f"The walk is too short: the legs can be measured for {2 * seen:.1f} steps. Film at least two.",
            cause="too_short",
        )
    return fitted


def check_steps(walk: Trajectories) -> Trajectories:
    if not any(event.kind == "heel_strike" for event in find_events(walk)):
        raise NoWalkError(
            "This does not look like a walk: no foot is seen to swing and land. "
            "Film at least two steps, with the feet in view.",
            cause="no_steps",
        )
    return walk
