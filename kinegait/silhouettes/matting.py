"""The outline to a fraction of a pixel.

A pixel on the outline is a mix of walker and scenery. Any classifier gives it to whichever side
is more varied, which thickens the limbs; unmixing it says how much of it is covered.
"""

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Image

# In pixels: how far from the outline colours are taken to be pure, beyond the half cell it may be out by.
PURE_DEPTH = 1.5
# Video keeps lightness at every pixel, but smears hue over several.
HUE_WEIGHT = 0.25
# In grey levels: the contrast at which unmixing is trusted as much as the classifier.
EVEN_CONTRAST = 15.0


def unmix(crop: Image, scenery: Image, mask: Image, coverage: Image) -> None:
    """Redo `coverage` (0 to 255) along the outline of `mask`, whose cells are one or two pixels wide."""
    _unmix(crop, scenery, mask, cv2.GaussianBlur(mask, (3, 3), 0), crop.shape[0] // mask.shape[0], coverage)


@kernel
def _unmix(crop: Image, scenery: Image, mask: Image, blurred: Image, cell: int, coverage: Image) -> None:
    rows, columns = coverage.shape
    depth, middle = PURE_DEPTH + cell / 2, (cell - 1) / 2
    for cell_row in range(1, mask.shape[0] - 1):
        for cell_column in range(1, mask.shape[1] - 1):
            share = blurred[cell_row, cell_column]
            if share < 24 or share > 231:
                continue
            inward_x = float(blurred[cell_row, cell_column + 1]) - float(blurred[cell_row, cell_column - 1])
            inward_y = float(blurred[cell_row + 1, cell_column]) - float(blurred[cell_row - 1, cell_column])
            length = np.sqrt(inward_x**2 + inward_y**2)
            if length < 20:
                continue
            inward_x, inward_y = inward_x / length, inward_y / length
            inside = 2 * cell * (share / 255 - 0.5)
            y, x = cell_row * cell + middle + 0.5, cell_column * cell + middle + 0.5
            in_row = min(max(int(y + (depth - inside) * inward_y), 0), rows - 1)
            in_column = min(max(int(x + (depth - inside) * inward_x), 0), columns - 1)
            out_row = min(max(int(y - (depth + inside) * inward_y), 0), rows - 1)
            out_column = min(max(int(x - (depth + inside) * inward_x), 0), columns - 1)
            if not mask[in_row >> (cell - 1), in_column >> (cell - 1)]:
                continue
            # The scenery behind the outline lies in the same shadow as that just outside it.
            shade = 1.0
            if not mask[out_row >> (cell - 1), out_column >> (cell - 1)]:
                lit = _light(*_colour(scenery, out_row, out_column))
                shade = (_light(*_colour(crop, out_row, out_column)) + 4) / (lit + 4)
            pure = _colour(crop, in_row, in_column)
            for row in range(cell_row * cell, (cell_row + 1) * cell):
                for column in range(cell_column * cell, (cell_column + 1) * cell):
                    behind = _colour(scenery, row, column)
                    seen, full = _less(_colour(crop, row, column), behind, shade), _less(pure, behind, shade)
                    along, squared = _dot(seen, full), _dot(full, full)
                    covered = min(max(along, 0.0), squared)
                    # The coverage and the classifier's word, weighted by contrast.
                    coverage[row, column] = (255 * covered + EVEN_CONTRAST**2 * coverage[row, column]) / (
                        squared + EVEN_CONTRAST**2
                    )


Colour = tuple[float, float, float]


@kernel
def _colour(picture: Image, row: int, column: int) -> Colour:
    y, x = np.uint32(row), np.uint32(column)
    return float(picture[y, x, 0]), float(picture[y, x, 1]), float(picture[y, x, 2])


@kernel
def _less(colour: Colour, other: Colour, factor: float) -> Colour:
    return colour[0] - factor * other[0], colour[1] - factor * other[1], colour[2] - factor * other[2]


@kernel
def _light(blue: float, green: float, red: float) -> float:
    return 0.114 * blue + 0.587 * green + 0.299 * red


@kernel
def _dot(first: Colour, second: Colour) -> float:
    in_colour = _light(first[0] * second[0], first[1] * second[1], first[2] * second[2])
    return HUE_WEIGHT * in_colour + (1 - HUE_WEIGHT) * _light(*first) * _light(*second)
