"""The outline to a fraction of a pixel.

A pixel on the outline is a mix of walker and scenery. Any classifier gives it to whichever side
is more varied, which thickens the limbs; unmixing it says how much of it is covered.
"""

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Image, Ints
from kinegait.prefetching import prefetch
from kinegait.silhouettes.model import CERTAIN

single = np.float32
# In pixels: how far from the outline colours are taken to be pure, beyond the half cell it may be out by.
PURE_DEPTH = 1.5
# Video keeps lightness at every pixel, but smears hue over several.
HUE_WEIGHT = single(0.25)
# In grey levels: the contrast at which unmixing is trusted as much as the classifier.
EVEN_CONTRAST = single(15)
# Cells of the outline are fetched this many ahead, which is some rows.
PREFETCHED = 48


@kernel
def enlarge(odds: Image, told: Image, gain: float, evidence: Image) -> None:
    """Fill `evidence` with the cells' odds times `gain`, interpolated, or 0 where they are not `told`."""
    rows, columns = odds.shape
    factor, scaled = np.int32(16 * gain), np.empty((rows, columns), np.int16)
    for row in range(rows):
        cells, flags, line = odds[row], told[row], scaled[row]
        for at in range(columns):
            value = np.int32(np.int32(cells[at]) - 128) * factor >> 4
            line[at] = min(max(value, -CERTAIN), CERTAIN) * (flags[at] & 1)
    if rows == len(evidence):
        evidence[:] = scaled
        return
    # Each pixel takes three parts of its own cell and one of the next, first downward and then across.
    mixed = np.empty(columns + 2, np.int16)
    middle, right = mixed[1:], mixed[2:]
    for row in range(2 * rows):
        own, next_ = scaled[row // 2], scaled[min(max(row // 2 + 2 * (row % 2) - 1, 0), rows - 1)]
        for at in range(columns):
            middle[at] = 3 * own[at] + next_[at]
        mixed[0], mixed[-1] = mixed[1], mixed[-2]
        result = evidence[row]
        for at in range(columns):
            result[2 * at] = np.int16(3 * middle[at] + mixed[at] + 8) >> 4
            result[2 * at + 1] = np.int16(3 * middle[at] + right[at] + 8) >> 4


def unmix(
    crop: Image, scenery: Image, known: Image, mask: Image, told: Image, first: int, evidence: Image
) -> None:
    """Redo the `evidence` along the outline of `mask`, wherever that is `told`, below the `first` row.

    `known` says where there is `scenery`. These three are in cells of one or two pixels.
    """
    _unmix(crop, scenery, known, mask, cv2.GaussianBlur(mask, (3, 3), 0), told, first, evidence)


@kernel
def _on_outline(blurred: Image, told: Image, first: int) -> Ints:
    """[cell, row | column] without a branch, which would be guessed wrong at each of them."""
    cells, count = np.empty((blurred.size, 2), np.int32), np.uint64(0)
    for row in range(first + 1, len(blurred) - 1):
        shares, flags = blurred[row], told[row]
        for column in range(1, len(shares) - 1):
            cells[count, 0], cells[count, 1] = row, column
            count += np.uint64(
                (np.uint8(shares[np.uint32(column)] - 24) <= 207) & (flags[np.uint32(column)] != 0)
            )
    return cells[:count]


@kernel
def _unmix(
    crop: Image,
    scenery: Image,
    known: Image,
    mask: Image,
    blurred: Image,
    told: Image,
    first: int,
    evidence: Image,
) -> None:
    rows, columns = evidence.shape
    cell = rows // mask.shape[0]
    depth, halve = PURE_DEPTH + cell / 2, cell - 1
    cells = _on_outline(blurred, told, first)
    for number in range(len(cells)):
        cell_row, cell_column = cells[number, 0], cells[number, 1]
        ahead = min(number + PREFETCHED, len(cells) - 1)
        for row in range(cells[ahead, 0] * cell, (cells[ahead, 0] + 1) * cell):
            prefetch(crop, row * crop.strides[0] + 3 * cell * cells[ahead, 1])
            prefetch(scenery, row * scenery.strides[0] + 3 * cell * cells[ahead, 1])
        share = blurred[cell_row, cell_column]
        inward_x = float(blurred[cell_row, cell_column + 1]) - float(blurred[cell_row, cell_column - 1])
        inward_y = float(blurred[cell_row + 1, cell_column]) - float(blurred[cell_row - 1, cell_column])
        length = np.sqrt(inward_x**2 + inward_y**2)
        if length < 20:
            continue
        inward_x, inward_y = inward_x / length, inward_y / length
        inside = 2 * cell * (share / 255 - 0.5)
        y, x = (cell_row + 0.5) * cell, (cell_column + 0.5) * cell
        in_row = min(max(int(y + (depth - inside) * inward_y), 0), rows - 1)
        in_column = min(max(int(x + (depth - inside) * inward_x), 0), columns - 1)
        out_row = min(max(int(y - (depth + inside) * inward_y), 0), rows - 1)
        out_column = min(max(int(x - (depth + inside) * inward_x), 0), columns - 1)
        within, without = (in_row >> halve, in_column >> halve), (out_row >> halve, out_column >> halve)
        is_known = known[cell_row, cell_column] and known[without]
        if not (mask[within] and told[within] and told[without]) or (mask[without] and not is_known):
            continue
        # The scenery behind the outline lies in the same shadow as that just outside it.
        pure, beside, shade = (
            _colour(crop, in_row, in_column),
            _colour(crop, out_row, out_column),
            single(1),
        )
        if is_known and not mask[without]:
            lit = _light(*_colour(scenery, out_row, out_column))
            shade = (_light(*beside) + single(4)) / (lit + single(4))
        for row in range(cell_row * cell, (cell_row + 1) * cell):
            for column in range(cell_column * cell, (cell_column + 1) * cell):
                behind = _colour(scenery, row, column) if is_known else beside
                seen, full = _less(_colour(crop, row, column), behind, shade), _less(pure, behind, shade)
                along, squared = _dot(seen, full), _dot(full, full)
                covered = single(CERTAIN) * (single(2) * min(max(along, single(0)), squared) - squared)
                # The coverage and the classifier's word, weighted by contrast.
                at, even = (np.uint32(row), np.uint32(column)), EVEN_CONTRAST * EVEN_CONTRAST
                evidence[at] = (covered + even * single(evidence[at])) / (squared + even)


Colour = tuple[single, single, single]


@kernel
def _colour(picture: Image, row: int, column: int) -> Colour:
    y, x = np.uint32(row), np.uint32(column)
    return single(picture[y, x, 0]), single(picture[y, x, 1]), single(picture[y, x, 2])


@kernel
def _less(colour: Colour, other: Colour, factor: single) -> Colour:
    return colour[0] - factor * other[0], colour[1] - factor * other[1], colour[2] - factor * other[2]


@kernel
def _light(blue: single, green: single, red: single) -> single:
    return single(0.114) * blue + single(0.587) * green + single(0.299) * red


@kernel
def _dot(first: Colour, second: Colour) -> single:
    in_colour = _light(first[0] * second[0], first[1] * second[1], first[2] * second[2])
    return HUE_WEIGHT * in_colour + (single(1) - HUE_WEIGHT) * _light(*first) * _light(*second)
