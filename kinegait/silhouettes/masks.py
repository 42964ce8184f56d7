"""Evidence from silhouettes that another segmenter made."""

from collections.abc import Callable

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.errors import InputError
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.figures import TRUNK_REACH
from kinegait.silhouettes.model import CERTAIN
from kinegait.silhouettes.occlusion import hide_obstacles
from kinegait.silhouettes.windows import Window

# In body heights.
SPECK = 0.025  # the side of a square as large as the smallest piece of a body worth keeping
HOLE = 0.035  # and as large as the smallest real gap between two legs
CRACK = 0.06  # a belt or a collar that matched the background
RUNNING_REACH = 0.42  # from the axis to the nearest part of a foot
LOW_SHOE = 0.04  # below the floor as it was first found
HIP_LEVEL = 0.5  # below the head's top. Above it, no gap is a gap between the legs


def evidence_from_masks(window: Window, crops: Crops) -> Image:
    masks, visible = crops.cut(window)
    if crops.track.in_place and crops.track.height > 0.9 * window.size[1] * crops.scale:
        # Size-normalised silhouettes touch the top and the bottom, and end there.
        visible[:] = visible.max(axis=1, keepdims=True)
    for mask, box in zip(masks, crops.boxes.tolist(), strict=True):
        mend(mask, *box)
        # A light blur turns the staircase of a hard mask into a line, and does not move it.
        cv2.GaussianBlur(mask, (3, 3), 0, mask)
    hide_obstacles(visible, masks, crops)
    return _as_evidence(masks, visible, crops)


def evidence_from_segmenter(
    window: Window, crops: Crops, segmenter: Callable[[Image], Image]
) -> tuple[Image, Image]:
    """The evidence and the colours. See `find_passes`."""
    colours, visible = crops.cut(window)
    masks = np.empty_like(visible)
    for crop, mask in zip(colours, masks, strict=True):
        chances = np.asarray(segmenter(crop.copy()), np.float32)
        if chances.shape != mask.shape or not 0 <= chances.min() <= chances.max() <= 1:
            raise InputError("A segmenter must return a number from 0 to 1 for each pixel of its picture.")
        cv2.GaussianBlur(cv2.convertScaleAbs(chances, alpha=255), (3, 3), 0, mask)
    return _as_evidence(masks, visible, crops), colours


def _as_evidence(coverage: Image, visible: Image, crops: Crops) -> Image:
    """Turn coverage from 0 to 255 into evidence, in place."""
    lowest = np.full_like(coverage[0], 128 - CERTAIN)
    for number, (frame, in_view) in enumerate(zip(coverage, visible, strict=True)):
        for place in crops.others_in(number, crops.origins[number]):
            # A mask does not say whose it is.
            in_view[place] *= frame[place] < 128
        np.maximum(frame, lowest, out=frame)
        frame ^= 128
        frame &= in_view
    return coverage.view(np.int8)


def above(image: Image, level: float) -> Image:
    """255 where the image is above this level, and 0 elsewhere."""
    return cv2.threshold(image, level, 255, cv2.THRESH_BINARY)[1]


def mend(mask: Image, x: float, top: float, bottom: float) -> None:
    """Erase what is not part of the walker and fill holes and cracks, leaving the outline where it is."""
    height = bottom - top
    hips = top + HIP_LEVEL * height
    solid = above(mask, 127)
    contours, hierarchy = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        left, upper, width, tall = cv2.boundingRect(contour)
        area = cv2.contourArea(contour)
        if hierarchy[0, index, 3] >= 0:
            if area < (HOLE * height) ** 2 or upper + tall < hips:
                cv2.drawContours(mask, contours, index, 255, cv2.FILLED)
            continue
        reach = (RUNNING_REACH if upper + tall > hips else TRUNK_REACH) * height
        is_near = x - reach - width < left < x + reach and top - tall < upper < bottom + LOW_SHOE * height
        if area < (SPECK * height) ** 2 or not is_near:
            cv2.drawContours(mask, contours, index, 0, cv2.FILLED)
    if len(contours) > 1 and hips >= 1:
        trunk = mask[: int(hips)]
        cv2.morphologyEx(trunk, cv2.MORPH_CLOSE, np.ones((int(CRACK * height) | 1, 1), np.uint8), trunk)
