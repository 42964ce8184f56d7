"""Whether pictures are masks or scenes, told from what they show, and their conversion to 8 bits."""

import itertools
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.conventions import Image

MAX_SAMPLES = 25
# Compression moves a mask's two levels by up to this share of the way between them.
LEVEL_TOLERANCE = 0.15
# A mask is mostly ground, even when cropped to the walker.
MIN_GROUND_SHARE = 0.4
# In a mask only the outline lies between the levels. A blurred one of a small walker comes to this many
# pixels for each that is wholly on; shaded clothes before a black curtain come to far more.
MAX_BETWEEN_PER_SOLID = 1.5
# Whole numbers up to this on a ground of zero are labels, of people or of parts of the body.
MAX_LABEL = 31


@dataclass(frozen=True)
class Levels:
    """The stored values that become 0 and 255: ground and walker in a mask, black and white in a scene."""

    shows_masks: bool
    off: float
    on: float

    def apply(self, image: Image) -> Image:
        if self.shows_masks:
            return self._stretch(_plane(image))
        image = self._stretch(image)
        if image.ndim == 2:
            return cv2.cvtColor(image, cv2.COLOR_GRAY2BGR)
        return np.ascontiguousarray(image[..., :3])

    def _stretch(self, image: Image) -> Image:
        image = _numeric(image)
        if image.dtype == np.uint8 and (self.off, self.on) == (0, 255):
            return image
        gain = 255 / (self.on - self.off)
        return cv2.addWeighted(image, gain, image, 0, -gain * self.off, dtype=cv2.CV_8U)


def judge_levels(samples: Iterable[Image]) -> Levels:
    """Look at no more samples than it takes: one scene or one two-valued picture settles it."""
    planes = (plane for plane in map(_plane, samples) if plane.min() < plane.max())
    masks: list[tuple[int, int, Levels]] = []
    brightest = 0.0
    for plane in itertools.islice(planes, MAX_SAMPLES):
        low, high = float(plane.min()), float(plane.max())
        brightest = max(brightest, high)
        border = np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])
        off, on = (high, low) if np.median(border) > (low + high) / 2 else (low, high)
        levels = Levels(True, off, on)
        counts = cv2.calcHist([levels.apply(plane)], [0], None, [256], [0, 256]).ravel()
        margin = round(255 * LEVEL_TOLERANCE)
        ground, solid = int(counts[:margin].sum()), int(counts[-margin:].sum())
        if not counts[1:-1].any() and high > MAX_LABEL:
            return levels
        if ground < MIN_GROUND_SHARE * plane.size and high > MAX_LABEL:
            return scene_levels(high)
        masks.append((solid, plane.size - ground - solid, levels))
    return _pool(masks, brightest)


def _pool(masks: list[tuple[int, int, Levels]], brightest: float) -> Levels:
    if not masks:
        return Levels(True, 0, 255)
    if sum(between for _, between, _ in masks) > MAX_BETWEEN_PER_SOLID * sum(solid for solid, _, _ in masks):
        return scene_levels(brightest)
    return max((levels for _, _, levels in masks), key=lambda levels: abs(levels.on - levels.off))


def scene_levels(brightest: float) -> Levels:
    """White is 1, 255, or the top of the fewest bits that hold the picture."""
    bits = max(8, int(brightest).bit_length())
    return Levels(False, 0, 1 if brightest <= 1 else 2**bits - 1)


def _plane(image: Image) -> Image:
    """The one channel that would hold a mask: alpha if much is clear, else the brightest."""
    image = _numeric(image)
    if image.ndim == 2:
        return image
    blue, green, red, *alpha = cv2.split(image)
    if alpha and cv2.countNonZero(alpha[0]) < (1 - MIN_GROUND_SHARE) * alpha[0].size:
        return alpha[0]
    return cv2.max(cv2.max(blue, green), red)


def _numeric(image: Image) -> Image:
    """In a type that OpenCV computes with."""
    if image.dtype == np.bool_:
        return image.view(np.uint8)
    if image.dtype in (np.uint8, np.uint16):
        return image
    return np.nan_to_num(image.astype(np.float32), copy=False, posinf=0, neginf=0)
