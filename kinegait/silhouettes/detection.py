"""A first look at a window's thumbnails: how the camera moves, the exposure, and what is not scenery."""

from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import SAMPLES, Background, exposed, exposure_gain, median
from kinegait.silhouettes.contrast import NOISE, as_foreground, measure_contrast, with_tolerance
from kinegait.silhouettes.figures import BOTTOM, SPREAD, STRIDE_REACH, TOP, X, find_figures
from kinegait.silhouettes.steadying import camera_motion
from kinegait.silhouettes.warping import corners, rotation, sample, scaling, transform, translation
from kinegait.silhouettes.windows import Window, thumbnail

# In picture sizes beyond the middle picture. A flat scene cannot hold a wider pan.
MAX_PAN = 1.5
# Shares of a thumbnail. Less change is noise, and more is a flash rather than a step.
LEAST_CHANGE, MOST_CHANGE = 0.004, 0.03


@dataclass(frozen=True)
class Detections:
    """What a window shows, before anyone is followed.

    contrast: [frame, row, column] small maps of the grey levels by which things differ from the scenery.
    foreground: the same as a weight from 0 to 255.
    to_maps, motion: [frame, 3, 3] homographies from the scene to those maps, and to the window's pictures.
    size: the scene's width and height.
    gains: [frame, BGR] factors that even out the exposure.
    empty_scene: the user's picture of it, and the homography from the scene to that.
    turn: by how many degrees clockwise the pictures were turned to put the scene upright.
    """

    contrast: Image
    foreground: Image
    to_maps: Floats
    motion: Floats
    size: tuple[int, int]
    gains: Floats
    empty_scene: tuple[Image, Floats] | None = None
    turn: float = 0.0

    @cached_property
    def figures(self) -> Floats:
        """As from `find_figures`, in the scene's pixels."""
        return in_scene(find_figures(self.foreground), self.to_maps)

    @cached_property
    def view(self) -> Floats:
        """[frame, left | top | right | bottom]: where the picture ends in the scene."""
        size = self.size[::-1] if round(self.turn / 90) % 2 else self.size
        points = transform(np.linalg.inv(self.motion), corners(size))
        middles = (points + np.roll(points, 1, axis=1)) / 2
        return np.hstack([middles.min(axis=1), middles.max(axis=1)])

    def turned(self, degrees: float) -> "Detections":
        """With the scene turned clockwise."""
        size = self.size[::-1] if round(degrees / 90) % 2 else self.size
        from_turned = np.linalg.inv(rotation(degrees, self.size, size))
        small = self.contrast.shape[:0:-1]
        room = np.rint(abs(from_turned[:2, :2]) @ small).astype(int).tolist()
        turn = rotation(degrees, small, room)
        contrast, foreground = (
            np.array([cv2.warpAffine(each, turn[:2], room) for each in maps])
            for maps in (self.contrast, self.foreground)
        )
        empty = self.empty_scene and (self.empty_scene[0], self.empty_scene[1] @ from_turned)
        to_maps, motion = turn @ self.to_maps @ from_turned, self.motion @ from_turned
        return Detections(contrast, foreground, to_maps, motion, size, self.gains, empty, degrees)


