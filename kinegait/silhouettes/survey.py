"""A first look at a take, in its thumbnails: how the camera moves, the exposure, and what is not scenery."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.camera import transform
from kinegait.conventions import Floats, Image, Ints
from kinegait.silhouettes.background import SAMPLES, Plate, exposed, exposure_gain, median
from kinegait.silhouettes.contrast import NOISE, as_foreground, measure_contrast, with_tolerance
from kinegait.silhouettes.figures import BOTTOM, SPREAD, TOP, X, find_figures
from kinegait.silhouettes.ground import grounded
from kinegait.silhouettes.routes import Route
from kinegait.silhouettes.steadying import camera_motion
from kinegait.silhouettes.takes import Take, thumbnail
from kinegait.silhouettes.tracking import Track, link
from kinegait.silhouettes.warping import corners, sample, scaling, translation

# In picture sizes beyond the middle picture. A flat scene cannot hold a wider pan.
MAX_PAN = 1.5
# Shares of a thumbnail. Less change is noise, and more is a flash rather than a step.
LEAST_CHANGE, MOST_CHANGE = 0.004, 0.03


@dataclass(frozen=True)
class Survey:
    """What a take shows, before anyone is followed.

    figures: as from `find_figures`, in the thumbnails.
    contrast: [frame, row, column] of the thumbnails, in grey levels against the scenery.
    motion: [frame, 3, 3] homographies from the scene to the take's pictures.
    gains: [frame, BGR] factors that even out the exposure.
    background: the user's picture of the empty scene, and the homography from the scene to it.
    """

    figures: Floats
    contrast: Image
    motion: Floats
    gains: Floats
    background: tuple[Image, Floats] | None = None

    def tracks(self, take: Take) -> list[Track]:
        """Everyone who is seen for some frames, in the scene's pixels."""
        step = take.thumbnail_step
        figures = self.figures.copy()
        to_scene = np.linalg.inv(self.motion) @ scaling(step, step)
        heads, feet = (transform(to_scene, figures[..., [X, level]]) for level in (TOP, BOTTOM))
        figures[..., X] = (heads[..., 0] + feet[..., 0]) / 2
        figures[..., TOP], figures[..., BOTTOM] = heads[..., 1], feet[..., 1]
        figures[..., SPREAD] *= step
        return link(figures, take.ticks)

    def grounded(self, route: Route, take: Take) -> Route:
        if take.shows_masks:
            return route
        shrink = scaling(1 / take.thumbnail_step, 1 / take.thumbnail_step)
        return grounded(route, self.contrast, shrink @ self.motion)

    def view(self, take: Take) -> Floats:
        """[frame, left | right]: where the picture ends in the scene."""
        x = transform(np.linalg.inv(self.motion), corners(take.size))[..., 0]
        return (x[:, [0, 1]] + x[:, [3, 2]]) / 2


def survey_masks(take: Take) -> Survey:
    count = len(take.pictures)
    return Survey(
        find_figures(take.thumbnails), take.thumbnails, np.tile(np.eye(3), (count, 1, 1)), np.ones((count, 3))
    )


def survey_video(take: Take, background: Image | None) -> Survey:
    """`background` has the size of the take's pictures."""
    enlarge = scaling(take.thumbnail_step, take.thumbnail_step)
    motion = camera_motion(take.pictures if background is None else [background, *take.pictures])
    small_motion = np.linalg.inv(enlarge) @ motion @ enlarge
    is_still = (motion == motion[0]).all()

    def softened(picture: Image) -> Image:
        # Fine patterns alias differently wherever a moving camera puts them.
        return picture if is_still else cv2.GaussianBlur(picture, (3, 3), 0)

    if background is None:
        chosen, given = _spread_over_changes(take.thumbnails), None
        plate = _plate([softened(take.thumbnails[index]) for index in chosen], small_motion[chosen])
    else:
        plate = _plate([softened(thumbnail(background, take.thumbnail_step))], small_motion[:1])
        given, motion, small_motion = (background, motion[0]), motion[1:], small_motion[1:]

    scenery = with_tolerance(plate)
    contrast = np.zeros(take.thumbnails.shape[:3], np.uint8)
    gains = np.ones((len(contrast), 3))
    to_plate = translation(*np.negative(plate.origin)) @ np.linalg.inv(small_motion)
    for index, picture in enumerate(map(softened, take.thumbnails)):
        if index == 0 or not is_still:
            expected, known = sample(scenery, to_plate[index], picture.shape[:2])
        gains[index] = exposure_gain(picture, expected, known)
        measure_contrast(exposed(picture, gains[index]), expected, known, contrast[index])
    return Survey(find_figures(as_foreground(contrast)), contrast, motion, gains, given)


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


def _plate(pictures: list[Image], motion: Floats) -> Plate:
    size = np.array(pictures[0].shape[1::-1])
    reach = transform(np.linalg.inv(motion), corners(tuple(size))).reshape(-1, 2)
    reach = np.rint(reach.clip(-MAX_PAN * size, (1 + MAX_PAN) * size)).astype(int)
    origin = reach.min(axis=0)
    columns, rows = reach.max(axis=0) - origin + 1
    views = [
        sample(picture, to_picture @ translation(*origin), (rows, columns))
        for picture, to_picture in zip(pictures, motion, strict=True)
    ]
    samples, usable = (np.array(part) for part in zip(*views, strict=True))
    rough = median(samples, usable)
    evened = [exposed(view, exposure_gain(view, rough, seen)) for view, seen in views]
    return Plate.median_of(np.array(evened), usable, tuple(origin))
