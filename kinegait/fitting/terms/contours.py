"""The legs' outline lies on the picture's own contours."""

from dataclasses import dataclass

from kinegait.conventions import Bools, Image
from kinegait.fitting.contours import LEG_VERTICES, find_contours
from kinegait.fitting.equations import Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_picture


@dataclass(frozen=True)
class OnContours:
    """covered: [vertex] those to pass over."""

    colours: Image
    covered: Bools

    def __call__(self, fit: Fit, equations: Equations, tolerance: float) -> None:
        found, vertices = find_contours(self.colours, fit), LEG_VERTICES.ravel()
        misses = (found.sureness * found.gaps**2).sum(axis=0) / (found.sureness.sum(axis=0) + 1)
        weights = fit.looks[:, None] * found.sureness * ~self.covered[vertices]
        weights /= tolerance**2 + found.variances + misses
        rows = slopes_in_picture(fit, vertices, found.normals * ((weights > 0) / fit.scales[:, None]))
        equations.add_rows(rows, found.gaps, weights, vertices)
