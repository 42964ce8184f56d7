"""The Gauss-Newton equations of a whole walk, and their solution.

The knots' part is banded. Beside it stands a narrow border: the unknowns that all frames share (the camera
and the shape), and any that a term has to itself. So the time grows with the frames, and no faster.
"""

from dataclasses import dataclass

import numpy as np
from scipy.linalg import cho_factor, cho_solve, solve_triangular

from kinegait.calibration.camera import Parameter
from kinegait.compiled import kernel
from kinegait.conventions import Floats, Ints
from kinegait.fitting.slopes import ROW_SIZE
from kinegait.fitting.spline import ORDER, Spline
from kinegait.model import OUTLINE, Pose

POSE = len(Pose)
# The shared unknowns.
CAMERA, SHAPE = slice(len(Parameter)), slice(len(Parameter), len(Parameter) + len(OUTLINE.names))
SHARED = SHAPE.stop
# The entries of a row that many vertices share, and room for them in whole vectors.
DENSE = ROW_SIZE - 1
PADDED = 4 * (DENSE // 4 + 1)


class Equations:
    """J'WJ step = J'W gaps. Each term adds its part.

    by_frame: [frame, pose, pose | shared | right-hand side].
    band: [knot, pose, from the diagonal on], and pull: [knot, pose], for terms on the knots themselves.
    corner: [shared, shared | right-hand side].
    """

    def __init__(self, spline: Spline) -> None:
        self.spline = spline
        self.by_frame = np.zeros((len(spline.first), POSE, POSE + SHARED + 1))
        self.band, self.pull = np.zeros((spline.knots, POSE, ORDER * POSE)), np.zeros((spline.knots, POSE))
        self.corner = np.zeros((SHARED, SHARED + 1))
        self._own: list[tuple[Floats, Floats, Floats]] = []

    def add_rows(self, rows: Floats, gaps: Floats, weights: Floats, vertices: Ints) -> None:
        """That each [frame, vertex] should move by its gap, along rows from `slopes`."""
        _add_rows(rows, gaps, weights, SHAPE.start + OUTLINE.offset[vertices], self.by_frame, self.corner)

    def add_prior(self, part: slice, precision: Floats, pull: Floats) -> None:
        """On a part of the shared unknowns."""
        self.corner[part, part] += precision
        self.corner[part, -1] += pull

    def hold(self, unknown: int, gap: float, sd: float) -> None:
        """That one of the shared unknowns should move by `gap`."""
        self.corner[unknown, [unknown, -1]] += np.array([1, gap]) / sd**2

    def add_unknowns(self, with_knots: Floats, precision: Floats, pull: Floats) -> None:
        """Linear unknowns of a term's own, with their products [knot, pose, unknown] with the knots."""
        self._own.append((with_knots, precision, pull))

    def to_knots(self, by_frame: Floats) -> Floats:
        """[frame, pose, column] to [knot, pose, column]."""
        spline = self.spline
        return _to_knots(
            by_frame, spline.first, spline.weights, np.zeros((spline.knots, *by_frame.shape[1:])), 0
        )

    def solve(self) -> "Solution":
        spline, size = self.spline, SHARED + sum(len(pull) for *_, pull in self._own)
        # The right-hand side stands right after the shared unknowns, and the terms' own follow.
        border, corner = np.zeros((spline.knots, POSE, size + 1)), np.zeros((size + 1, size + 1))
        _to_knots(self.by_frame, spline.first, spline.weights, border, POSE)
        border[..., SHARED] += self.pull
        corner[:SHARED, : SHARED + 1] = self.corner
        first = SHARED + 1
        for with_knots, precision, pull in self._own:
            own = slice(first, first := first + len(pull))
            border[..., own], corner[own, own], corner[own, SHARED] = with_knots, precision, pull
        return self._solved(self.band.reshape(-1, ORDER * POSE), border.reshape(-1, size + 1), corner)

    def _solved(self, band: Floats, border: Floats, corner: Floats) -> "Solution":
        spline = self.spline
        _add_band(self.by_frame, spline.first, spline.weights, band)

        _factorise(band, border)
        reduced = np.delete(corner - border.T @ border, SHARED, axis=0)
        factor, _ = cho_factor(np.delete(reduced, SHARED, axis=1), check_finite=False)
        steps = cho_solve((factor, False), reduced[:, SHARED], check_finite=False)
        knots = -border @ np.insert(steps, SHARED, -1)
        _substitute(band, knots[:, None])
        return Solution(knots.reshape(-1, POSE), steps[:SHARED], band, border, factor)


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
        return float(cho_solve((self._corner, False), np.eye(len(self._corner))[unknown])[unknown])

    def draw(self, count: int) -> Floats:
        """[knot, draw, pose] from the posterior, about its mean. They are the same on every call."""
        random = np.random.default_rng(0)
        shared = solve_triangular(self._corner, random.standard_normal((len(self._corner), count)))
        knots = random.standard_normal((len(self._band), count))
        knots -= self._border @ np.insert(shared, SHARED, 0, axis=0)
        _substitute(self._band, knots)
        return np.swapaxes(knots.reshape(-1, POSE, count), 1, 2)


@kernel
def _add_rows(
    rows: Floats, gaps: Floats, weights: Floats, offsets: Ints, by_frame: Floats, corner: Floats
) -> None:
    frames, vertices, size = rows.shape
    block, own, padded = np.zeros((DENSE, PADDED)), np.zeros((vertices, size + 1)), np.zeros(PADDED)
    for frame in range(frames):
        block[:POSE] = 0
        for vertex in range(vertices):
            weight, gap = weights[frame, vertex], gaps[frame, vertex]
            if weight == 0:
                continue
            row = rows[frame, vertex]
            # A copy of a size that the compiler knows, with the gap in the offset's place.
            for first in range(DENSE):
                padded[first] = row[first]
            padded[DENSE] = gap
            for first in range(DENSE):
                weighted = weight * padded[first]
                if weighted != 0:
                    for second in range(PADDED):
                        block[first, second] += weighted * padded[second]
            # Only this vertex has its offset, so that column is kept apart.
            weighted = weight * row[DENSE]
            for first in range(POSE):
                by_frame[frame, first, POSE + offsets[vertex]] += weighted * row[first]
            for first in range(size):
                own[vertex, first] += weighted * row[first]
            own[vertex, size] += weighted * gap
        for first in range(POSE):
            for second in range(DENSE):
                by_frame[frame, first, second] += block[first, second]
            by_frame[frame, first, -1] += block[first, DENSE]
    for first in range(POSE, DENSE):
        for second in range(POSE, DENSE):
            corner[first - POSE, second - POSE] += block[first, second]
        corner[first - POSE, -1] += block[first, DENSE]
        for vertex in range(vertices):
            corner[first - POSE, offsets[vertex]] += own[vertex, first]
            corner[offsets[vertex], first - POSE] += own[vertex, first]
    for vertex in range(vertices):
        corner[offsets[vertex], offsets[vertex]] += own[vertex, DENSE]
        corner[offsets[vertex], -1] += own[vertex, size]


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


@kernel
def _factorise(band: Floats, border: Floats) -> None:
    """In place: the band becomes its Cholesky factor U, and the border inverse(U') border.

    LAPACK does the border a column at a time, which is several times slower.
    """
    size, width = band.shape
    pivot_row, beside = np.empty(width), np.empty(border.shape[1])
    for row in range(size):
        scale = 1 / np.sqrt(band[row, 0])
        for column in range(width):
            pivot_row[column] = band[row, column] = band[row, column] * scale
        for below in range(1, min(width, size - row)):
            factor, source, target = pivot_row[below], pivot_row[below:], band[row + below]
            for column in range(len(source)):
                target[column] -= factor * source[column]
        for column in range(len(beside)):
            beside[column] = border[row, column]
        above = max(row - width + 1, 0)
        # Four rows at a time, to load and store the sum less often.
        while above + 4 <= row:
            a, b = band[above, row - above], band[above + 1, row - above - 1]
            c, d = band[above + 2, row - above - 2], band[above + 3, row - above - 3]
            for column in range(len(beside)):
                beside[column] -= (
                    a * border[above, column]
                    + b * border[above + 1, column]
                    + c * border[above + 2, column]
                    + d * border[above + 3, column]
                )
            above += 4
        for rest in range(above, row):
            for column in range(len(beside)):
                beside[column] -= band[rest, row - rest] * border[rest, column]
        for column in range(len(beside)):
            border[row, column] = beside[column] * scale


@kernel
def _substitute(factor: Floats, columns: Floats) -> None:
    """In place, inverse(U) columns."""
    size, width = factor.shape
    for row in range(size - 1, -1, -1):
        for below in range(1, min(width, size - row)):
            for column in range(columns.shape[1]):
                columns[row, column] -= factor[row, below] * columns[row + below, column]
        for column in range(columns.shape[1]):
            columns[row, column] /= factor[row, 0]
