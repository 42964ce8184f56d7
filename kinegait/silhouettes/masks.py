"""Evidence from silhouettes that another segmenter made."""

import cv2
import numpy as np

from kinegait.conventions import Floats, Image
from kinegait.silhouettes.figures import STRIDE_REACH, TRUNK_REACH
from kinegait.silhouettes.model import CERTAIN

# In body heights.
SPECK = 0.025  # the side of a square as large as the smallest piece of a body worth keeping
HOLE = 0.035  # and as large as the smallest real gap between two legs
CRACK = 0.06  # a belt or a collar that matched the background
HIP_LEVEL = 0.5  # below the head's top. Above it, no gap is a gap between the legs

_EVIDENCE_OF_COVERAGE = np.rint(np.linspace(-CERTAIN, CERTAIN, 256)).astype(np.int8)


def evidence_from_masks(masks: Image, in_view: Image, boxes: Floats) -> Image:
    """Mend the masks in place and return their evidence. `boxes` is as in `Crops`."""
    evidence = np.zeros(masks.shape, np.int8)
    for mask, visible, box, result in zip(masks, in_view, boxes, evidence, strict=True):
        mend(mask, *box)
        # A light blur turns the staircase of a hard mask into a line, and does not move it.
        smooth = cv2.GaussianBlur(mask, (3, 3), 0)
        cv2.copyTo(cv2.LUT(smooth, _EVIDENCE_OF_COVERAGE), visible, result)
    return evidence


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
