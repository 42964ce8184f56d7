"""Where the walker goes: the lines of head and feet give the camera, the trunk gives the advance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from kinegait.camera import Camera, locate_camera, shifts
from kinegait.conventions import Bools, Floats
from kinegait.errors import NoWalkError
from kinegait.floor.belt import belt_speed
from kinegait.floor.side_view import CLEAR_EVIDENCE, SideView, view_side
from kinegait.silhouettes import CERTAIN, Silhouettes

# From the soles to the crown, in body heights, on average: nobody walks at their standing height.
WALKING_STATURE = 0.985
# The lowest point of a silhouette is the near edge of a foot, which perspective puts this far under the path.
SOLE_DIP = 0.01
# Whoever covers fewer body heights than this walks on a treadmill, or in a crop that follows them.
LEAST_TRAVEL = 0.55
# Over less travel than this, in body heights, the head's bobbing would pass for perspective.
TRAVEL_FOR_PERSPECTIVE = 0.5
# A walker's head rises and falls by several times this share of their height.
LEAST_BOB = 0.004
LEAST_FRAMES = 8
LEAST_HEIGHT_PX = 30


@dataclass(frozen=True)
class Course:
    """A pass in the walking plane.

    advance: [frame] the trunk's x over the floor.
    belt: [frame] how far the floor has slid back under the camera; all zero unless `in_place`.
    recentred: each frame was cropped to the figure, which erases the trunk's own motion.
    to_scene, to_crops: [frame, 3, 3] from the plane, fixed to the floor, to the scene and to its crops.
    """

    camera: Camera
    clock: Floats
    advance: Floats
    belt: Floats
    in_place: bool
    recentred: bool
    to_scene: Floats
    to_crops: Floats
    view: SideView

    @property
    def viewpoint(self) -> NDArray[np.complex128]:
        """[frame] x + iy of the point of the plane that the camera is square-on to."""
        return self.camera.position[0] + self.belt + 1j * self.camera.position[1]

    @property
    def obliquity_deg(self) -> float:
        """How far from square-on the camera sees the middle of the pass."""
        aside = np.median(self.advance - self.viewpoint.real)
        return float(np.degrees(np.arctan2(abs(aside), self.camera.position[2])))


def find_course(silhouettes: Silhouettes) -> Course:
    crown, trunk, sole, whole = _landmarks(silhouettes)
    clock = silhouettes.clock
    if whole.sum() < LEAST_FRAMES:
        raise NoWalkError(
            f"The whole body is in view in only {whole.sum()} frames. "
            "Film at least three steps from the side, with the head and feet in the picture."
        )
    height_px = np.median((sole - crown)[whole, 1])
    if height_px < LEAST_HEIGHT_PX:
        raise NoWalkError(
            f"The figure is only {height_px:.0f} pixels tall, and at least {LEAST_HEIGHT_PX} are needed. "
            "Film from closer."
        )
    ends = np.percentile(trunk[whole, 0], [2, 98])
    travel = (ends[1] - ends[0]) / height_px
    in_place = bool(travel < LEAST_TRAVEL)
    recentred = in_place and _is_pinned(crown[whole, 1], height_px)
    if in_place:
        ends = ends.mean() + np.array([-0.5, 0.5]) * height_px
    elif _robust_line(clock[whole], trunk[whole, 0])[0] < 0:
        ends = ends[::-1]

    def seen_from(ends: Floats) -> tuple[Camera, Floats]:
        trust = 0.0 if in_place else travel**4 / (travel**4 + TRAVEL_FOR_PERSPECTIVE**4)
        floor, top = (_line_between(points[whole], ends, trust) for points in (sole, crown))
        if (floor[:, 1] - top[:, 1]).min() < LEAST_HEIGHT_PX / 2:
            raise NoWalkError("The figure changes size too much for a side view. Film square-on to the path.")
        floor = floor + SOLE_DIP * (top - floor)
        camera = locate_camera(floor, top, silhouettes.scene_size, WALKING_STATURE)
        return camera, _steady(clock, camera.to_plane(trunk)[:, 0], whole)

    def carried(camera: Camera, advance: Floats, belt: Floats) -> Course:
        to_scene = camera.to_scene @ shifts(np.column_stack([-belt, 0 * belt]))
        to_crops = shifts(-silhouettes.origins) @ to_scene
        view = view_side(silhouettes, to_crops, advance + belt)
        return Course(camera, clock, advance + belt, belt, in_place, recentred, to_scene, to_crops, view)

    course = carried(*seen_from(ends), np.zeros(len(clock)))
    if not in_place:
        return course
    speed = belt_speed(course.view, clock)
    return carried(*seen_from(ends if speed > 0 else ends[::-1]), abs(speed) * (clock - clock[0]))


def _landmarks(silhouettes: Silhouettes) -> tuple[Floats, Floats, Floats, Bools]:
    """The crown, the middle of the trunk and the lowest sole in the scene, and where all are in view."""
    evidence = silhouettes.evidence
    frames, columns = np.arange(len(evidence)), np.arange(evidence.shape[2])
    occupied = evidence.max(axis=2) > CLEAR_EVIDENCE * CERTAIN
    top, bottom = occupied.argmax(axis=1), occupied.shape[1] - 1 - occupied[:, ::-1].argmax(axis=1)

    def across(shares: Floats) -> tuple[Floats, Floats]:
        """The middle column and the pixel count of the rows at these shares of the way down."""
        rows = np.round(top[:, None] + shares * (bottom - top)[:, None]).astype(int)
        filled = (evidence[frames[:, None], rows] > 0).sum(axis=1)
        count = filled.sum(axis=1)
        return filled @ columns / np.maximum(count, 1), count

    trunk_x, bulk = across(np.linspace(0.12, 0.5, 16))
    crown = np.column_stack([across(np.array([0.0, 0.02, 0.04]))[0], top - 0.5])
    sole = np.column_stack([across(np.array([0.99, 1.0]))[0], bottom + 0.5])
    trunk = np.column_stack([trunk_x, top + 0.3 * (bottom - top)])
    # Bulk for the figure's size, so that it does not vary with distance.
    bulk = bulk / np.maximum(bottom - top, 1)
    seen = occupied.any(axis=1) & (bulk > 0)
    whole = seen & (bulk > 0.6 * np.median(bulk[seen])) if seen.any() else seen
    return crown + silhouettes.origins, trunk + silhouettes.origins, sole + silhouettes.origins, whole


def _is_pinned(crown_rows: Floats, height_px: float) -> bool:
    return bool(np.subtract(*np.percentile(crown_rows, [90, 10])) < LEAST_BOB * height_px)


def _robust_line(x: Floats, y: Floats) -> tuple[float, float]:
    """Slope and intercept, unmoved by a minority of broken silhouettes."""
    half = len(x) // 2
    order = np.argsort(x)
    rise, run = (values[order[-half:]] - values[order[:half]] for values in (y, x))
    slope = float(np.median(rise / np.maximum(run, 1e-6)))
    intercept = float(np.median(y - slope * x))
    for _ in range(3):
        misses = y - slope * x - intercept
        weights = 1 / (1 + (misses / (4 * np.median(abs(misses)) + 1e-6)) ** 2)
        (slope, intercept), *_ = np.linalg.lstsq(np.column_stack([x * weights, weights]), y * weights)
    return slope, intercept


def _line_between(points: Floats, ends: Floats, trust: float) -> Floats:
    slope = trust * _robust_line(*points.T)[0] if trust else 0.0
    return np.column_stack([ends, slope * ends + np.median(points[:, 1] - slope * points[:, 0])])


def _steady(clock: Floats, x: Floats, seen: Bools) -> Floats:
    """The trunk's x without the frames that lost part of it, carried on to where it is out of view."""
    slope, intercept = _robust_line(clock[seen], x[seen])
    ahead = (x - slope * clock - intercept)[seen]
    around = np.lib.stride_tricks.sliding_window_view(np.pad(ahead, 3, mode="reflect"), 7)
    return slope * clock + intercept + np.interp(clock, clock[seen], np.median(around, axis=1))
