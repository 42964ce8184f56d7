"""Look along each normal of the legs' outline for a sharp change of colour.

This needs no segmentation. It sees a shoe that has the colour of the floor, and passes over shadows, whose
edges are soft.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image
from kinegait.fitting.colours import colours_at
from kinegait.fitting.edges import covering_pieces
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE

# [leg, vertex]
LEG_VERTICES = np.flatnonzero(OUTLINE.measured & (OUTLINE.leg_sign != 0)).reshape(2, -1)
# The picture is read at these many steps either side of the outline. A step is a pixel, or this many body
# heights.
STEPS, LEAST_STEP = np.arange(-4, 5), 0.004
# In body heights: how far from the outline a contour is expected.
SPREAD = 0.0075
# In grey levels over two steps: a change of this size is as likely a contour as not.
EVEN_CHANGE = 30.0


@dataclass(frozen=True)
class Contours:
    """For each [frame, vertex] of LEG_VERTICES: the `gaps` to the contour in body heights, their
    `variances`, and the `sureness` from 0 to 1 that there is one.
    """

    gaps: Floats
    variances: Floats
    sureness: Floats


def find_contours(colours: Image, fit: Fit) -> Contours:
    vertices = LEG_VERTICES.ravel()
    pixels = fit.pixels[:, vertices]
    step = max(LEAST_STEP, 1 / float(np.median(fit.scales)))
    strides = fit.normals[:, vertices] * step * fit.scales[:, None]
    places = STEPS[1:-1] * step
    expected = np.exp(-0.5 * (places / max(SPREAD, step)) ** 2)
    gaps, variances, strengths = _locate(
        colours_at(colours, fit.rows, pixels[..., None] + strides[..., None] * STEPS), places, expected
    )
    exposed = covering_pieces(fit, pixels + strides, colours.shape[1]) & ~OUTLINE.owners[vertices] == 0
    return Contours(gaps, variances, exposed * strengths / (strengths + EVEN_CHANGE**2))


@kernel
def _locate(profiles: Floats, places: Floats, expected: Floats) -> tuple[Floats, Floats, Floats]:
    """[frame, vertex] the mean and variance of where the colour changes, and the square of that change."""
    gaps, variances, strengths = np.zeros((3, *profiles.shape[:2]))
    for frame in range(profiles.shape[0]):
        for vertex in range(profiles.shape[1]):
            total = mean = square = strongest = 0.0
            for place in range(len(places)):
                change = 0.0
                for channel in range(3):
                    change += (
                        profiles[frame, vertex, place + 2, channel] - profiles[frame, vertex, place, channel]
                    ) ** 2 / 3
                weight = change**2 * expected[place]
                total, mean, square = (
                    total + weight,
                    mean + weight * places[place],
                    square + weight * places[place] ** 2,
                )
                strongest = max(strongest, change * expected[place])
            if total > 0:
                gaps[frame, vertex], strengths[frame, vertex] = mean / total, strongest
                variances[frame, vertex] = square / total - (mean / total) ** 2
    return gaps, variances, strengths
