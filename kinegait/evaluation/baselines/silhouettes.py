"""Parts 1 to 3 of the HumanID baseline (Sarkar and Liu): boxes, silhouettes and the gait period.

They share nothing with kinegait's own segmentation, so that the baselines stay baselines.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from scipy.signal import find_peaks
from sklearn.mixture import GaussianMixture

from kinegait.conventions import Bools, Floats, Image
from kinegait.errors import NoWalkError
from kinegait.sources import Recording

HEIGHT_PX, WIDTH_PX = 128, 88
# The background is learnt from at most twice this many frames, spread over the recording.
BACKGROUND_FRAMES = 24
# In grey levels: a change that marks motion when drawing boxes, and the least noise a camera has.
MOTION_LEVELS = 20
NOISE_LEVELS = 2.0
# As shares of the walker's height: the room around a box, and the gaps down and across that parts may
# leave. Shins often vanish.
BOX_MARGIN = 0.08
PART_GAPS = (0.25, 0.15)
# A frame whose figure is shorter than this share of the usual one shows only part of the walker.
WHOLE_HEIGHT = 0.7
# A region smaller than this share of the largest is noise.
SMALLEST_PART = 0.05
EM_PIXELS = 4000
# Larger pictures are shrunk first: the silhouettes end up 128 pixels high in any case.
PICTURE_ROWS = 480

Box = tuple[slice, slice]


@dataclass(frozen=True)
class NormalisedWalk:
    """silhouettes: [frame, 128, 88], centred on the torso and heading right. period: frames a stride."""

    silhouettes: Bools
    period: int


def normalise_walk(recording: Recording) -> NormalisedWalk:
    figures = list(_mask_crops(recording) if recording.shows_masks else _segmented_crops(recording))
    heights = np.array([np.ptp(np.flatnonzero(mask.any(axis=1))) + 1 for _, mask in figures])
    if len(figures) < 2:
        raise NoWalkError("No moving figure was found.")
    whole = [figures[index] for index in np.flatnonzero(heights >= WHOLE_HEIGHT * np.median(heights))]
    silhouettes = np.array([scale_and_centre(mask) for _, mask in whole])
    # The original data has one direction only. Others have both, and no figure resembles its mirror image.
    travel = (whole[-1][0] + whole[-1][1].shape[1] / 2) - (whole[0][0] + whole[0][1].shape[1] / 2)
    if travel < -np.median(heights) / 2:
        silhouettes = silhouettes[:, :, ::-1]
    return NormalisedWalk(silhouettes, gait_period(silhouettes))


def bounding_box(moving: Image) -> Box | None:
    """Around the largest moving region, with the parts that lie close to it, and a margin."""
    left, top, width, height = cv2.boundingRect(moving)
    if height == 0:
        return None
    crop = moving[top : top + height, left : left + width]
    bridge = np.ones([max(1, round(gap * height)) for gap in PART_GAPS], np.uint8)
    _, regions, stats, _ = cv2.connectedComponentsWithStats(cv2.dilate(crop, bridge))
    largest = 1 + stats[1:, cv2.CC_STAT_AREA].argmax()
    x, y, width, height = cv2.boundingRect(crop * (regions == largest))
    margin = round(BOX_MARGIN * height)
    return (
        slice(max(top + y - margin, 0), top + y + height + margin),
        slice(max(left + x - margin, 0), left + x + width + margin),
    )


def scale_and_centre(mask: Bools) -> Bools:
    """128 pixels high, with the middle of the torso in the middle of the frame."""
    rows = np.flatnonzero(mask.any(axis=1))
    figure = mask[rows[0] : rows[-1] + 1]
    scale = HEIGHT_PX / len(figure)
    middle = np.nonzero(figure[: len(figure) // 2 + 1])[1].mean()
    move = np.array([[scale, 0, (WIDTH_PX - 1) / 2 - scale * middle], [0, scale, (scale - 1) / 2]])
    return cv2.warpAffine(figure.astype(np.uint8) * 255, move, (WIDTH_PX, HEIGHT_PX)) > 127


def gait_period(silhouettes: Bools) -> int:
    """Frames a stride. The lower body has fewest pixels when the legs overlap, twice a stride."""
    count = silhouettes[:, HEIGHT_PX // 2 :].sum(axis=(1, 2)).astype(float)
    count = np.clip(count, *np.quantile(count, [0.1, 0.9]))
    count -= count.mean()
    # The repeat of the whole curve, rather than single minima, which noise multiplies.
    likeness = np.correlate(count, count, "full")[len(count) - 1 :]
    steps = find_peaks(likeness, height=0, prominence=0.15 * likeness[0])[0]
    if len(steps) == 0:
        return len(count)
    return min(round(2 * np.median(np.diff(steps[:3], prepend=0))), len(count))


def _mask_crops(recording: Recording) -> Iterator[tuple[int, Bools]]:
    for frame in recording.frames():
        mask = (frame.image > 127).astype(np.uint8)
        if box := bounding_box(mask):
            yield box[1].start, mask[box] > 0


def _segmented_crops(recording: Recording) -> Iterator[tuple[int, Bools]]:
    """Split each box's Mahalanobis distances from the background into two classes by EM."""
    samples = _spread_sample(recording)
    still = np.median(samples, axis=0).astype(np.uint8)
    mean, precision = _background_colours(samples, still)
    crops = []
    for image in _pictures(recording):
        box = bounding_box(_moving(image, still))
        if box and box[1].start > 0 and box[1].stop < image.shape[1]:
            change = image[box] - mean[box]
            distance = np.sqrt(np.einsum("yxi,yxij,yxj->yx", change, precision[box], change).clip(0))
            crops.append((box[1].start, cv2.GaussianBlur(np.log1p(distance), (3, 3), 0)))
    if not crops:
        return
    distances = np.concatenate([crop.ravel() for _, crop in crops])
    threshold = _em_threshold(np.random.default_rng(0).choice(distances, EM_PIXELS))
    for left, crop in crops:
        count, regions, stats, _ = cv2.connectedComponentsWithStats((crop > threshold).astype(np.uint8))
        if count > 1:
            areas = np.r_[0, stats[1:, cv2.CC_STAT_AREA]]
            yield left, (areas >= SMALLEST_PART * areas.max())[regions]


