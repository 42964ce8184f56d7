"""The Gauss-Newton equations of a whole walk, and their solution.

The knots' part is banded. Beside it stands a narrow border: the unknowns that all frames share (the camera
and the shape), and any that a term has to itself. So the time grows with the frames, and no faster.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.calibration.camera import Parameter
from kinegait.compiled import kernel
from kinegait.conventions import Floats, Ints
from kinegait.fitting.banded import WIDTH, eliminate, factorise, factorise_full, substitute
from kinegait.fitting.slopes import GAP, OFFSET
from kinegait.fitting.spline import Spline
from kinegait.model import OUTLINE, Pose

POSE = len(Pose)
# The shared unknowns.
CAMERA, SHAPE = slice(len(Parameter)), slice(len(Parameter), len(Parameter) + len(OUTLINE.names))
SHARED = SHAPE.stop
# The large products are in single precision. This share of the diagonal outweighs what they round off in a
# sum of this many rows, which a long walk has many times over.
DAMPING, ROWS_AT_ONCE = 1e-6, 2048


class Equations:
    """J'WJ step = J'W gaps. Each term adds its part.

    by_frame: [frame, pose, pose | shared | right-hand side].
    band: [knot, pose, from the diagonal on], and pull: [knot, pose], for terms on the knots themselves.
    corner: [shared, shared | right-hand side].
    outline_weights, outline_pulls: [frame, vertex] the sums of what `move_outline` was given.
    """

    def __init__(self, spline: Spline) -> None:
        self.spline = spline
        self.by_frame = np.zeros((len(spline.first), POSE, POSE + SHARED + 1))
        self.band, self.pull = np.zeros((spline.knots, POSE, WIDTH)), np.zeros((spline.knots, POSE))
        self.corner = np.zeros((SHARED, SHARED + 1))
        self.outline_weights, self.outline_pulls = np.zeros((2, len(spline.first), OUTLINE.edge.stop))
        self._own: list[tuple[Floats, Floats, Floats]] = []

    def add_rows(self, rows: Floats, gaps: Floats, vertices: Ints) -> None:
        """That each [frame, vertex] should move by its gap, along rows from `slopes`.

        Both have been multiplied by the root of their weight.
        """
        rows[:, GAP] = gaps
        products = rows[:, :GAP] @ rows[:, :OFFSET].mT
        _add_rows(rows, products, SHAPE.start + OUTLINE.offset[vertices], self.by_frame, self.corner)

    def move_outline(self, vertices: Ints | slice, gaps: Floats, weights: Floats) -> None:
        """That each [frame, vertex] should move outward by its gap. All such terms share their rows."""
        self.outline_weights[:, vertices] += weights
        self.outline_pulls[:, vertices] += weights * gaps

    def add_prior(self, part: slice, precision: Floats, pull: Floats) -> None:
        """On a part of the shared unknowns."""
        self.corner[part, part] += precision
        self.corner[part, -1] += pull

    def hold(self, unknown: int, gap: float, sd: float) -> None:
        """That one of the shared unknowns should move by `gap`."""
        self.corner[unknown, unknown] += 1 / sd**2
        self.corner[unknown, -1] += gap / sd**2

    def add_unknowns(self, with_knots: Floats, precision: Floats, pull: Floats) -> None:
        """Linear unknowns of a term's own, with their products [knot, pose, unknown] with the knots."""
        self._own.append((with_knots, precision, pull))

    def to_knots(self, by_frame: Floats) -> Floats:
        """[frame, pose, column] to [knot, pose, column]."""
        by_knot = np.zeros((self.spline.knots, *by_frame.shape[1:]), np.float32)
        return _to_knots(by_frame, self.spline.first, self.spline.weights, by_knot, 0)

    def solve(self) -> "Solution":
        """The steps have NaN if the equations have no minimum."""
        spline, size = self.spline, SHARED + 1 + sum(len(pull) for *_, pull in self._own)
        # The right-hand side stands right after the shared unknowns, and the terms' own follow.
        border, corner = np.zeros((spline.knots, POSE, size), np.float32), np.zeros((size, size))
        _to_knots(self.by_frame, spline.first, spline.weights, border, POSE)
        border[..., SHARED] += self.pull
        corner[:SHARED, : SHARED + 1] = self.corner
        first = SHARED + 1
        for with_knots, precision, pull in self._own:
            own = slice(first, first := first + len(pull))
            border[..., own], corner[own, own], corner[own, SHARED] = with_knots, precision, pull
        band = self.band.reshape(-1, WIDTH)
        _add_band(self.by_frame, spline.first, spline.weights, band)
        return _solved(band, border.reshape(-1, size), corner)


