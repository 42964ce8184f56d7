"""A first calibration: the camera that sees the soles on the floor and the crown at a walker's height."""

from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from kinegait.calibration.camera import ANCHOR_HEIGHT, Camera, Parameter, slopes_of
from kinegait.calibration.extremes import Extremes, find_extremes
from kinegait.calibration.view import View, back_project
from kinegait.conventions import Complexes, Floats
from kinegait.silhouettes import Silhouettes

# In body heights. Nobody walks at their standing height, and the lowest point of a silhouette is the near
# edge of a foot, which perspective puts under the path.
WALKING_STATURE, SOLE_HEIGHT = 1.0, -0.008
# How far the sole's and the crown's heights stray, and the crown's lead over the hips. A camera that looks
# down makes that lead change across the picture.
SOLE_SD, CROWN_SD, LEAN_SD = 0.01, 0.015, 0.012
# A steady lead may be the walker's own posture, so only this share of it counts.
POSTURE_SHARE = 0.05
# The straying lasts, so a body height of travel counts as this many looks however many frames it takes.
LOOKS_PER_HEIGHT = 5
# The heights at which the picture's edge may have cut a body whose head is not in view.
CUT_HEIGHTS = (0.4, 0.46, 0.53, 0.6, 0.68, 0.77, 0.85, 0.92)
# And one whose soles are not.
CUT_SHINS = (0.06, 0.13)
# In body heights: over this much travel, the line of the hips gives a first guess at the roll.
ROLL_TRAVEL = 0.6
# The crown is usually this far ahead of the soles, give or take so much that a gentler ramp cannot be told
# from roll. On a ramp, the walker makes up for more than this share of the floor's tilt.
USUAL_LEAN, LEAST_RAMP, UPRIGHT_SHARE = 0.02, np.radians(5), 0.6
# From higher up, where the soles are says too little about the lean.
LEVEL_PITCH = np.radians(10)
FRAMES_USED, ROUNDS = 24, 6
# In frames: long enough to outvote a broken silhouette.
MEDIAN_SPAN = 5
# Heights of head and feet say little of these, so they wait for the fit.
HELD = [Parameter.LOG_ASPECT, Parameter.BELT]


@dataclass(frozen=True)
class Course:
    """A camera, and where the walker is in each of its frames.

    advance: [frame] the hips' x. progress, origins: as for `Camera.view`.
    whole: the head is in view, so that the scale is that of the silhouette's height.
    cut_below: the picture ends above the feet.
    recentred: each frame was cropped to the figure, which erases the trunk's own motion.
    """

    camera: Camera
    advance: Floats
    progress: Floats
    origins: Complexes
    whole: bool
    cut_below: bool
    recentred: bool

    @property
    def view(self) -> View:
        return self.camera.view(self.advance, self.progress, self.origins)

    def turned_round(self) -> "Course":
        return replace(self, camera=self.camera.turned_round(), advance=-self.advance)

    def enlarged(self, factor: float) -> "Course":
        """For a walker who is this many times as tall as was thought."""
        anchors = np.full((len(self.advance), 1), 1j * ANCHOR_HEIGHT)
        middle = abs(self.advance).argmin()
        rise = (self.view.to_crops(factor * anchors) - self.view.to_crops(anchors))[middle, 0].imag
        camera = self.camera.changed(log_scale=np.log(factor), row=rise / max(self.camera.size))
        return replace(self, camera=camera, advance=self.advance / factor)

    def on_belt(self, length: float) -> "Course":
        """On a floor that slides back by `length` during the pass."""
        return replace(
            self, camera=self.camera.changed(belt=length), advance=self.advance + length * self.progress
        )


def find_courses(silhouettes: Silhouettes) -> list[Course]:
    """A first camera for a pass, and where the walker is in each frame.

    Parameters
    ----------
    silhouettes : Silhouettes

    Returns
    -------
    list of Course
        With x the way the walker travels. There are several, for the search to choose among, if the picture
        cuts the body or shows a tilted floor.

    Examples
    --------
    >>> from kinegait.silhouettes import find_passes
    >>> from kinegait.simulate import simulate
    >>> from kinegait.sources import open_recording
    >>> found = next(find_passes(open_recording(simulate(direction="left").masks)))
    >>> (course,) = find_courses(found.silhouettes)
    >>> course.camera.facing
    -1
    """
    extremes = find_extremes(silhouettes)
    clock = silhouettes.clock
    progress = (clock - clock[0]) / np.ptp(clock) - 0.5
    origins = silhouettes.origins @ np.array([1, 1j])
    courses = []
    tops = (WALKING_STATURE,) if extremes.head_in_view else (*CUT_HEIGHTS, WALKING_STATURE)
    for bottom, top in product((0.0,) if extremes.soles_in_view else (0.0, *CUT_SHINS), tops):
        for camera, advance in _calibrate(
            extremes, (bottom + SOLE_HEIGHT, top), silhouettes.scene_size, progress
        ):
            courses.append(
                Course(
                    camera, advance, progress, origins, top == WALKING_STATURE, bottom > 0, extremes.recentred
                )
            )
    return courses


