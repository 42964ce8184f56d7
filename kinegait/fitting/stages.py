"""One pass through the stages, from its silhouettes to the fitted body."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from kinegait.calibration import find_courses
from kinegait.conventions import Floats
from kinegait.fitting.drawing import draw_body
from kinegait.fitting.fit import Fit
from kinegait.fitting.rivals import Trial, choose
from kinegait.fitting.sides import near_log_odds, side_cues
from kinegait.fitting.solver import Schedule, Term, solve
from kinegait.fitting.support import Support, weigh_support
from kinegait.fitting.terms.contours import OnContours
from kinegait.fitting.terms.cycle import OwnCycle
from kinegait.fitting.terms.floor import on_floor
from kinegait.fitting.terms.outline import NOTHING_COVERED, OnOutline
from kinegait.fitting.terms.priors import UsualBody, usual_camera
from kinegait.fitting.uncertainty import angle_uncertainty
from kinegait.model import BodyModel, shipped_body
from kinegait.search import Candidate, Template, gather_evidence, template_family
from kinegait.silhouettes import Pass, Silhouettes

# The rounds to find the legs, to tell the near one, and to measure them. Most walks settle in two of each.
# Measuring goes on a little longer than the angles need, since the shape settles last.
FINDING = Schedule((0.016, 0.01, 0.008, 0.008, 0.008, 0.008), frames_per_cycle=12, settled_deg=2.3)
TELLING = Schedule((0.0055, 0.005, 0.005), frames_per_cycle=12, settled_deg=1.4)
MEASURING = Schedule((0.004, 0.0035, 0.0035, 0.0035), frames_per_cycle=24, settled_deg=0.65)
# While the legs are being found, strides may differ this many times more than usual.
FINDING_LOOSENESS = 2.5
# Below this, the first segmentation may have misled the camera and the search, so they are done again.
SOUND_AGREEMENT = 0.7
LEAST_CONFIDENCE_TO_DRAW = 0.15


@dataclass(frozen=True)
class FittedPass:
    """What each stage made of a pass.

    uncertainty_deg: [frame, leg, joint].
    side_cues: each is positive if leg 0 is the near one.
    margin: by at least how many votes the fit's own candidate beat the best of its rivals.
    strangeness: of the shape that the picture asked for. See `BodyModel.strangeness`.
    """

    silhouettes: Silhouettes
    candidates: list[Candidate]
    fit: Fit
    support: Support
    uncertainty_deg: Floats
    side_cues: dict[str, float]
    margin: float
    strangeness: float


def fit_pass(
    found: Pass, family: Sequence[Template] | None = None, body: BodyModel | None = None
) -> FittedPass:
    """Find the legs, let them improve the segmentation, tell the near one, then measure them.

    Parameters
    ----------
    found : Pass
        From `find_passes`.
    family : sequence of Template, optional
    body : BodyModel, optional
        In place of those that ship.

    Returns
    -------
    FittedPass

    Examples
    --------
    >>> from kinegait.silhouettes import find_passes
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> fitted = fit_pass(next(find_passes(open_recording(simulate().masks))))
    >>> fitted.support.agreement > 0.9
    True
    """
    family, body, silhouettes = family or template_family(), body or shipped_body(), found.silhouettes
    candidates, trial, margin = _find_legs(silhouettes, family, body)
    if found.segmenter is not None:
        drawn = trial.support.confidence.min(axis=1) > LEAST_CONFIDENCE_TO_DRAW
        silhouettes = found.resegment(draw_body(trial.fit, silhouettes.evidence.shape[1:], drawn))
        if trial.support.agreement < SOUND_AGREEMENT:
            candidates, trial, margin = _find_legs(silhouettes, family, body)

    fit, covered = trial.fit.retimed(OwnCycle.phase_for(trial.fit)), trial.support.covered
    terms: list[Term] = [OnOutline(silhouettes.evidence, covered), on_floor, usual_camera]
    terms.append(OwnCycle.of(fit, OwnCycle.of(fit).looseness_for(fit)))
    fit, solution = solve(fit, [*terms, UsualBody()], TELLING)
    cues, strangeness = side_cues(fit, solution, silhouettes.colours), body.strangeness(fit.shape)

    # In doubt, the legs' planes are kept closer together.
    terms.append(UsualBody(nearness=float(np.tanh(near_log_odds(cues) / 2)), firm=True))
    if silhouettes.colours is not None:
        terms.append(OnContours(silhouettes.colours, covered))
    fit, solution = solve(fit, terms, MEASURING)
    support = weigh_support(fit, silhouettes, silhouettes.colours)
    # In the end the trunk swells and leans to meet any outline, even a dog's. The rough fit has not yet.
    support = replace(support, trunk_buried=max(support.trunk_buried, trial.support.trunk_buried))
    return FittedPass(
        silhouettes,
        candidates,
        fit,
        support,
        angle_uncertainty(fit, solution, support.confidence),
        cues,
        margin,
        strangeness,
    )


def _find_legs(
    silhouettes: Silhouettes, family: Sequence[Template], body: BodyModel
) -> tuple[list[Candidate], Trial, float]:
    def attempt(candidate: Candidate) -> Trial:
        fit = Fit.start(candidate, body)
        terms: list[Term] = [OnOutline(silhouettes.evidence, NOTHING_COVERED), on_floor, usual_camera]
        fit, solution = solve(fit, [*terms, OwnCycle.of(fit, FINDING_LOOSENESS), UsualBody()], FINDING)
        return Trial(fit, solution, weigh_support(fit, silhouettes))

    candidates = gather_evidence(silhouettes, find_courses(silhouettes), family)
    return candidates, *choose(candidates, attempt)
