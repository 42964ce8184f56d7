"""Look along each normal of the posed outline for the silhouette's edge."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Image, Ints
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE
from kinegait.prefetching import prefetch
from kinegait.silhouettes import CERTAIN

# What the search along a normal came to.
FOUND, HIDDEN, UNKNOWN, BURIED, ADRIFT = range(5)
MOST_STEPS = 12
single = np.float32
OWNERS = (OUTLINE.owners * OUTLINE.measured)[OUTLINE.edge]
# [side, piece | vertex | next vertex]
PIECE_SIDES = np.array(
    [
        (piece, *ends)
        for piece, ring in enumerate(OUTLINE.pieces)
        for ends in zip(np.roll(ring, 1), ring, strict=True)
        if ends[0] != ends[1]
    ]
)
# Room for the pieces in one vector.
LANES = 8


@dataclass(frozen=True)
class Edges:
    """For each [frame, vertex]: the `gaps` to the edge, and its `contrast`.

    Gaps are in body heights, outward positive.
    outcomes: FOUND; HIDDEN by another part of the body; UNKNOWN to the picture; BURIED in the
    silhouette, as under a coat; or ADRIFT, outside it. Gap and contrast are 0 unless FOUND.
    """

    gaps: Floats
    contrast: Floats
    outcomes: Ints


def find_edges(evidence: Image, fit: Fit, reach: float) -> Edges:
    outline = fit.pixels, fit.normals
    return Edges(*_search(evidence, fit.rows, outline, fit.scales, reach))


@kernel
def _search(
    evidence: Image, rows: Ints, outline: tuple[Complexes, Complexes], scales: Floats, reach: float
) -> tuple[Floats, Floats, Ints]:
    pixels, normals = outline
    gaps, contrast = np.zeros(normals.shape), np.zeros(normals.shape)
    outcomes = np.full(normals.shape, HIDDEN, np.int8)
    spans = np.empty((evidence.shape[1], 2, LANES), single)
    for frame in range(len(pixels)):
        crop, steps = evidence[rows[frame]], int(min(reach * scales[frame], MOST_STEPS)) + 1
        later = min(frame + 1, len(pixels) - 1)
        _fill_spans(spans, pixels[frame])
        for vertex, owners in enumerate(OWNERS):
            if owners == 0:
                continue
            x, y = int(pixels[later, vertex].real), int(pixels[later, vertex].imag)
            for row in range(y - 2, y + 4):
                prefetch(evidence, (rows[later] * len(crop) + row) * crop.shape[1] + x)
            pixel, stride = pixels[frame, vertex], normals[frame, vertex] * (reach * scales[frame] / steps)
            last = _sample(crop, pixel)
            way = 1 if last > 0 else -1
            outcome = UNKNOWN if last == 0 else BURIED if last > 0 else ADRIFT
            for step in range(1, steps + 1):
                if way > 0 and _pieces_at(spans, pixel + (step - 1) * stride) & ~owners:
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
    return gaps, contrast, outcomes


@kernel
def _fill_spans(spans: Floats, points: Complexes) -> None:
    """[row, 2, piece] the least x of each piece, and the negative of its greatest."""
    spans.reshape(-1)[:] = np.inf
    for side in range(len(PIECE_SIDES)):
        piece, start, end = (
            np.uint32(PIECE_SIDES[side, 0]),
            points[PIECE_SIDES[side, 1]],
            points[PIECE_SIDES[side, 2]],
        )
        if start.imag > end.imag:
            start, end = end, start
        slope = (end.real - start.real) / (end.imag - start.imag + 1e-9)
        for index in range(max(int(start.imag) + 1, 0), min(int(end.imag) + 1, len(spans))):
            row, x = np.uint32(index), single(start.real + slope * (index - start.imag))
            spans[row, 0, piece] = min(spans[row, 0, piece], x)
            spans[row, 1, piece] = min(spans[row, 1, piece], -x)


@kernel
def _pieces_at(spans: Floats, point: complex) -> int:
    """A bit for each piece that the point lies in."""
    row, x = np.uint32(min(max(int(point.imag + 0.5), 0), len(spans) - 1)), single(point.real)
    covering = 0
    for piece in range(LANES):
        covering |= ((spans[row, 0, piece] < x) & (spans[row, 1, piece] < -x)) << piece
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
    return _covering(fit.pixels, np.ascontiguousarray(pixels), rows)


@kernel
def _covering(outlines: Complexes, pixels: Complexes, rows: int) -> Ints:
    bits, spans = np.empty(pixels.shape, np.int64), np.empty((rows, 2, LANES), single)
    for frame in range(len(pixels)):
        _fill_spans(spans, outlines[frame])
        for point in range(pixels.shape[1]):
            bits[frame, point] = _pieces_at(spans, pixels[frame, point])
    return bits
