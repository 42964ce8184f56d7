"""The body's outline lies on the silhouette's edge."""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Bools, Floats, Image
from kinegait.fitting.edges import BURIED, Edges, find_edges
from kinegait.fitting.equations import Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_picture
from kinegait.model import OUTLINE

REACH_IN_TOLERANCES, LEAST_REACH = 3.5, 0.03
# In units of the noise. An edge beyond the outline may be a hand, a bag or a shadow, so it is given up
# on sooner than one within.
OUTLIER_OUTSIDE, OUTLIER_INSIDE = 1.8, 3.0
# A vertex that finds no edge within reach adds to its noise as this share of one found at the very end.
BURIED_WEIGHT = 0.15
VERTICES = np.r_[OUTLINE.edge]
NOTHING_COVERED = np.zeros(len(OUTLINE.measured), bool)


@dataclass(frozen=True)
class OnOutline:
    """covered: [vertex] those to pass over."""

    evidence: Image
    covered: Bools

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        edges = find_edges(self.evidence, fit, max(REACH_IN_TOLERANCES * tolerance, LEAST_REACH))
        weights = fit.looks[:, None] * edge_weights(edges, tolerance) * ~self.covered[VERTICES]
        rows = slopes_in_picture(fit, VERTICES, edges.normals * ((weights > 0) / fit.scales[:, None]))
        equations.add_rows(rows, edges.gaps, weights, VERTICES)


def edge_weights(edges: Edges, tolerance: float) -> Floats:
    """Trust each vertex as far as it has kept to the edge over the walk: little under a hem or a hand."""
    squares = np.square(edges.gaps)
    buried = BURIED_WEIGHT * (edges.outcomes == BURIED)
    misses = (edges.contrast * squares + buried * LEAST_REACH**2).sum(axis=0)
    noise = tolerance**2 + misses / ((edges.contrast + buried).sum(axis=0) + 1)
    limit = noise * np.where(edges.gaps > 0, OUTLIER_OUTSIDE**2, OUTLIER_INSIDE**2)
    return edges.contrast / noise / np.square(1 + squares / limit)
