"""A planted heel or ball lies on the floor and stays on its footprint, and no foot goes through the floor."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import HEEL, Bools, Complexes, Floats, Ints
from kinegait.fitting.equations import POSE, Equations
from kinegait.fitting.fit import Fit
from kinegait.fitting.slopes import slopes_in_plane
from kinegait.model import OUTLINE

SOLES = OUTLINE.landmarks[:, HEEL:].ravel()
# In tolerances: how far a planted heel and ball may be off the floor, and off their footprints.
HEIGHT_NOISE, SLIDE_NOISE = (0.6, 0.5), 1.0
NOISES = np.array([*HEIGHT_NOISE * 2, *[SLIDE_NOISE] * len(SOLES)])
# In units of that noise. The template only says when a foot is usually down: a toe-walker's heel is not.
OUTLIER = 2.0
# Each sole has a row for its height, and one for its place along the floor.
VERTICES, DIRECTIONS = np.tile(SOLES, 2), np.repeat([1j, 1], len(SOLES))


def on_floor(fit: Fit, equations: Equations, tolerance: float) -> None:
    planted = fit.planted.reshape(-1, len(SOLES)) * fit.looks[:, None]
    # Each footprint is an unknown, which starts at the mean of its frames.
    strides = np.floor(np.repeat(fit.reading.phases(fit.phase), 2, axis=0).T + 0.15).astype(int)
    strides -= strides.min(axis=0)
    footprints = np.ascontiguousarray(strides * len(SOLES) + np.arange(len(SOLES)))
    soles = np.ascontiguousarray(fit.posed.points[:, SOLES])
    floor = fit.course.camera.slope * (soles.real - fit.course.advance[:, None])
    gaps = _gaps(soles, floor, planted, footprints)

    # A picture that shakes or follows the walker moves the floor, which the noise takes in.
    misses = np.sort(abs(gaps.reshape(-1, 2, len(SOLES))).transpose(1, 0, 2)[:, planted > 0])
    usual = misses[:, misses.shape[1] // 2].repeat(len(SOLES)) if misses.size else 0.0
    noise = (NOISES * tolerance) ** 2 + (1.5 * usual) ** 2
    pressed = np.maximum(planted, (gaps[:, : len(SOLES)] > 0) * fit.looks[:, None])
    roots = np.sqrt(np.hstack([pressed, planted]) / noise) / (1 + gaps**2 / (OUTLIER**2 * noise))

    rows = slopes_in_plane(fit, VERTICES, DIRECTIONS * roots)
    rows[:, POSE:, len(SOLES) :] = 0  # a longer foot would only move its footprint
    equations.add_rows(rows, gaps * roots, VERTICES)
    products, precision, pull = _with_footprints(rows, gaps, roots, footprints)
    equations.add_unknowns(equations.to_knots(products), np.diag(precision), pull)


def sliding(fit: Fit, measured: Bools) -> float:
    """The mean speed of the planted soles of the legs that were `measured`, as a share of the walker's."""
    speeds = abs(np.gradient(fit.posed.points[:, SOLES], fit.course.progress, axis=0)) / np.ptp(
        fit.course.advance
    )
    planted = (fit.planted & measured[..., None]).reshape(speeds.shape)
    return float((speeds * planted).sum() / max(planted.sum(), 1))


@kernel
def _gaps(soles: Complexes, floor: Floats, planted: Floats, footprints: Ints) -> Floats:
    """[frame, row] how far each sole is from the floor, and from its footprint."""
    count = max(footprints.ravel()) + 1
    places, weights, gaps = np.zeros(count), np.full(count, 1e-9), np.empty((len(soles), len(VERTICES)))
    for at, footprint in np.ndenumerate(footprints):
        places[footprint] += planted[at] * soles[at].real
        weights[footprint] += planted[at]
    for (frame, sole), footprint in np.ndenumerate(footprints):
        gaps[frame, sole] = floor[frame, sole] - soles[frame, sole].imag
        gaps[frame, len(SOLES) + sole] = places[footprint] / weights[footprint] - soles[frame, sole].real
    return gaps


@kernel
def _with_footprints(
    rows: Floats, gaps: Floats, roots: Floats, footprints: Ints
) -> tuple[Floats, Floats, Floats]:
    """Their products [frame, pose, footprint] with the pose, their precisions, and the pulls on them."""
    count = max(footprints.ravel()) + 1
    products, precision, pull = np.zeros((len(rows), POSE, count)), np.ones(count), np.zeros(count)
    for (frame, sole), footprint in np.ndenumerate(footprints):
        row = len(SOLES) + sole
        for entry in range(POSE):
            products[frame, entry, footprint] = -roots[frame, row] * rows[frame, entry, row]
        precision[footprint] += roots[frame, row] ** 2
        pull[footprint] -= roots[frame, row] ** 2 * gaps[frame, row]
    return products, precision, pull
