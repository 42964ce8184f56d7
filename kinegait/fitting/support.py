"""How well the picture bears out the fit."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import ANKLE, Bools, Complexes, Floats, Image, Ints
from kinegait.fitting.contours import LEG_VERTICES, find_contours
from kinegait.fitting.edges import ADRIFT, BURIED, FOUND, HIDDEN, UNKNOWN, find_edges
from kinegait.fitting.fit import Fit
from kinegait.fitting.terms.outline import LEAST_REACH
from kinegait.model import OUTLINE
from kinegait.silhouettes import Silhouettes
from kinegait.smoothing import averaged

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
# The first and the last measured frame have at least this share of the usual confidence.
SURE_SHARE = 0.8
# A foot with less support than this is hidden or was lost with the floor, and gives no ankle angle.
LEAST_FOOT_SUPPORT = 0.15
# A foot whose outline is no clearer than this over the whole walk only follows the template.
LEAST_FOOT_CLARITY = 0.21
# In body heights. A sole may graze the picture's edge and the leg still be in view.
EDGE_MARGIN = 0.02
# Seen at a greater angle than this from square-on, the leg's swing is mostly toward the camera.
MOST_SLANT = np.tan(np.radians(55))

# A vertex that is buried in the silhouette this often, when it should be on the edge, is under a coat or a
# skirt.
COVERED_SHARE = 0.3
# In body heights: a contour this far from the outline, or this vague, half agrees with it.
AGREEING_CONTOUR = 0.007

FOOT = OUTLINE.named("foot")[LEG_VERTICES[0]]
FRONT_OF_FOOT = OUTLINE.named(*(f"foot_0{number}" for number in range(1, 8)))[LEG_VERTICES[0]]


@dataclass(frozen=True)
class Support:
    """confidence, measured, foot_measured: [frame, leg].

    agreement: the share of the legs' exposed outline that met an edge.
    covered: [vertex] under a coat or a skirt. These count neither for the fit nor against it.
    trunk_buried: the share of the trunk's outline that lies deep inside the silhouette.
    """

    confidence: Floats
    measured: Bools
    foot_measured: Bools
    agreement: float
    covered: Bools
    trunk_buried: float


def weigh_support(fit: Fit, silhouettes: Silhouettes, colours: Image | None = None) -> Support:
    """With `colours`, a contour supports the fit as an edge of the silhouette does."""
    edges, in_view = find_edges(silhouettes.evidence, fit, LEAST_REACH), _in_view(fit, silhouettes)
    outcomes = edges.outcomes[:, LEG_VERTICES]
    bare = ~_covered(outcomes[in_view])
    agrees = (outcomes == FOUND) * 0.5 ** np.square(edges.gaps[:, LEG_VERTICES] / AGREEING_GAP)
    support, clarity = agrees + HIDDEN_WORTH * (outcomes == HIDDEN), agrees * edges.contrast[:, LEG_VERTICES]
    if colours is not None:
        found = find_contours(colours, fit)
        misses = (found.gaps**2 + found.variances) / AGREEING_CONTOUR**2
        on_contour = (np.sqrt(found.sureness) * 0.5**misses).reshape(support.shape)
        support, clarity = np.maximum(support, on_contour), (clarity + on_contour) / 2
    unopposed = np.maximum(support, HIDDEN_WORTH * (outcomes == UNKNOWN))

    def blurred(by_vertex: Floats, span: float) -> Floats:
        return averaged(by_vertex.mean(axis=2), span * fit.frames_per_cycle, in_view.astype(float))

    def borne_out(part: Bools, telling: Bools, least: float) -> Bools:
        """The part has support around this frame, and in this frame its telling end is not contradicted."""
        around = blurred(support[..., part], BRIDGING_BLUR)
        return np.minimum(around, blurred(unopposed[..., telling], CONFIDENCE_BLUR)) > least

    confidence = blurred(support[..., bare], CONFIDENCE_BLUR)
    measured = in_view & borne_out(bare, bare, LEAST_CONFIDENCE)
    # A doubtful stretch is bridged from both sides. At the ends of the pass there is no other side.
    sure = measured & (confidence > SURE_SHARE * np.sum(confidence * measured) / max(measured.sum(), 1))
    measured &= np.logical_or.accumulate(sure) & np.logical_or.accumulate(sure[::-1])[::-1]

    shown = (outcomes != HIDDEN) & FOOT & in_view[..., None]
    ever_clear = (clarity * shown).sum(axis=(0, 2)) > LEAST_FOOT_CLARITY * shown.sum(axis=(0, 2))
    foot_measured = measured & ever_clear & borne_out(FOOT, FRONT_OF_FOOT, LEAST_FOOT_SUPPORT)
    exposed = (outcomes == FOUND) + (outcomes == BURIED) + ADRIFT_BLAME * (outcomes == ADRIFT)
    agreement = agrees[in_view][:, bare].sum() / max(exposed[in_view][:, bare].sum(), 1)
    covered = np.zeros(len(OUTLINE.measured), bool)
    covered[LEG_VERTICES] = ~bare
    trunk = edges.outcomes[in_view.any(axis=1), OUTLINE.rings[-1]]
    trunk_buried = np.sum(trunk == BURIED) / max(np.sum(trunk != HIDDEN), 1)
    return Support(confidence, measured, foot_measured, float(agreement), covered, float(trunk_buried))


def _covered(outcomes: Ints) -> Bools:
    """[vertex of a leg] from its outcomes [sighting, vertex]."""
    often = (outcomes == BURIED).sum(axis=0) > COVERED_SHARE * np.isin(outcomes, (FOUND, BURIED)).sum(axis=0)
    # A skirt hangs all round: where it hides the front of a leg, it lies loose at the back too.
    return (often | often[::-1]) & ~FOOT


def to_input(pixels: Complexes, silhouettes: Silhouettes) -> Floats:
    """[frame, ..., xy] in the input's own pixels, from [frame, ...] in the crops."""
    scene = pixels.reshape(len(pixels), -1) + (silhouettes.origins @ [1, 1j])[:, None]
    mapped = np.stack([scene.real, scene.imag, np.ones(scene.shape)], axis=-1) @ silhouettes.to_picture.mT
    return (mapped[..., :2] / mapped[..., 2:]).reshape(*pixels.shape, 2)


def _in_view(fit: Fit, silhouettes: Silhouettes) -> Bools:
    """[frame, leg] whether the leg is in the picture from the knee down, and seen enough from the side."""
    pixels = to_input(fit.pixels[:, OUTLINE.landmarks], silhouettes)
    margin = (
        EDGE_MARGIN * 4 * np.median(np.linalg.norm(pixels[:, :, ANKLE] - pixels[:, :, ANKLE - 1], axis=-1))
    )
    inside = ((pixels > -margin) & (pixels < np.add(silhouettes.picture_size, margin)))[:, :, 1:].all(
        axis=(2, 3)
    )
    return inside & (fit.obliquity[:, None] < MOST_SLANT)
