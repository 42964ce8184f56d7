"""Soft shadows, and any other change of light that has no edge.

Whatever can be reached from outside the crop without crossing an edge is scenery, however dark it
has become. Its darkening is carried on beneath the walker, so that their outline is judged against
the scenery as it is lit just then.
"""

import cv2
import numpy as np

from kinegait.conventions import Image
from kinegait.silhouettes.warping import shrink

# In natural logarithms, across three cells: more than noise or a penumbra, less than a faint outline.
EDGE = 0.14
# The colour model copes with light that changes by less than this, also in natural logarithms.
FAINT = 0.08
# In body heights: how far the light is carried.
REACH = 0.06

# Grey levels as logarithms, with this many steps to a natural one. The darkest 16 are mostly noise.
LOG_UNIT = 90
LOG = np.rint(LOG_UNIT * np.log1p(np.arange(256) / 16)).astype(np.uint8)

_SQUARE = np.ones((3, 3), np.uint8)


def log_grey(picture: Image) -> Image:
    return cv2.LUT(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY), LOG)


def is_uneven(light: Image) -> bool:
    """Whether a result of `shading` is worth having. In most well-lit rooms it is not."""
    return cv2.norm(light, np.full_like(light, 128), cv2.NORM_INF) > FAINT * LOG_UNIT


def shading(crop: Image, scenery: Image, possible: Image, height: float) -> Image:
    """The logarithm of the light on each cell over that on the plate, in LOG_UNITs around 128.

    The crop and the scenery are as from `log_grey`, and `possible` is 255 where scenery may be seen.
    """
    change = cv2.GaussianBlur(cv2.addWeighted(crop, 1, scenery, -1, 128), (3, 3), 0)
    edges = cv2.morphologyEx(change, cv2.MORPH_GRADIENT, _SQUARE)
    smooth = possible & cv2.erode(cv2.threshold(edges, EDGE * LOG_UNIT, 1, cv2.THRESH_BINARY_INV)[1], _SQUARE)
    cv2.rectangle(smooth, (0, 0, *smooth.shape[::-1]), 1)
    cv2.floodFill(smooth, None, (0, 0), 255)
    outside = possible & cv2.threshold(smooth, 1, 255, cv2.THRESH_BINARY)[1]

    # A mean over the outside alone, in a smaller picture since it is smooth. Far from any, no change.
    size = change.shape[1] // 4, change.shape[0] // 4
    box = (int(2 * REACH * height / 4) | 1,) * 2
    total, weight = (
        cv2.blur(shrink(part, size).astype(np.float32), box) for part in (change & outside, outside)
    )
    light = cv2.convertScaleAbs((255 * total - 128 * weight) / (weight + 16), beta=128)
    return cv2.resize(light, change.shape[::-1])