def in_scene(figures: Floats, to_maps: Floats) -> Floats:
    """Figures that were found in small maps, in the scene's pixels."""
    figures, to_scene = figures.copy(), np.linalg.inv(to_maps)
    heads, feet = (transform(to_scene, figures[..., [X, level]]) for level in (TOP, BOTTOM))
    figures[..., X] = (heads[..., 0] + feet[..., 0]) / 2
    figures[..., TOP], figures[..., BOTTOM] = heads[..., 1], feet[..., 1]
    figures[..., SPREAD] *= to_scene[len(to_scene) // 2, 0, 0]
    return figures


def detect(window: Window, empty_scene: Image | None, steady: bool = True) -> Detections:
    """`empty_scene` has the size of the window's pictures. Unless `steady`, the camera counts as still."""
    step, count = window.thumbnail_step, len(window)
    motion: Floats
    gains: Floats
    to_thumbnail, gains = scaling(1 / step, 1 / step), np.ones((count, 3))
    if window.shows_masks:
        masks, motion = window.thumbnails.copy(), np.tile(np.eye(3), (count, 1, 1))
        return Detections(masks, masks, to_thumbnail @ motion, motion, window.size, gains)

    views = list(window.pictures) if empty_scene is None else [empty_scene, *window.pictures]
    motion = camera_motion(views) if steady else np.tile(np.eye(3), (len(views), 1, 1))
    small_motion = to_thumbnail @ motion @ scaling(step, step)
    # Fine patterns alias differently wherever a moving camera puts them.
    soften = (lambda same: same) if _is_still(motion) else (lambda sharp: cv2.GaussianBlur(sharp, (3, 3), 0))
    pictures = [soften(picture) for picture in window.thumbnails]
    if empty_scene is None:
        chosen, given = _spread_over_changes(window.thumbnails), None
        background = _background([pictures[index] for index in chosen], small_motion[chosen])
    else:
        background = _background([soften(thumbnail(empty_scene, step))], small_motion[:1])
        given, motion, small_motion = (empty_scene, motion[0]), motion[1:], small_motion[1:]
    contrast, gains = _compare(pictures, small_motion, background)
    return Detections(
        contrast, as_foreground(contrast), to_thumbnail @ motion, motion, window.size, gains, given
    )


def _is_still(motion: Floats) -> bool:
    return bool((motion == motion[0]).all())


def _compare(pictures: list[Image], motion: Floats, background: Background) -> tuple[Image, Floats]:
    """Each picture's contrast with the background, and the gains that even out its exposure."""
    shape, count = pictures[0].shape[:2], 1 if _is_still(motion) else len(pictures)
    to_background = translation(*np.negative(background.origin)) @ np.linalg.inv(motion[:count])
    expected, known = sample([with_tolerance(background)] * count, to_background, shape)
    contrast, gains = np.zeros((len(pictures), *shape), np.uint8), np.ones((len(pictures), 3))
    for index, picture in enumerate(pictures):
        scenery = expected[index % count], known[index % count]
        gains[index] = exposure_gain(picture, *scenery)
        measure_contrast(exposed(picture, gains[index]), *scenery, contrast[index])
    return contrast, gains


def _spread_over_changes(thumbnails: Image) -> Ints:
    """Frames evenly spread over what happens, not over time, or someone who waits would become scenery."""
    green = np.ascontiguousarray(thumbnails[:, ::2, ::2, 1])
    changes, last = np.zeros(len(green)), green[0]
    for index, picture in enumerate(green):
        changed = np.count_nonzero(cv2.absdiff(picture, last) > 4 * NOISE) / picture.size
        # Slow movement adds up until it counts.
        if changed > LEAST_CHANGE:
            changes[index], last = min(changed, MOST_CHANGE), picture
    progress = np.cumsum(changes + 1e-4)
    return np.searchsorted(progress, np.linspace(0, progress[-1], SAMPLES))


def _background(pictures: list[Image], motion: Floats) -> Background:
    size = np.array(pictures[0].shape[1::-1])
    reach = transform(np.linalg.inv(motion), corners(tuple(size))).reshape(-1, 2)
    reach = np.rint(reach.clip(-MAX_PAN * size, (1 + MAX_PAN) * size)).astype(int)
    origin = reach.min(axis=0)
    columns, rows = reach.max(axis=0) - origin + 1
    samples, in_view = sample(pictures, motion @ translation(*origin), (rows, columns))
    rough = median(samples, in_view)
    for view, seen in zip(samples, in_view, strict=True):
        exposed(view, exposure_gain(view, rough, seen), view)
    background = Background.median_of(samples, in_view, tuple(origin))

    # In a clip of one stride a planted foot is there for most of the time, so leave the walker out.
    scenery, contrast = with_tolerance(background), np.zeros_like(in_view)
    for view, seen, result in zip(samples, in_view, contrast, strict=True):
        measure_contrast(view, scenery, seen, result)
    tallest = find_figures(as_foreground(contrast))[:, 0]
    reach = STRIDE_REACH * (tallest[:, BOTTOM] - tallest[:, TOP])
    clear = in_view * (abs(np.arange(columns) - tallest[:, X, None]) >= reach[:, None])[:, None]
    if (clear.any(axis=1).mean(axis=0) > 0.6).all():
        return background
    return Background.median_of(samples, clear | (in_view & ~clear.max(axis=0)), tuple(origin))
