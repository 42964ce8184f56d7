"""One pass through the stages, from its silhouettes to the fitted body."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from kinegait.body import Fit, Support, draw_body, refine, shipped_anatomy, weigh_support
from kinegait.errors import NoWalkError
from kinegait.evidence import Search, gather_evidence
from kinegait.floor import Course, find_course
from kinegait.floor.facing import looks_forward
from kinegait.motion import Placement, Template, place
from kinegait.silhouettes import Pass, Silhouettes
from kinegait.strikes import Strikes, find_strikes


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


def fit_pass(found: Pass, template: Template) -> FittedPass:
    """Fit, let the fit improve the segmentation, and fit again."""
    first = _fit_either_way(found.silhouettes, template)
    order = slice(None, None, -1 if first.backwards else 1)
    crop_size = found.silhouettes.evidence.shape[1:]
    if found.segmenter is None:
        return first
    body = draw_body(first.fit, first.course.to_crops, crop_size, first.support.confidence.min(axis=1) > 0.15)
    better = found.resegment(body[order])
    if better is found.silhouettes:
        return first
    better = _reversed(better) if first.backwards else better
    return _fit(better, find_course(better), template, first.backwards)


def _fit_either_way(silhouettes: Silhouettes, template: Template) -> FittedPass:
    """Walking backwards is close to walking forwards with time reversed, so one template serves both."""
    course = find_course(silhouettes)
    forwards = _fit(silhouettes, course, template, backwards=False)
    if not looks_forward(course):
        with suppress(NoWalkError):
            rewound = _reversed(silhouettes)
            backwards = _fit(rewound, find_course(rewound), template, backwards=True)
            if backwards.support.agreement > forwards.support.agreement + 0.02:
                return backwards
    return forwards


def _fit(silhouettes: Silhouettes, course: Course, template: Template, backwards: bool) -> FittedPass:
    strikes = find_strikes(course)
    placement = place(template, strikes, course.clock)
    search = gather_evidence(course.view, placement)
    fit = refine(silhouettes, course, placement, search.points, shipped_anatomy())
    support = weigh_support(fit, course.to_scene, silhouettes.scene_size)
    return FittedPass(silhouettes, course, strikes, placement, search, fit, support, backwards)


def _reversed(silhouettes: Silhouettes) -> Silhouettes:
    per_frame = {
        name: np.ascontiguousarray(values[::-1])
        for name, values in vars(silhouettes).items()
        if isinstance(values, np.ndarray)
    }
    return replace(silhouettes, **per_frame | {"clock": -per_frame["clock"]})
