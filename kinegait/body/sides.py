"""Which leg is nearer the camera. Each cue gives the log of the odds that it is leg 0."""

import numpy as np

from kinegait.body.edges import HIDDEN
from kinegait.body.outline import DEPTHS, OUTLINE
from kinegait.body.pose import SHANK
from kinegait.body.posing import as_xy, landmarks
from kinegait.body.refine import Fit
from kinegait.body.support import Support
from kinegait.camera import transform
from kinegait.conventions import ANKLE, HEEL, KNEE, TOE, Floats, Image
from kinegait.floor import Course
from kinegait.motion import Placement

# In body heights: how much a footprint's height and a step's length differ from step to step.
FOOTPRINT_NOISE, STEP_NOISE = 0.008, 0.02
# And what no number of steps averages away, such as a sloping floor or a shadow under one foot.
FOOTPRINT_BIAS = 0.004
# Where to look for the near leg's edge against the far one, in body heights from the fitted outline.
EDGE_SEARCH = np.linspace(-0.012, 0.012, 7)
# The log of the ratio of the two legs' hidden edges is about this for the near leg, give or take that.
OCCLUSION_RATIO, OCCLUSION_NOISE = 0.2, 0.17
# No cue is proof: each may be fooled about once in exp(this) walks.
MOST_LOG_ODDS = 4.0


def nearness(log_odds: float) -> float:
    """From 1 if leg 0 is surely the near one to -1: in doubt, the legs' planes are kept closer together."""
    return float(np.tanh(log_odds / 3))


def parallax_log_odds(fit: Fit, course: Course, placement: Placement, support: Support) -> float:
    """From a fit with both legs in one plane: the near foot lands lower, and its leg gains on the other."""
    points = landmarks(fit.posed.seen)
    _, height, distance = course.camera.position
    apart = 2 * DEPTHS[ANKLE] / distance

    frames, legs = np.nonzero(placement.foot_flat & support.measured)
    soles = points[frames, legs, HEEL : TOE + 1, 1].mean(axis=1)
    floor = np.vander(course.advance[frames] - course.advance.mean(), 2)
    lower, lower_sd = _slope(soles, legs - 0.5, floor, fit.phase[frames], FOOTPRINT_NOISE, 0.25)

    rows = support.measured.all(axis=1)
    ahead = (points[rows, 0] - points[rows, 1])[:, KNEE : ANKLE + 1, 0].mean(axis=1)
    turns = 2 * np.pi * np.outer(fit.phase[rows], [1, 3])
    stepping = np.column_stack([np.ones(len(turns)), np.cos(turns), np.sin(turns)])
    aside = (course.advance - course.viewpoint.real)[rows]
    gain, gain_sd = _slope(ahead, aside, stepping, fit.phase[rows], STEP_NOISE, 0.5)
    return _log_odds(lower, apart * height, np.hypot(lower_sd, FOOTPRINT_BIAS)) + _log_odds(
        gain, apart, gain_sd
    )


def occlusion_log_odds(fit: Fit, course: Course, colours: Image) -> float:
    """Where the legs overlap, the near one's outline shows as an edge and the far one's does not."""
    strengths = []
    for ring in OUTLINE.rings[:2]:
        below_trunk = (OUTLINE.stretch[ring, SHANK] != 0) | (abs(OUTLINE.stretch[ring, 0]) > 0.6)
        frames, vertices = np.nonzero((fit.edges.outcomes[:, ring] == HIDDEN) & below_trunk)
        vertices += ring.start
        across = (
            fit.posed.seen[frames, vertices, None] + fit.edges.normals[frames, vertices, None] * EDGE_SEARCH
        )
        pixels = np.round(transform(course.to_crops[frames], as_xy(across))).astype(int)
        columns, rows = np.moveaxis(np.clip(pixels, 0, np.array(colours.shape[2:0:-1]) - 1), -1, 0)
        shades = colours[frames[:, None], rows, columns].astype(float)
        steps = np.linalg.norm(shades[:, 2:] - shades[:, :-2], axis=-1)
        strengths.append(np.sqrt(steps.max(axis=1)).sum() / max(len(steps), 1) + 0.1)
    return _log_odds(2 * np.log(strengths[0] / strengths[1]), OCCLUSION_RATIO, OCCLUSION_NOISE)


def _slope(
    values: Floats, cause: Floats, others: Floats, phase: Floats, noise: float, span: float
) -> tuple[float, float]:
    """The least-squares effect of `cause`, and its error if each `span` of a cycle is one noisy look."""
    if len(values) <= others.shape[1] + 1:
        return 0.0, np.inf
    own = cause - others @ np.linalg.lstsq(others, cause)[0]
    looks = np.median(np.diff(phase)) / span
    spread = own @ own + 1e-12
    return float(own @ values / spread), float(noise / np.sqrt(spread * looks))


def _log_odds(seen: float, expected: float, sd: float) -> float:
    """Of `expected` against its negative."""
    return float(MOST_LOG_ODDS * np.tanh(2 * seen * expected / sd**2 / MOST_LOG_ODDS))
