"""A planted heel or ball lies on the floor and stays on its footprint, and no foot goes through the floor."""

import numpy as np

from kinegait.conventions import HEEL, Bools, Floats
from kinegait.fitting.equations import POSE, Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_plane
from kinegait.model import OUTLINE

SOLES = OUTLINE.landmarks[:, HEEL:].ravel()
# In tolerances: how far a planted heel and ball may be off the floor, and off their footprints.
HEIGHT_NOISE, SLIDE_NOISE = np.tile([0.6, 0.5], 2), 1.0
# In units of that noise. The template only says when a foot is usually down: a toe-walker's heel is not.
OUTLIER = 2.0
# In cycles: a point counts as planted only this far inside the template's stance.
MARGIN = 0.025


def on_floor(fit: Fit, equations: Equations, tolerance: float) -> None:
    soles = fit.posed.points[:, SOLES]
    planted = _planted_soles(fit) * fit.looks[:, None]

    gaps = fit.course.camera.slope * (soles.real - fit.course.advance[:, None]) - soles.imag
    pressed = np.maximum(planted, (gaps > 0) * fit.looks[:, None])
    weights = pressed * _robust(gaps, planted, HEIGHT_NOISE * tolerance)
    equations.add_rows(slopes_in_plane(fit, SOLES, 1j), gaps, weights, SOLES)

    # Each footprint is an unknown, which starts at the mean of its frames.
    strides = np.floor(np.repeat(fit.reading.phases(fit.phase), 2, axis=0).T + 0.15).astype(int)
    _, footprints = np.unique(strides * len(SOLES) + np.arange(len(SOLES)), return_inverse=True)

    def sums(values: Floats) -> Floats:
        return np.bincount(footprints.ravel(), values.ravel()).astype(float)

    gaps = (sums(planted * soles.real) / (sums(planted) + 1e-9))[footprints] - soles.real
    weights = planted * _robust(gaps, planted, SLIDE_NOISE * tolerance)
    rows = slopes_in_plane(fit, SOLES, 1)
    rows[..., POSE:] = 0  # a longer foot would only move its footprint
    equations.add_rows(rows, gaps, weights, SOLES)
    products = np.zeros((len(soles), POSE, footprints.max() + 1))
    products[np.arange(len(soles))[:, None], :, footprints] = -weights[..., None] * rows[..., :POSE]
    equations.add_unknowns(equations.to_knots(products), np.diag(sums(weights) + 1), -sums(weights * gaps))


def sliding(fit: Fit, measured: Bools) -> float:
    """The mean speed of the planted soles of the legs that were `measured`, as a share of the walker's."""
    speeds = abs(np.gradient(fit.posed.points[:, SOLES], fit.course.progress, axis=0)) / np.ptp(
        fit.course.advance
    )
    planted = _planted_soles(fit) * np.repeat(measured, 2, axis=1)
    return float((speeds * planted).sum() / max(planted.sum(), 1))


def _planted_soles(fit: Fit) -> Floats:
    """[frame, sole] 1 where the template has it planted."""
    early, late = (fit.reading.planted(fit.phase + by) for by in (-MARGIN, MARGIN))
    return (early & late).reshape(-1, len(SOLES)).astype(float)


def _robust(gaps: Floats, planted: Floats, least_noise: Floats | float) -> Floats:
    """Weights. A picture that shakes or follows the walker moves the floor, which the noise takes in."""
    usual = np.median(abs(gaps[planted > 0])) if planted.any() else 0.0
    noise = least_noise**2 + (1.5 * usual) ** 2
    return 1 / noise / np.square(1 + gaps**2 / (OUTLIER**2 * noise))
