"""The picture's colours at points of the body."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Image


def colours_at(crops: Image, pixels: Complexes) -> Floats:
    """[frame, ..., BGR] of crops [frame, row, column, BGR] at pixels [frame, ...]. NaN beyond the crop."""
    return _interpolate(crops, np.ascontiguousarray(pixels).reshape(len(pixels), -1)).reshape(
        *pixels.shape, 3
    )


@kernel
def _interpolate(crops: Image, pixels: Complexes) -> Floats:
    colours = np.full((*pixels.shape, 3), np.nan, np.float32)
    _, rows, columns, _ = crops.shape
    for frame in range(len(pixels)):
        for point in range(pixels.shape[1]):
            x, y = pixels[frame, point].real, pixels[frame, point].imag
            if 0 <= x < columns - 1 and 0 <= y < rows - 1:
                column, row = np.uint32(x), np.uint32(y)
                right, down = x - column, y - row
                for channel in range(3):
                    above = (1 - right) * crops[frame, row, column, channel] + right * crops[
                        frame, row, column + 1, channel
                    ]
                    below = (1 - right) * crops[frame, row + 1, column, channel] + right * crops[
                        frame, row + 1, column + 1, channel
                    ]
                    colours[frame, point, channel] = (1 - down) * above + down * below
    return colours
