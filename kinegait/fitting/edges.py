"""Look along each normal of the posed outline for the silhouette's edge."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Image, Ints
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE
from kinegait.silhouettes import CERTAIN

# What the search along a normal came to.
FOUND, HIDDEN, UNKNOWN, BURIED, ADRIFT = range(5)
MOST_STEPS = 12
PIECES = len(OUTLINE.pieces)


@dataclass(frozen=True)
class Edges:
    """For each [frame, vertex]: the unit `normals` in the picture, the `gaps` to the edge, its `contrast`.

    Gaps are in body heights, outward positive.
    outcomes: FOUND; HIDDEN by another part of the body; UNKNOWN to the picture; BURIED in the
    silhouette, as under a coat; or ADRIFT, outside it. Gap and contrast are 0 unless FOUND.
    """

    normals: Complexes
    gaps: Floats
    contrast: Floats
    outcomes: Ints


def find_edges(evidence: Image, fit: Fit, reach: float) -> Edges:
    edge = OUTLINE.edge
    tables = (OUTLINE.neighbours, OUTLINE.pieces, (OUTLINE.owners * OUTLINE.measured)[edge])
    normals, gaps, contrast, outcomes = _search(
        evidence, fit.rows, fit.pixels, reach * fit.scales, fit.course.camera.facing, *tables
    )
    return Edges(normals, gaps * reach, contrast / CERTAIN, outcomes)


@kernel
def _search(
    evidence: Image,
    rows: Ints,
    pixels: Complexes,
    reaches: Floats,
    facing: int,
    neighbours: Ints,
    pieces: Ints,
    owners: Ints,
) -> tuple[Complexes, Floats, Floats, Ints]:
    shape = len(pixels), len(owners)
    normals, gaps, contrast = np.zeros(shape, np.complex128), np.zeros(shape), np.zeros(shape)
    outcomes = np.full(shape, HIDDEN, np.int8)
    spans = np.empty((evidence.shape[1], len(pieces), 2), np.float32)
    for frame in range(len(pixels)):
        crop, points = evidence[rows[frame]], pixels[frame]
        steps = int(min(reaches[frame], MOST_STEPS)) + 1
        _fill_spans(spans, points, pieces)
        for vertex in range(len(owners)):
            if owners[vertex] == 0:
                continue
            pixel = points[vertex]
            normal = -1j * facing * (points[neighbours[vertex, 1]] - points[neighbours[vertex, 0]])
            normal *= 1 / np.sqrt(normal.real**2 + normal.imag**2 + 1e-12)
            normals[frame, vertex] = normal
            stride = normal * (reaches[frame] / steps)

            last = _sample(crop, pixel)
            way = 1 if last > 0 else -1
            outcome = UNKNOWN if last == 0 else BURIED if last > 0 else ADRIFT
            for step in range(1, steps + 1):
                if way > 0 and _pieces_at(spans, pixel + (step - 1) * stride) & ~owners[vertex]:
                    outcome = HIDDEN
                    break
                now = _sample(crop, pixel + way * step * stride)
                if now == 0 and last == 0:
                    outcome = UNKNOWN
                    break
                if way * now < 0:
                    crossing = way * (step - 1 + last / (last - now))
                    inside = _sample(crop, pixel + (crossing - 1.5) * stride)
                    outside = _sample(crop, pixel + (crossing + 1.5) * stride)
                    gaps[frame, vertex] = crossing / steps
                    contrast[frame, vertex] = max(min(inside, -outside), 0.0)
                    outcome = FOUND if inside != 0 and outside != 0 else UNKNOWN
                    break
                last = now
            outcomes[frame, vertex] = outcome
    return normals, gaps, contrast, outcomes


@kernel
def _fill_spans(spans: Floats, points: Complexes, pieces: Ints) -> None:
    """The least and the greatest x of each piece in each row."""
    ends = spans.reshape(-1)
    for pair in range(len(ends) // 2):
        ends[2 * pair], ends[2 * pair + 1] = np.inf, -np.inf
    for piece in range(len(pieces)):
        for slot in range(pieces.shape[1]):
            start, end = points[pieces[piece, slot - 1]], points[pieces[piece, slot]]
            if start == end:
                continue
            if start.imag > end.imag:
                start, end = end, start
            slope = (end.real - start.real) / (end.imag - start.imag + 1e-9)
            for index in range(max(int(start.imag) + 1, 0), min(int(end.imag) + 1, len(spans))):
                row = np.uint32(index)
                x = np.float32(start.real + slope * (index - start.imag))
                spans[row, piece, 0] = min(spans[row, piece, 0], x)
                spans[row, piece, 1] = max(spans[row, piece, 1], x)


@kernel
def _pieces_at(spans: Floats, point: complex) -> int:
    """A bit for each piece that the point lies in."""
    row = min(max(int(point.imag + 0.5), 0), len(spans) - 1)
    covering = 0
    for piece in range(PIECES):
        covering |= ((spans[row, piece, 0] < point.real) & (point.real < spans[row, piece, 1])) << piece
    return covering


@kernel
def _sample(crop: Image, pixel: complex) -> float:
    x, y = pixel.real, pixel.imag
    # Without a branch, so that numba need not count references to the crop.
    within = (x >= 0) & (x < crop.shape[1] - 1) & (y >= 0) & (y < crop.shape[0] - 1)
    column, row = np.uint32(int(x) * within), np.uint32(int(y) * within)
    right, down = x - column, y - row
    above = (1 - right) * crop[row, column] + right * crop[row, column + 1]
    below = (1 - right) * crop[row + 1, column] + right * crop[row + 1, column + 1]
    return within * ((1 - down) * above + down * below)


def covering_pieces(fit: Fit, pixels: Complexes, rows: int) -> Ints:
    """[frame, point] a bit for each piece that covers the pixel, in crops of so many rows."""
    return _covering(fit.pixels, OUTLINE.pieces, pixels, rows)


@kernel
def _covering(outlines: Complexes, pieces: Ints, pixels: Complexes, rows: int) -> Ints:
    bits, spans = np.empty(pixels.shape, np.int64), np.empty((rows, len(pieces), 2), np.float32)
    for frame in range(len(pixels)):
        _fill_spans(spans, outlines[frame], pieces)
        for point in range(pixels.shape[1]):
            bits[frame, point] = _pieces_at(spans, pixels[frame, point])
    return bits
