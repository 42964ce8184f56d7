"""How well the picture bears out the fit."""

from dataclasses import dataclass

import numpy as np

from kinegait.body.edges import ADRIFT, BURIED, FOUND, HIDDEN, UNKNOWN
from kinegait.body.outline import OUTLINE
from kinegait.body.pose import FOOT
from kinegait.body.posing import landmarks
from kinegait.body.refine import Fit
from kinegait.camera import transform
from kinegait.conventions import Bools, Floats

# An edge this far from the outline, in body heights, half agrees with it.
AGREEING_GAP = 0.016
# A leg hidden by the other is known to lie within it, which is worth this much of seeing its edge.
HIDDEN_WORTH = 0.5
# Outline with no silhouette under it counts less against the fit, since silhouettes lose pieces.
ADRIFT_BLAME = 0.4
# In cycles: the blur of the confidence, and the wider one over which a brief occlusion is bridged.
CONFIDENCE_BLUR, BRIDGING_BLUR = 0.025, 0.1
# On real footage, most legs under this confidence are in the wrong place.
LEAST_CONFIDENCE = 0.4
# A foot with less support than this is hidden or was lost with the floor, and gives no ankle angle.
LEAST_FOOT_SUPPORT = 0.2
# In leg lengths. A sole may graze the picture's edge and the leg still be in view.
EDGE_MARGIN = 0.04

LEG_VERTICES = np.array([np.flatnonzero(OUTLINE.measured[ring]) + ring.start for ring in OUTLINE.rings[:2]])
ON_FOOT = OUTLINE.rest[LEG_VERTICES[0], FOOT] != 0
FRONT_OF_FOOT = OUTLINE.rest[LEG_VERTICES[0], FOOT].real > 0.04


@dataclass(frozen=True)
class Support:
    """The arrays are [frame, leg]. agreement: the share of exposed leg outline that met an edge."""

    confidence: Floats
    measured: Bools
    foot_measured: Bools
    agreement: float


def weigh_support(fit: Fit, to_picture: Floats, picture_size: tuple[float, float]) -> Support:
    pixels = transform(to_picture[:, None], landmarks(fit.posed.seen))
    margin = EDGE_MARGIN * np.median(np.ptp(pixels[..., 1], axis=2))
    in_view = ((pixels > -margin) & (pixels < np.add(picture_size, margin))).all(axis=(2, 3))

    narrow, wide = (_nearness(fit.phase, sd) for sd in (CONFIDENCE_BLUR, BRIDGING_BLUR))

    def blurred(by_vertex: Floats, nearness: Floats) -> Floats:
        return nearness @ (by_vertex.mean(axis=2) * in_view) / np.maximum(nearness @ in_view, 1e-6)

    outcomes = fit.edges.outcomes[:, LEG_VERTICES]
    agrees = (outcomes == FOUND) * 0.5 ** np.square(fit.edges.gaps[:, LEG_VERTICES] / AGREEING_GAP)
    support = agrees + HIDDEN_WORTH * (outcomes == HIDDEN)
    unopposed = support + HIDDEN_WORTH * (outcomes == UNKNOWN)

    def borne_out(part: Bools | slice, telling: Bools | slice, least: float) -> Bools:
        """The part has support around this frame, and in this frame its telling end is not contradicted."""
        around, now = blurred(support[..., part], wide), blurred(unopposed[..., telling], narrow)
        return np.minimum(around, now) > least

    measured = in_view & borne_out(slice(None), slice(None), LEAST_CONFIDENCE)
    foot_measured = measured & borne_out(ON_FOOT, FRONT_OF_FOOT, LEAST_FOOT_SUPPORT)
    exposed = (outcomes == FOUND) + (outcomes == BURIED) + ADRIFT_BLAME * (outcomes == ADRIFT)
    agreement = agrees[in_view].sum() / max(exposed[in_view].sum(), 1)
    return Support(blurred(support, narrow), measured, foot_measured, float(agreement))


def _nearness(phase: Floats, sd: float) -> Floats:
    """[frame, frame] Gaussian weights."""
    return np.exp(-0.5 * np.minimum(np.square(np.subtract.outer(phase, phase) / sd), 50))
