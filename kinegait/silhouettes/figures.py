"""Upright figures in a map of what differs from the background.

A person is where the columns are fullest. Unlike a connected blob, that survives a silhouette
in pieces, and a shadow that joins it at the feet.
"""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Floats, Image

X, TOP, BOTTOM, SPREAD, MASS, FILL = range(6)
MAX_FIGURES = 8
MIN_HEIGHT_PX = 7
# The rest is in body heights.
TRUNK_REACH = 0.13  # from the body's axis to beyond the chest and the back
STRIDE_REACH = 0.33  # and to beyond the feet
MAX_GAP = 0.3  # of a garment that matches the background
MOST_OF_A_BODY = 0.6
MIN_AREA = 0.03  # a walker covers about 0.15, and a sliver along an edge of the scenery far less
LEG_ZONE = 0.25  # above the floor: shanks and feet, but no hands
SPECK_REACH = 3  # in the speck's own heights
# A figure that the top of the picture cuts may be legs alone, which reach this much farther for their height.
CUT_OFF_REACH = 1.7


@kernel
def find_figures(foreground: Image) -> Floats:
    """[frame, figure, X | TOP | BOTTOM | SPREAD | MASS | FILL] in pixels, fullest first, then zeros.

    `foreground` is [frame, row, column], 0 to 255. SPREAD is the width that the lower legs span,
    and FILL the share of its box that the figure covers.
    """
    frames, rows, columns = foreground.shape
    figures = np.zeros((frames, MAX_FIGURES, 6))
    fullness = np.zeros(columns, np.int32)
    for frame in range(frames):
        picture = foreground[frame]
        fullness[:] = 0
        for row in range(rows):
            for column in range(columns):
                fullness[column] += picture[row, column]
        found = 0
        for _ in range(2 * MAX_FIGURES):
            peak, most = 0, 0
            for column in range(1, columns - 1):
                amount = fullness[column - 1] + fullness[column] + fullness[column + 1]
                if amount > most:
                    peak, most = column, amount
            height = most / (3 * 255)
            if height < MIN_HEIGHT_PX / 2 or found == MAX_FIGURES:
                break
            x, top, bottom, mass = float(peak), 0, 0, 0.0
            for reach in (TRUNK_REACH, TRUNK_REACH, STRIDE_REACH):
                top, bottom, mass = _extent(picture, x, reach * height, height)
                height = max(bottom - top, 1)
                x = _moments(picture, x, 1.5 * TRUNK_REACH * height, top, (top + bottom + 1) // 2)[0]
            stride = STRIDE_REACH * height * (CUT_OFF_REACH if top == 0 else 1.0)
            first, last = _span(x, stride, columns)
            # What is left of a figure already found, such as its leading foot, is not another.
            is_new = fullness[min(int(x + 0.5), columns - 1)] >= 0
            if is_new and height >= MIN_HEIGHT_PX and mass > MIN_AREA * height**2:
                legs = int(bottom - LEG_ZONE * height)
                deviation = _moments(picture, x, stride, legs, bottom)[1]
                figure = figures[frame, found]
                figure[X], figure[TOP], figure[BOTTOM] = x, top - 0.5, bottom - 0.5
                figure[SPREAD], figure[MASS] = 2 * deviation, mass
                figure[FILL] = mass / (height * (last - first))
                found += 1
            for column in range(min(first, peak - 1), max(last, peak + 2)):
                fullness[column] = -1
    return figures


@kernel
def _span(x: float, reach: float, columns: int) -> tuple[int, int]:
    return max(int(x - reach), 0), min(int(x + reach) + 2, columns)


@kernel
def _extent(picture: Image, x: float, reach: float, height: float) -> tuple[int, int, float]:
    """The first row, the row after the last, and the area of the heaviest run of rows near `x`."""
    first, last = _span(x, reach, picture.shape[1])
    least = 255 * max(0.6, 0.025 * height)
    best_top, best_bottom, best_mass = 0, 0, 0
    top, bottom, mass = 0, 0, 0
    for row in range(picture.shape[0]):
        amount = 0
        for value in picture[row, first:last]:
            amount += value
        if amount < least:
            continue
        if mass == 0 or row - bottom > _widest_gap(bottom - top, height):
            top, mass = row, 0
        bottom, mass = row + 1, mass + amount
        if mass > best_mass:
            best_top, best_bottom, best_mass = top, bottom, mass
    return best_top, best_bottom, best_mass / 255


@kernel
def _widest_gap(run: int, height: float) -> float:
    """How many empty rows may follow a run of this many full ones, within one figure."""
    if run >= MOST_OF_A_BODY * height:
        return MAX_GAP * height  # what lies farther down is its reflection
    # A head may be two garments above its feet, but a speck belongs only to what is close.
    return min(2 * MAX_GAP * height, SPECK_REACH * run)


@kernel
def _moments(picture: Image, x: float, reach: float, top: int, bottom: int) -> tuple[float, float]:
    """Mean and standard deviation of the columns of what lies near `x` in these rows."""
    first, last = _span(x, reach, picture.shape[1])
    total, moment, square = 1e-9, 0.0, 0.0
    for row in range(max(top, 0), bottom):
        for column in range(first, last):
            weight = picture[row, column]
            total += weight
            moment += weight * (column - x)
            square += weight * (column - x) ** 2
    return x + moment / total, np.sqrt(max(square / total - (moment / total) ** 2, 0.0))