def _calibrate(
    extremes: Extremes, span: tuple[float, float], size: tuple[float, float], progress: Floats
) -> list[tuple[Camera, Floats]]:
    """Gauss-Newton on the heights of the silhouette's bottom and top, which should be those of `span`."""
    bottom, top = span
    seen = np.flatnonzero(extremes.seen)
    places = (extremes.points[seen] - complex(*(np.array(size) - 1) / 2)) / max(size)
    sole, hips, crown = places.T
    scale = float(np.median((sole - crown).imag)) / (top - bottom)
    third = max(len(seen) // 3, 1)
    travel = np.median(hips[-third:].real) - np.median(hips[:third].real)
    camera = Camera(np.zeros(len(Parameter)), size, 1 if travel >= 0 else -1, float(np.median(hips.real)))
    camera = camera.changed(
        row=np.median(sole.imag) - (ANCHOR_HEIGHT - bottom) * scale,
        log_scale=np.log(scale),
        log_focal=max(np.log(2 * scale), 0),
    )
    if abs(travel) > ROLL_TRAVEL * scale:
        rise = np.median(hips[-third:].imag) - np.median(hips[:third].imag)
        camera = camera.changed(roll=np.arctan(rise / travel) * (abs(rise / travel) > np.tan(LEAST_RAMP)))
    advance = camera.facing * (hips.real - camera.column) / scale

    used = np.unique(np.linspace(0, len(seen) - 1, FRAMES_USED).astype(int))
    looks = min((2 + LOOKS_PER_HEIGHT * np.ptp(advance)) / len(used), 1)
    # A top that is only the picture's edge says nothing of the path, but stands in for the scale.
    spreads = np.array([SOLE_SD, CROWN_SD, LEAN_SD] if top == WALKING_STATURE else [SOLE_SD, 0.1, np.inf])
    along = advance[used]
    for slack in np.geomspace(8, 1, ROUNDS):
        nudged = camera.nudged()
        matrices = camera.matrices(nudged, along, 0 * along)
        points = back_project(matrices, nudged[:, Parameter.BARREL].copy(), places[used])
        low, middle, high = np.moveaxis(points, -1, 0)
        lean = (high - middle).real
        lean -= (1 - POSTURE_SHARE) * lean.mean(axis=1, keepdims=True)
        values = np.stack([low.imag - bottom, high.imag - top, lean], axis=-1) / spreads
        misses, slopes = -values[0].ravel(), slopes_of(values).reshape(len(Parameter), -1)
        weights = looks / (1 + (misses / (2 * slack)) ** 2)
        precision, pull = camera.prior()
        precision[HELD, HELD] += 1e9
        # Damped, since the soles' and the crown's heights leave much open.
        precision += slopes * weights @ slopes.T + 10 * np.eye(len(Parameter))
        camera = camera.moved(np.linalg.solve(precision, pull + slopes @ (weights * misses)))
        along = np.clip(middle[0].real, along - 0.5, along + 0.5)

    cameras = [camera, *_as_ramp(camera, float(np.mean((high - low)[0].real)))]
    guess = np.interp(np.arange(len(seen)), used, along)
    return [(each, _steady(progress, progress[seen], _advance(each, hips, guess))) for each in cameras]


def _advance(camera: Camera, hips: Complexes, advance: Floats) -> Floats:
    """Where along the path the hips are seen, by Newton's steps from a guess."""
    for _ in range(2):
        matrices = camera.matrices(camera.parameters[None], advance, 0 * advance)
        found = back_project(
            matrices, camera.parameters[[Parameter.BARREL]], hips[:, None].copy()
        ).real.ravel()
        advance = np.clip(found, advance - 0.5, advance + 0.5)
    return advance


def _as_ramp(camera: Camera, lean: float) -> list[Camera]:
    """A floor that is tilted under an upright walker may be a ramp, and no roll of the camera.

    `lean` is how far the crown is ahead of the soles, square to the floor.
    """
    roll = camera.parameters[Parameter.ROLL]
    slope = -camera.facing * np.tan(roll)
    if (
        abs(roll) < LEAST_RAMP
        or camera.parameters[Parameter.PITCH] > LEVEL_PITCH
        or (lean - USUAL_LEAN) / slope < UPRIGHT_SHARE
    ):
        return []
    return [replace(camera.changed(roll=-roll), slope=float(slope))]


def _steady(times: Floats, seen_at: Floats, x: Floats) -> Floats:
    """x without the frames that lost part of the body, carried on to where it is out of view."""
    third = max(len(x) // 3, 1)
    rise, run = (np.median(values[-third:]) - np.median(values[:third]) for values in (x, seen_at))
    ahead = np.pad(x - rise / run * seen_at, MEDIAN_SPAN // 2, mode="reflect")
    ahead = np.median(np.lib.stride_tricks.sliding_window_view(ahead, MEDIAN_SPAN), axis=1)
    return rise / run * times + np.interp(times, seen_at, ahead)
