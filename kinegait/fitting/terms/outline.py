"""The body's outline lies on the silhouette's edge."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Bools, Floats, Image, Ints
from kinegait.fitting.edges import BURIED, Edges, find_edges
from kinegait.fitting.equations import Equations
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE

REACH_IN_TOLERANCES, LEAST_REACH = 3.5, 0.03
# In units of the noise. An edge beyond the outline may be a hand, a bag or a shadow, so it is given up
# on sooner than one within.
OUTLIER_OUTSIDE, OUTLIER_INSIDE = 1.8, 3.0
# A vertex that finds no edge within reach adds to its noise as this share of one found at the very end.
BURIED_WEIGHT = 0.15
NOTHING_COVERED = np.zeros(len(OUTLINE.measured), bool)


@dataclass(frozen=True)
class OnOutline:
    """covered: [vertex] those to pass over."""

    evidence: Image
    covered: Bools

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        edges = find_edges(self.evidence, fit, max(REACH_IN_TOLERANCES * tolerance, LEAST_REACH))
        weights = fit.looks[:, None] * edge_weights(edges, tolerance) * ~self.covered[OUTLINE.edge]
        equations.move_outline(OUTLINE.edge, edges.gaps, weights)


def edge_weights(edges: Edges, tolerance: float) -> Floats:
    """Trust each vertex as far as it has kept to the edge over the walk: little under a hem or a hand."""
    return _weights(edges.gaps, edges.contrast, edges.outcomes, tolerance)


@kernel
def _weights(gaps: Floats, contrast: Floats, outcomes: Ints, tolerance: float) -> Floats:
    frames, vertices = gaps.shape
    misses, sightings, weights = np.zeros(vertices), np.ones(vertices), np.empty(gaps.shape)
    for frame in range(frames):
        for vertex in range(vertices):
            buried = BURIED_WEIGHT * (outcomes[frame, vertex] == BURIED)
            misses[vertex] += contrast[frame, vertex] * gaps[frame, vertex] ** 2 + buried * LEAST_REACH**2
            sightings[vertex] += contrast[frame, vertex] + buried
    for frame in range(frames):
        for vertex in range(vertices):
            gap, noise = gaps[frame, vertex], tolerance**2 + misses[vertex] / sightings[vertex]
            limit = noise * (OUTLIER_OUTSIDE if gap > 0 else OUTLIER_INSIDE) ** 2
            weights[frame, vertex] = contrast[frame, vertex] / noise / (1 + gap**2 / limit) ** 2
    return weights