def _solved(band: Floats, border: Floats, corner: Floats) -> "Solution":
    """The knots are eliminated, the rest is solved for, and the knots follow from that."""
    band[:, 0] *= 1 + DAMPING
    np.fill_diagonal(corner, corner.diagonal() * (1 + DAMPING))
    band = factorise(band)
    eliminate(band, border)
    for first in range(0, len(border), ROWS_AT_ONCE):
        corner -= border[first : first + ROWS_AT_ONCE].T @ border[first : first + ROWS_AT_ONCE]
    # The right-hand side's own place gets an unknown that stays zero.
    steps = corner[:, SHARED].astype(np.float32)
    corner[SHARED] = corner[:, SHARED] = steps[SHARED] = 0
    corner[SHARED, SHARED] = 1
    corner = factorise_full(corner)
    eliminate(corner, steps[:, None])
    (steps,) = substitute(corner, steps[None].astype(float))
    knots = substitute(band, (border[:, SHARED] - border @ steps.astype(np.float32))[None].astype(float))
    return Solution(knots.reshape(-1, POSE), steps[:SHARED], band, border, corner)


@dataclass(frozen=True)
class Solution:
    """The steps of the `knots` [knot, pose] and of the `shared` unknowns, and the equations' factors."""

    knots: Floats
    shared: Floats
    _band: Floats
    _border: Floats
    _corner: Floats

    def variance(self, unknown: int) -> float:
        """Of one of the shared unknowns."""
        column = np.eye(len(self._corner), 1, -unknown, np.float32)
        eliminate(self._corner, column)
        return float(np.square(column).sum())

    def draw(self, count: int) -> Floats:
        """[knot, draw, pose] from the posterior, about its mean. They are the same on every call."""
        random = np.random.default_rng(0)
        shared = substitute(self._corner, random.standard_normal((count, len(self._corner))))
        shared[:, SHARED] = 0
        knots = random.standard_normal((count, len(self._band))) - shared.astype(np.float32) @ self._border.T
        return np.swapaxes(substitute(self._band, knots).reshape(count, -1, POSE), 0, 1)


@kernel
def _add_rows(rows: Floats, products: Floats, offsets: Ints, by_frame: Floats, corner: Floats) -> None:
    """`products` [frame] are those of the rows' entries, but for the offset, which is each vertex's own."""
    frames, size, vertices = rows.shape
    with_offset = np.zeros((size, vertices), np.float32)
    for frame in range(frames):
        for first in range(POSE):
            for second in range(GAP):
                by_frame[frame, first, second] += products[frame, first, second]
            by_frame[frame, first, -1] += products[frame, first, GAP]
            for vertex in range(vertices):
                column = np.uint32(POSE + offsets[vertex])
                by_frame[frame, first, column] += rows[frame, first, vertex] * rows[frame, OFFSET, vertex]
        for first in range(POSE, GAP):
            for second in range(GAP - POSE):
                corner[first - POSE, second] += products[frame, first, POSE + second]
            corner[first - POSE, -1] += products[frame, first, GAP]
        for first in range(POSE, size):
            for vertex in range(vertices):
                with_offset[first, vertex] += rows[frame, first, vertex] * rows[frame, OFFSET, vertex]
    for vertex, offset in enumerate(offsets):
        for first in range(POSE, GAP):
            corner[first - POSE, offset] += with_offset[first, vertex]
            corner[offset, first - POSE] += with_offset[first, vertex]
        corner[offset, offset] += with_offset[OFFSET, vertex]
        corner[offset, -1] += with_offset[GAP, vertex]


@kernel
def _to_knots(by_frame: Floats, first: Ints, weights: Floats, by_knot: Floats, skipped: int) -> Floats:
    for frame in range(len(first)):
        for knot in range(weights.shape[1]):
            weight = weights[frame, knot]
            for row in range(by_frame.shape[1]):
                source, target = by_frame[frame, row, skipped:], by_knot[first[frame] + knot, row]
                for column in range(len(source)):
                    target[column] += weight * source[column]
    return by_knot


@kernel
def _add_band(by_frame: Floats, first: Ints, weights: Floats, band: Floats) -> None:
    frames, poses, _ = by_frame.shape
    order = weights.shape[1]
    for frame in range(frames):
        for knot in range(order):
            for row in range(poses):
                unknown = (first[frame] + knot) * poses + row
                for later in range(knot, order):
                    weight = weights[frame, knot] * weights[frame, later]
                    start = (later - knot) * poses - row
                    for column in range(max(-start, 0), poses):
                        band[unknown, np.uint32(start + column)] += weight * by_frame[frame, row, column]