def _pictures(recording: Recording) -> Iterator[Image]:
    for frame in recording.frames():
        scale = min(1, PICTURE_ROWS / len(frame.image))
        yield cv2.resize(frame.image, None, fx=scale * recording.pixel_aspect, fy=scale)


def _spread_sample(recording: Recording) -> Image:
    """Evenly spaced frames of a recording whose length is not known beforehand."""
    kept: list[Image] = []
    spacing = 1
    for index, image in enumerate(_pictures(recording)):
        if index % spacing == 0:
            kept.append(image)
        if len(kept) == 2 * BACKGROUND_FRAMES:
            kept, spacing = kept[::2], 2 * spacing
    return np.array(kept)


def _moving(image: Image, still: Image) -> Image:
    changed = (np.maximum.reduce(cv2.split(cv2.absdiff(image, still))) > MOTION_LEVELS).astype(np.uint8)
    return cv2.morphologyEx(changed, cv2.MORPH_OPEN, np.ones((3, 3), np.uint8))


def _background_colours(samples: Image, still: Image) -> tuple[Floats, Floats]:
    """Each pixel's mean colour and inverse covariance, from the frames in which no box covers it."""
    count = np.ones((*still.shape[:2], 1), np.float32)
    total = np.zeros(still.shape, np.float32)
    products = np.zeros((*still.shape, 3), np.float32)
    for image in samples:
        outside = np.ones_like(count)
        if box := bounding_box(_moving(image, still)):
            outside[box] = 0
        change = (image.astype(np.float32) - still) * outside
        count += outside
        total += change
        products += change[..., None] * change[..., None, :]
    shift = total / count
    covariance = products / count[..., None] - shift[..., None] * shift[..., None, :]
    return still + shift, np.linalg.inv(
        covariance + np.float32(NOISE_LEVELS**2) * np.eye(3, dtype=np.float32)
    )


def _em_threshold(distances: Floats) -> float:
    """The distance above which the farther of two fitted Gaussians is the likelier."""
    mixture = GaussianMixture(2, random_state=0).fit(distances[:, None])
    between = np.linspace(mixture.means_.min(), mixture.means_.max(), 200)
    return float(between[(mixture.predict(between[:, None]) == mixture.means_.argmax()).argmax()])
