"""The picture's colours at points of the body."""

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Image, Ints
from kinegait.prefetching import prefetch


def colours_at(crops: Image, frames: Ints, pixels: Complexes) -> Floats:
    """[frame, ..., BGR] of these `frames` of the crops, at pixels [frame, ...]. NaN beyond the crop."""
    return _interpolate(crops, frames, np.ascontiguousarray(pixels).reshape(len(pixels), -1)).reshape(
        *pixels.shape, 3
    )


@kernel
def _interpolate(crops: Image, frames: Ints, pixels: Complexes) -> Floats:
    colours = np.full((*pixels.shape, 3), np.nan, np.float32)
    _, rows, columns, _ = crops.shape
    flat = crops.reshape(-1)
    for frame in range(len(pixels)):
        later = min(frame + 1, len(pixels) - 1)
        for point in range(pixels.shape[1]):
            for row in range(int(pixels[later, point].imag), int(pixels[later, point].imag) + 2):
                prefetch(crops, 3 * ((frames[later] * rows + row) * columns + int(pixels[later, point].real)))
            x, y = pixels[frame, point].real, pixels[frame, point].imag
            if 0 <= x < columns - 1 and 0 <= y < rows - 1:
                right, down = np.float32(x - int(x)), np.float32(y - int(y))
                corner = 3 * ((frames[frame] * rows + int(y)) * columns + int(x))
                for channel in range(3):
                    upper, lower = np.uint64(corner + channel), np.uint64(corner + channel + 3 * columns)
                    above = flat[upper] + right * (np.float32(flat[upper + np.uint64(3)]) - flat[upper])
                    below = flat[lower] + right * (np.float32(flat[lower + np.uint64(3)]) - flat[lower])
                    colours[frame, point, channel] = above + down * (below - above)
    return colours
