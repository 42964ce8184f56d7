"""The fitted body as a mask."""

import cv2
import numpy as np

from kinegait.conventions import Bools, Image
from kinegait.fitting.fit import Fit
from kinegait.memory import recycled
from kinegait.model import OUTLINE

SUBPIXEL_BITS = 4


def draw_body(fit: Fit, crop_size: tuple[int, ...], frames: Bools) -> Image:
    """[frame, row, column]: 1 on leg 0, 2 on leg 1 and 3 on the trunk and head, in the chosen frames."""
    masks = recycled((len(frames), *crop_size))
    masks.fill(0)
    pixels = np.stack([fit.pixels.real, fit.pixels.imag], axis=-1).clip(-1e4, 1e4)
    outlines = np.round(pixels * 2**SUBPIXEL_BITS).astype(np.int32)
    for frame in np.flatnonzero(frames):
        for label, ring in enumerate(OUTLINE.rings, 1):
            cv2.fillPoly(masks[frame], [outlines[frame, ring]], label, shift=SUBPIXEL_BITS)
    return masks
