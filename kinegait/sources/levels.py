"""Whether pictures are masks or scenes, told from what they show, and their conversion to 8 bits."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass

import cv2
import numpy as np

from kinegait.conventions import Image

MAX_SAMPLES = 25
SAMPLE_PX = 256  # of a larger picture, every second or third pixel tells as much
# Compression moves a mask's two levels by up to this much of the 255 between them.
TOLERANCE_LEVELS = 38
# Even when cropped to the walker, this much of a mask is ground of one value, which no wall is.
MIN_GROUND_SHARE = 0.4
# The ground goes all round, unlike an overexposed wall above a dark floor.
MIN_BORDER_SHARE = 0.7
# In a mask only the outline lies between the levels. A blurred one of a small walker comes to this many
# pixels for each that is wholly on; shaded clothes before a black curtain come to far more.
MAX_BETWEEN_PER_SOLID = 2.0
# No outline takes up this much of a picture.
MAX_BETWEEN_SHARE = 0.2
# Whole numbers up to this on a ground of zero are labels, of people or of parts of the body.
MAX_LABEL = 31
# Bars are level to within this share of the picture's contrast. What lies between them is at least this
# share of the picture, and fills this much of its rectangle, which no figure does.
BAR_TOLERANCE, MIN_PICTURE_SHARE, MIN_FILL = 0.03, 0.15, 0.85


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


@dataclass(frozen=True)
class _Census:
    """One picture taken for a mask: its two levels, and the shares of it that are at and between them."""

    levels: Levels
    flat_ground: float
    ground_on_border: float
    between: float
    solid: float

    @property
    def contrast(self) -> float:
        return abs(self.levels.on - self.levels.off)

    @property
    def is_on_white(self) -> bool:
        return self.levels.off > self.levels.on

    @property
    def brightest(self) -> float:
        return max(self.levels.off, self.levels.on)

    @property
    def is_surely_a_scene(self) -> bool:
        most_between = max(MAX_BETWEEN_SHARE, MAX_BETWEEN_PER_SOLID * self.solid)
        return self.flat_ground < MIN_GROUND_SHARE or self.between > most_between


def judge_levels(samples: Iterable[Image], shows_masks: bool | None = None) -> Levels:
    """Look at no more samples than it takes: one clear scene or two clean masks settle it.

    `shows_masks`, if the user has said, leaves only the two levels to be found.
    """
    seen, clean = [], set()
    for image in samples:
        if (census := _take_census(image)) is None:
            continue
        seen.append(census)
        # A fainter picture may be a blank frame's compression noise, or the start of a fade.
        if census.contrast > MAX_LABEL or image.dtype == np.bool_:
            if census.is_surely_a_scene if shows_masks is None else not shows_masks:
                return scene_levels(census.brightest)
            # A white ground takes more to believe: a segmenter still settling marks nearly everything.
            # And a title on black is as clean as a mask, but stays as it is.
            if census.between == 0 and not census.is_on_white:
                clean.add(census.solid)
                if len(clean) > 1:
                    return census.levels
        if len(seen) == MAX_SAMPLES:
            break
    return _pool(seen, shows_masks) if seen else Levels(shows_masks is not False, 0, 255)


def _take_census(image: Image) -> _Census | None:
    step = max(1, min(image.shape[:2]) // SAMPLE_PX)
    plane = _between_bars(_plane(image[::step, ::step]))
    low, high = float(plane.min()), float(plane.max())
    if low == high:
        return None
    border = np.concatenate([plane[0], plane[-1], plane[:, 0], plane[:, -1]])
    white_border = float(np.mean(border > (low + high) / 2))
    levels = Levels(True, high, low) if white_border > 0.5 else Levels(True, low, high)
    shares = cv2.calcHist([levels.apply(plane)], [0], None, [256], [0, 256]).ravel() / plane.size
    ground, between, solid = np.split(shares, [TOLERANCE_LEVELS, -TOLERANCE_LEVELS])
    return _Census(levels, ground.max(), max(white_border, 1 - white_border), between.sum(), solid.sum())


def _between_bars(plane: Image) -> Image:
    """Without the bars that pad a video to another shape, which would pass for a mask's ground."""
    shown = abs(plane - float(plane[0, 0])) > BAR_TOLERANCE * float(np.ptp(plane))
    left, top, width, height = cv2.boundingRect(shown.view(np.uint8))
    inside = np.s_[top : top + height, left : left + width]
    spans = height == plane.shape[0] or width == plane.shape[1]
    is_picture = spans and width * height > MIN_PICTURE_SHARE * plane.size and shown[inside].mean() > MIN_FILL
    return plane[inside] if is_picture else plane


def _pool(seen: list[_Census], shows_masks: bool | None) -> Levels:
    contrast = max(census.contrast for census in seen)
    clear = [census for census in seen if census.contrast >= contrast / 2]
    on_white = np.mean([census.is_on_white for census in clear]) > 0.5
    clear = [census for census in clear if census.is_on_white == on_white]
    levels = max(clear, key=lambda census: census.contrast).levels
    flat_ground, ground_on_border, between, solid = np.mean([astuple(c)[1:] for c in clear], axis=0)
    are_labels = levels.off == 0 and levels.on in range(2, MAX_LABEL + 1)
    if shows_masks is None:
        has_ground = flat_ground >= MIN_GROUND_SHARE and ground_on_border >= MIN_BORDER_SHARE
        shows_masks = has_ground and (are_labels or between <= MAX_BETWEEN_PER_SOLID * solid)
    if not shows_masks:
        return scene_levels(max(census.brightest for census in seen))
    return Levels(True, 0, 1) if are_labels else levels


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
