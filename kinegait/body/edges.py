"""Look along each normal of the posed outline for the silhouette's edge."""

from dataclasses import dataclass

import numpy as np

from kinegait.body.outline import OUTLINE, Complexes
from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes import CERTAIN

# What the search along a normal came to.
FOUND, HIDDEN, UNKNOWN, BURIED, ADRIFT = range(5)
# The pieces' extents are kept for rows this far apart, in body heights, from this far under the floor.
ROW_HEIGHT, LOWEST, ROW_COUNT = 0.004, -0.15, 330


@dataclass(frozen=True)
class Edges:
    """For each [frame, vertex]: the unit `normals`, the `gaps` to the edge along them, its `contrast`.

    outcomes: FOUND; HIDDEN by another part of the body; UNKNOWN to the picture; BURIED in the
    silhouette, as under a coat; or ADRIFT, outside it. Gap and contrast are 0 unless FOUND.
    """

    normals: Complexes
    gaps: Floats
    contrast: Floats
    outcomes: Ints


def find_edges(evidence: Image, to_crops: Floats, seen: Complexes, reach: float) -> Edges:
    tables = (OUTLINE.neighbours, OUTLINE.pieces, OUTLINE.owners * OUTLINE.measured)
    return Edges(*_search(evidence, to_crops, seen, reach, *tables))


@kernel
def _search(
    evidence: Image,
    to_crops: Floats,
    seen: Complexes,
    reach: float,
    neighbours: Ints,
    pieces: Ints,
    owners: Ints,
) -> tuple[Complexes, Floats, Floats, Ints]:
    normals = np.zeros(seen.shape, np.complex128)
    gaps, contrast = np.zeros(seen.shape), np.zeros(seen.shape)
    outcomes = np.full(seen.shape, HIDDEN, np.int8)
    spans = np.empty((ROW_COUNT, len(pieces), 2), np.float32)
    for frame in range(len(seen)):
        crop, points, warp = evidence[frame], seen[frame], to_crops[frame]
        _fill_spans(spans, points, pieces)
        for vertex in range(len(points)):
            if owners[vertex] == 0:
                continue
            point = points[vertex]
            normal = 1j * (points[neighbours[vertex, 1]] - points[neighbours[vertex, 0]])
            normal *= 1 / np.sqrt(normal.real**2 + normal.imag**2 + 1e-12)
            normals[frame, vertex] = normal
            pixel = _project(warp, point)
            stride = _project(warp, point + reach * normal) - pixel
            steps = int(min(np.sqrt(stride.real**2 + stride.imag**2), 12.0)) + 1
            stride *= 1 / steps

            last = _sample(crop, pixel)
            way = 1 if last > 0 else -1
            outcome = UNKNOWN if last == 0 else BURIED if last > 0 else ADRIFT
            for step in range(1, steps + 1):
                if way > 0 and _covered(spans, point + (step - 1) * reach / steps * normal, owners[vertex]):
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
                    gaps[frame, vertex] = crossing * reach / steps
                    contrast[frame, vertex] = max(min(inside, -outside), 0.0) / CERTAIN
                    outcome = FOUND if inside != 0 and outside != 0 else UNKNOWN
                    break
                last = now
            outcomes[frame, vertex] = outcome
    return normals, gaps, contrast, outcomes


@kernel
def _fill_spans(spans: Floats, points: Complexes, pieces: Ints) -> None:
    """The least and the greatest x of each piece in each row."""
    for row in range(ROW_COUNT):
        for piece in range(len(pieces)):
            spans[row, piece, 0], spans[row, piece, 1] = np.inf, -np.inf
    for piece in range(len(pieces)):
        for slot in range(pieces.shape[1]):
            start, end = points[pieces[piece, slot - 1]], points[pieces[piece, slot]]
            if start.imag > end.imag:
                start, end = end, start
            low, high = (start.imag - LOWEST) / ROW_HEIGHT, (end.imag - LOWEST) / ROW_HEIGHT
            slope = (end.real - start.real) / (high - low + 1e-9)
            for row in range(max(int(low) + 1, 0), min(int(high) + 1, ROW_COUNT)):
                x = np.float32(start.real + slope * (row - low))
                spans[row, piece, 0] = min(spans[row, piece, 0], x)
                spans[row, piece, 1] = max(spans[row, piece, 1], x)


@kernel
def _covered(spans: Floats, point: complex, owners: int) -> bool:
    """Whether the point lies in a piece other than its owners."""
    row = min(max(int((point.imag - LOWEST) / ROW_HEIGHT + 0.5), 0), ROW_COUNT - 1)
    covering = 0
    for piece in range(spans.shape[1]):
        covering |= ((spans[row, piece, 0] < point.real) & (point.real < spans[row, piece, 1])) << piece
    return covering & ~owners != 0


@kernel
def _project(warp: Floats, point: complex) -> complex:
    x, y = point.real, point.imag
    scale = 1 / (warp[2, 0] * x + warp[2, 1] * y + warp[2, 2])
    return (
        complex(warp[0, 0] * x + warp[0, 1] * y + warp[0, 2], warp[1, 0] * x + warp[1, 1] * y + warp[1, 2])
        * scale
    )


@kernel
def _sample(crop: Image, pixel: complex) -> float:
    x, y = pixel.real, pixel.imag
    if not (0 <= x < crop.shape[1] - 1 and 0 <= y < crop.shape[0] - 1):
        return 0.0
    column, row = int(x), int(y)
    right, down = x - column, y - row
    above = (1 - right) * crop[row, column] + right * crop[row, column + 1]
    below = (1 - right) * crop[row + 1, column] + right * crop[row + 1, column + 1]
    return (1 - down) * above + down * below
