"""One pass through the stages, from its silhouettes to the fitted body."""

from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from kinegait.body import Anatomy, Fit, Refiner, Support, draw_body, weigh_support
from kinegait.body.refine import COARSE_ROUNDS, FINE_ROUNDS
from kinegait.body.sides import nearness, occlusion_log_odds, parallax_log_odds
from kinegait.errors import NoWalkError
from kinegait.evidence import Search, gather_evidence
from kinegait.floor import Course, find_course
from kinegait.floor.facing import looks_forward
from kinegait.motion import Placement, Template, place
from kinegait.silhouettes import Pass, Silhouettes
from kinegait.strikes import Strikes, find_strikes

# Shares of the legs' outline that meet an edge. Walking backwards is rare, so it must fit this much better.
BACKWARDS_MARGIN = 0.1
# Below this, the first segmentation may have misled the camera and the strikes, so they are found again.
SOUND_AGREEMENT = 0.8
LEAST_CONFIDENCE_TO_DRAW = 0.15


@dataclass(frozen=True)
class FittedPass:
    """What each stage made of a pass. If it is `backwards`, they all ran with time reversed."""

    silhouettes: Silhouettes
    course: Course
    strikes: Strikes
    placement: Placement
    search: Search
    fit: Fit
    support: Support
    backwards: bool
    near_log_odds: float = 0.0


def fit_pass(found: Pass, template: Template, anatomy: Anatomy) -> FittedPass:
    """Find the legs, let them improve the segmentation, then measure them."""
    rough = _find_legs_either_way(found.silhouettes, template, anatomy)
    if found.segmenter is not None:
        rough = _segment_again(found, rough, template, anatomy)
    return _measure_legs(rough, anatomy)


def _find_legs(silhouettes: Silhouettes, template: Template, anatomy: Anatomy, backwards: bool) -> FittedPass:
    course = find_course(silhouettes)
    strikes = find_strikes(course)
    placement = place(template, strikes, course.clock)
    search = gather_evidence(course.view, placement)
    refiner = Refiner(course, placement, anatomy)
    fit = refiner.refine(silhouettes.evidence, *refiner.start(search.points), COARSE_ROUNDS)
    support = weigh_support(fit, silhouettes.to_picture @ course.to_scene, silhouettes.picture_size)
    return FittedPass(silhouettes, course, strikes, placement, search, fit, support, backwards)


def _find_legs_either_way(silhouettes: Silhouettes, template: Template, anatomy: Anatomy) -> FittedPass:
    """Walking backwards is close to walking forwards with time reversed, so one template serves both."""
    forwards = _find_legs(silhouettes, template, anatomy, backwards=False)
    if not looks_forward(forwards.course):
        with suppress(NoWalkError):
            backwards = _find_legs(_reversed(silhouettes), template, anatomy, backwards=True)
            if backwards.support.agreement > forwards.support.agreement + BACKWARDS_MARGIN:
                return backwards
    return forwards


def _segment_again(found: Pass, rough: FittedPass, template: Template, anatomy: Anatomy) -> FittedPass:
    drawn = rough.support.confidence.min(axis=1) > LEAST_CONFIDENCE_TO_DRAW
    body = draw_body(rough.fit, rough.course.to_crops, found.silhouettes.evidence.shape[1:], drawn)
    better = found.resegment(body[::-1] if rough.backwards else body)
    if better is found.silhouettes:
        return rough
    better = _reversed(better) if rough.backwards else better
    if rough.support.agreement > SOUND_AGREEMENT:
        return replace(rough, silhouettes=better)
    return _find_legs(better, template, anatomy, rough.backwards)


def _measure_legs(rough: FittedPass, anatomy: Anatomy) -> FittedPass:
    """The fine fit, which sees each leg in its own plane and so must know the near one."""
    silhouettes, course = rough.silhouettes, rough.course
    refiner = Refiner(course, rough.placement, anatomy)

    def refined(start: Fit, log_odds: float) -> Fit:
        return refiner.refine(
            silhouettes.evidence, start.departure, start.shape, FINE_ROUNDS, nearness(log_odds)
        )

    log_odds = parallax = parallax_log_odds(rough.fit, course, rough.placement, rough.support)
    fit = refined(rough.fit, log_odds)
    if silhouettes.colours is not None:
        log_odds += occlusion_log_odds(fit, course, silhouettes.colours)
        if (log_odds > 0) != (parallax > 0):
            fit = refined(fit, log_odds)
    support = weigh_support(fit, silhouettes.to_picture @ course.to_scene, silhouettes.picture_size)
    return replace(rough, fit=fit, support=support, near_log_odds=log_odds)


def _reversed(silhouettes: Silhouettes) -> Silhouettes:
    per_frame: dict[str, Any] = {
        name: np.ascontiguousarray(values[::-1])
        for name, values in vars(silhouettes).items()
        if isinstance(values, np.ndarray)
    }
    return replace(silhouettes, **per_frame | {"clock": -per_frame["clock"]})
