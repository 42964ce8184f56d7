"""How much each pixel of a thumbnail stands out from the scenery."""

import cv2
import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Image, Ints
from kinegait.silhouettes.background import Background

# In grey levels: what sensor noise and compression leave in a thumbnail.
NOISE = 5
# In a darker picture less is allowed for, or the feet would be lost. Its noise shows as unrest.
WELL_LIT = 100
# Changes count from the first of these shares of the walker's own contrast, and fully from the
# second, which leaves out most shadows and reflections.
FAINT, CLEAR = 0.08, 0.25
# A change is excused up to this many times a pixel's usual unrest, plus this share of a nearby edge.
UNREST_EXCUSE, EDGE_EXCUSE = 3, 0.1
MAX_FLICKER = 0.15  # as a share of the brightness


def with_tolerance(background: Background) -> Image:
    """The background's colours and, as a fourth channel, how far a pixel may differ and still be scenery."""
    unknown = cv2.dilate(~background.known, np.ones((3, 3), np.uint8))
    noise = NOISE * min(1.0, cv2.mean(background.colours, background.known)[1] / WELL_LIT + 0.2)
    tolerance = cv2.addWeighted(background.unrest, UNREST_EXCUSE, background.edges, EDGE_EXCUSE, noise)
    return np.dstack([background.colours, cv2.max(tolerance, unknown)])


@kernel
def measure_contrast(picture: Image, expected: Image, known: Image, contrast: Image) -> None:
    """Fill `contrast` with the grey levels by which each pixel exceeds the tolerance of `expected`.

    Mere darkening counts for half, since a shadow does the same, and a change in the dark for more.
    """
    single = np.float32  # twice as many to a vector instruction
    for row in range(picture.shape[0]):
        seen, scenery, result = picture[row].ravel(), expected[row].ravel(), contrast[row]
        flicker = single(_row_gain(seen, scenery))
        for column in range(picture.shape[1]):
            at, on = 3 * column, 4 * column
            blue, green, red = single(seen[at]), single(seen[at + 1]), single(seen[at + 2])
            was_blue, was_green, was_red = (
                single(scenery[on]),
                single(scenery[on + 1]),
                single(scenery[on + 2]),
            )
            light, was_light = blue + green + red, was_blue + was_green + was_red
            brighter = light - flicker * was_light
            shade = light / (was_light + single(1))
            tint = abs(blue - shade * was_blue) + abs(green - shade * was_green) + abs(red - shade * was_red)
            change = max(brighter / single(3), -brighter / single(6)) + tint / single(2)
            excess = (change - single(scenery[on + 3])) * single(500) / (was_light + single(200))
            result[column] = np.uint8(min(max(excess, single(0)), single(255))) & known[row, column]


@kernel
def _row_gain(seen: Image, scenery: Image) -> float:
    """Mains lighting and a rolling shutter make bands, so each row has a little exposure of its own."""
    total, expected = 1, 1
    for column in range(len(seen) // 12):
        green, was_green = np.int32(seen[12 * column + 1]), np.int32(scenery[16 * column + 1])
        is_scenery = abs(green - was_green) < np.float32(MAX_FLICKER) * np.float32(was_green)
        total, expected = total + int(is_scenery * green), expected + int(is_scenery * was_green)
    return total / expected


def as_foreground(contrast: Image) -> Image:
    """Contrast as a weight from 0 to 255, relative to that of the clearest things in each frame."""
    foreground = np.empty_like(contrast)
    for picture, result, middle in zip(
        contrast, foreground, _weighted_medians(contrast).tolist(), strict=True
    ):
        slope = 255 / (CLEAR - FAINT)
        cv2.addWeighted(picture, slope / max(middle, 3 * NOISE), picture, 0, -slope * FAINT, result)
    return foreground


@kernel
def _weighted_medians(contrast: Image) -> Ints:
    """[frame] the level up to which half of all contrast lies. Every other row will do."""
    medians, mass = np.zeros(len(contrast), np.int64), np.empty(256, np.int64)
    for frame in range(len(contrast)):
        mass[:] = 0
        for row in range(0, contrast.shape[1], 2):
            for level in contrast[frame, row]:
                if level:
                    mass[level] += level
        remaining = sum(mass) / 2
        while remaining > 0:
            medians[frame] += 1
            remaining -= mass[medians[frame]]
    return medians
