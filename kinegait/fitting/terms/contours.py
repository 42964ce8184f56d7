"""The legs' outline lies on a sharp change of colour.

This needs no segmentation. It sees a shoe that has the colour of the floor, and passes over shadows, whose edges are soft.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image
from kinegait.fitting.colours import colours_at
from kinegait.fitting.edges import covering_pieces
from kinegait.fitting.equations import Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_picture
from kinegait.model import OUTLINE

VERTICES = np.flatnonzero(OUTLINE.measured & (OUTLINE.leg_sign != 0))
# The picture is read at these many steps either side of the outline. A step is a pixel, or this many body heights.
STEPS, LEAST_STEP = np.arange(-5, 6), 0.004
# In tolerances: how far from the outline a contour is expected, and how well it then places it.
SPREAD, NOISE = 1.3, 1.0
# In grey levels over two steps: a change of this size is as likely a contour as noise.
EVEN_CHANGE = 30.0


@dataclass(frozen=True)
class OnContours:
    colours: Image

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        pixels = fit.pixels[:, VERTICES]
        along = np.diff(fit.pixels[:, OUTLINE.neighbours[VERTICES]], axis=-1)[..., 0]
        normals = -1j * fit.course.camera.facing * along / abs(along)
        step = max(LEAST_STEP, 1 / float(np.median(fit.scales)))
        profiles = colours_at(self.colours, pixels[..., None] + (normals * step * fit.scales[:, None])[..., None] * STEPS)
        places = STEPS[1:-1] * step
        gaps, variances, strengths = _locate(profiles, places, np.exp(-0.5 * (places / (SPREAD * tolerance + 0.5 * step)) ** 2))

        outside = pixels + normals * step * fit.scales[:, None]
        hidden = covering_pieces(fit, outside, self.colours.shape[1]) & ~OUTLINE.owners[VERTICES] > 0
        sureness = ~hidden * strengths / (strengths + EVEN_CHANGE**2)
        noise = (NOISE * tolerance) ** 2 + variances + (sureness * gaps**2).sum(axis=0) / (sureness.sum(axis=0) + 1)
        weights = fit.looks[:, None] * sureness / noise
        rows = slopes_in_picture(fit, VERTICES, normals * (~hidden / fit.scales[:, None]))
        equations.add_rows(rows, gaps, weights, VERTICES)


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
                    change += (profiles[frame, vertex, place + 2, channel] - profiles[frame, vertex, place, channel]) ** 2 / 3
                weight = change**2 * expected[place]
                total, mean, square = total + weight, mean + weight * places[place], square + weight * places[place] ** 2
                strongest = max(strongest, change * expected[place])
            if total > 0:
                gaps[frame, vertex], strengths[frame, vertex] = mean / total, strongest
                variances[frame, vertex] = square / total - (mean / total) ** 2
    return gaps, variances, strengths
