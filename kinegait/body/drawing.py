"""The fitted body as a mask."""

import cv2
import numpy as np

from kinegait.body.outline import OUTLINE
from kinegait.body.posing import as_xy
from kinegait.body.refine import Fit
from kinegait.camera import transform
from kinegait.conventions import Bools, Floats, Image

SUBPIXEL_BITS = 4


def draw_body(fit: Fit, to_crops: Floats, crop_size: tuple[int, ...], frames: Bools) -> Image:
    """[frame, row, column]: 1 on leg 0, 2 on leg 1 and 3 on the trunk and head, in the chosen frames."""
    masks = np.zeros((len(frames), *crop_size), np.uint8)
    outlines = np.round(transform(to_crops, as_xy(fit.posed.seen)) * 2**SUBPIXEL_BITS).astype(np.int32)
    for frame in np.flatnonzero(frames):
        for label, ring in enumerate(OUTLINE.rings, 1):
            cv2.fillPoly(masks[frame], [outlines[frame, ring]], label, shift=SUBPIXEL_BITS)
    return masks
