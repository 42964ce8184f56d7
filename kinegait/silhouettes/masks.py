"""Evidence from silhouettes that another segmenter made."""

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.silhouettes.crops import Crops
from kinegait.silhouettes.figures import STRIDE_REACH, TRUNK_REACH
from kinegait.silhouettes.model import CERTAIN
from kinegait.silhouettes.occlusion import hide_obstacles
from kinegait.silhouettes.takes import Take

# In body heights.
SPECK = 0.025  # the side of a square as large as the smallest piece of a body worth keeping
HOLE = 0.035  # and as large as the smallest real gap between two legs
CRACK = 0.06  # a belt or a collar that matched the background
HIP_LEVEL = 0.5  # below the head's top. Above it, no gap is a gap between the legs


def evidence_from_masks(take: Take, crops: Crops) -> Image:
    masks, visible = crops.cut(take)
    if crops.route.in_place and crops.route.height > 0.9 * take.size[1] * crops.scale:
        # Size-normalised silhouettes touch the top and the bottom, and end there.
        visible[:] = visible.max(axis=1, keepdims=True)
    for mask, box in zip(masks, crops.boxes.tolist(), strict=True):
        mend(mask, *box)
        # A light blur turns the staircase of a hard mask into a line, and does not move it.
        cv2.GaussianBlur(mask, (3, 3), 0, mask)
    hide_obstacles(visible, masks, crops)
    for frame, origin in enumerate(crops.origins):
        for place in crops.others_in(frame, origin):
            # A mask does not say whose it is.
            visible[frame][place] *= masks[frame][place] < 128
    return as_evidence(masks, visible)


def as_evidence(coverage: Image, visible: Image) -> Image:
    """Turn coverage from 0 to 255 into evidence, in place."""
    lowest = np.full_like(coverage[0], 128 - CERTAIN)
    for frame, in_view in zip(coverage, visible, strict=True):
        np.maximum(frame, lowest, out=frame)
        frame ^= 128
        frame &= in_view
    return coverage.view(np.int8)


def mend(mask: Image, x: float, top: float, bottom: float) -> None:
    """Erase what is not part of the walker and fill holes and cracks, leaving the outline where it is."""
    height = bottom - top
    hips = top + HIP_LEVEL * height
    solid = cv2.threshold(mask, 127, 255, cv2.THRESH_BINARY)[1]
    contours, hierarchy = cv2.findContours(solid, cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    for index, contour in enumerate(contours):
        left, upper, width, tall = cv2.boundingRect(contour)
        area = cv2.contourArea(contour)
        if hierarchy[0, index, 3] >= 0:
            if area < (HOLE * height) ** 2 or upper + tall < hips:
                cv2.drawContours(mask, contours, index, 255, cv2.FILLED)
            continue
        reach = (STRIDE_REACH if upper + tall > hips else TRUNK_REACH) * height
        is_near = left < x + reach and left + width > x - reach and upper < bottom and upper + tall > top
        if area < (SPECK * height) ** 2 or not is_near:
            cv2.drawContours(mask, contours, index, 0, cv2.FILLED)
    if len(contours) > 1 and hips >= 1:
        trunk = mask[: int(hips)]
        cv2.morphologyEx(trunk, cv2.MORPH_CLOSE, np.ones((int(CRACK * height) | 1, 1), np.uint8), trunk)
