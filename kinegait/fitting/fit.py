"""The unknowns of the fit, and all that follows from them."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from kinegait.calibration import Course, View
from kinegait.calibration.camera import Parameter
from kinegait.compiled import kernel
from kinegait.conventions import Bools, Complexes, Floats, Ints
from kinegait.fitting.spline import Spline
from kinegait.model import OUTLINE, BodyModel, Build, Pose, Posed, pose_body
from kinegait.model.correctives import bulged, looseness, pose_predictors, view_predictors
from kinegait.model.pose import pose_from_points
from kinegait.search import Candidate, Reading
from kinegait.search.descriptors import waves
from kinegait.smoothing import smoothed

# Errors persist from frame to frame, so a cycle counts as this many looks however many frames it has.
LOOKS_PER_CYCLE = 16
# In cycles: the trunk's surging is averaged over this long to get its steady advance.
SURGE_SPAN = 0.3
# In cycles: a point counts as planted only this far inside the template's stance.
STANCE_MARGIN = 0.025


@dataclass(frozen=True)
class Fit:
    """A body on a course. Its pose is the placed template, `expected`, plus a `departure` [knot, pose].

    rows: [frame] which of the silhouettes each frame is.
    phase: [frame] of leg 0 in the template's cycle.
    sideways: as for `pose_body`. planted: [frame, leg, heel | ball] where the template has them firmly down.
    looks: [frame] the weight of each frame's picture.
    """

    candidate: Candidate
    rows: Ints
    phase: Floats
    expected: Floats
    sideways: Floats
    planted: Bools
    looks: Floats
    spline: Spline
    departure: Floats
    shape: Floats
    course: Course
    body: BodyModel

    @classmethod
    def start(cls, candidate: Candidate, body: BodyModel) -> "Fit":
        """Where the search left the legs, on an average body."""
        course, phase = candidate.course, candidate.phase
        spline = Spline.over(course.progress * max(np.abs(np.diff(phase)).sum(), 0.5))
        fit = cls(
            candidate=candidate,
            rows=np.arange(len(phase)),
            phase=phase,
            expected=_expected(candidate, phase, spline, course),
            sideways=_sideways(candidate.reading, phase, body),
            planted=_planted(candidate.reading, phase),
            looks=_looks(spline),
            spline=spline,
            departure=np.zeros((spline.knots, len(Pose))),
            shape=body.mean,
            course=course,
            body=body,
        )
        pose = fit.expected.copy()
        pose[:, Pose.PELVIS_X] = course.advance
        return replace(fit, departure=spline.at_knots(pose - fit.expected))

    def retimed(self, phase: Floats) -> "Fit":
        """The same pose, held against the template at another phase."""
        expected = _expected(self.candidate, phase, self.spline, self.course)
        departure = self.departure + self.spline.at_knots(self.expected - expected)
        sideways, planted = _sideways(self.reading, phase, self.body), _planted(self.reading, phase)
        return replace(
            self, phase=phase, expected=expected, sideways=sideways, planted=planted, departure=departure
        )

    def thinned(self, frames_per_cycle: float) -> "Fit":
        """With every so many frames, that a cycle keeps at least these. The knots stay as they are."""
        step = max(int(self.frames_per_cycle / frames_per_cycle), 1)
        if step == 1:
            return self
        kept = np.unique(np.append(np.arange(0, len(self.rows), step), len(self.rows) - 1))
        course, spline = self.course, self.spline
        course = replace(
            course, advance=course.advance[kept], progress=course.progress[kept], origins=course.origins[kept]
        )
        spline = Spline(spline.cycles[kept], spline.first[kept], spline.weights[kept])
        return replace(
            self,
            rows=self.rows[kept],
            phase=self.phase[kept],
            expected=self.expected[kept],
            sideways=self.sideways[kept],
            planted=self.planted[kept],
            looks=_looks(spline),
            spline=spline,
            course=course,
        )

    def moved(self, knots: Floats, shared: Floats) -> "Fit":
        """By a step of the knots, and one of the camera followed by the shape."""
        camera = self.course.camera.moved(shared[: len(Parameter)])
        departure = self.departure + knots
        advance = (self.expected + self.spline.at_frames(departure))[:, Pose.PELVIS_X]
        course = replace(self.course, camera=camera, advance=advance)
        return replace(self, departure=departure, shape=self.shape + shared[len(Parameter) :], course=course)

    @property
    def reading(self) -> Reading:
        return self.candidate.reading

    @cached_property
    def pose(self) -> Floats:
        return self.expected + self.spline.at_frames(self.departure)

    @cached_property
    def posed(self) -> Posed:
        return pose_body(self.pose, self.shape, self.sideways)

    @cached_property
    def view(self) -> View:
        return self.course.view

    @property
    def predictors(self) -> tuple[Floats, Floats]:
        """Of the correctives: from the pose, and from the view."""
        slants, separation = self.view.slants(self.posed.points), self.shape[Build.SEPARATION]
        of_pose = pose_predictors(self.pose, self.spline.cycles, looseness(self.shape))
        return of_pose, view_predictors(self.posed.normals, slants, separation)

    @cached_property
    def pixels(self) -> Complexes:
        """[frame, vertex] in the crops."""
        points = bulged(self.posed.points, self.posed.normals, *self.predictors, self.body.correctives)
        return self.view.to_crops(points, self.posed.depths)

    @cached_property
    def normals(self) -> Complexes:
        """[frame, vertex] the outline's outward unit normals, in the crops."""
        return _normals(self.pixels, OUTLINE.neighbours[OUTLINE.edge], self.course.camera.facing)

    @cached_property
    def scales(self) -> Floats:
        """[frame] pixels to a body height, at the legs."""
        upright = self.view.to_crops(self.course.advance[:, None] + np.array([0, 0.5j]))
        return 2 * abs(upright[:, 1] - upright[:, 0])

    @property
    def obliquity(self) -> Floats:
        """[frame] the tangent of the angle by which the view of the walker is off square-on."""
        return abs(self.view.slants(self.course.advance[:, None].astype(complex))[:, 0].real)

    @cached_property
    def frames_per_cycle(self) -> float:
        return 1 / float(np.median(np.diff(self.spline.cycles)))


def _expected(candidate: Candidate, phase: Floats, spline: Spline, course: Course) -> Floats:
    points = candidate.place(phase)
    pose = pose_from_points(points + 1j * course.camera.slope * points.real)
    pose[:, Pose.PELVIS_X] += smoothed(
        spline.cycles, course.advance, SURGE_SPAN / float(np.median(np.diff(spline.cycles)))
    )
    return pose


def _sideways(reading: Reading, phase: Floats, body: BodyModel) -> Floats:
    series = body.sideways[reading.gait]
    return np.stack([waves(own, series.shape[1] // 2) @ series.T for own in reading.phases(phase)], axis=1)


def _planted(reading: Reading, phase: Floats) -> Bools:
    return (reading.planted(phase - STANCE_MARGIN) & reading.planted(phase + STANCE_MARGIN)).copy()


def _looks(spline: Spline) -> Floats:
    return np.minimum(np.gradient(spline.cycles) * LOOKS_PER_CYCLE, 1)


@kernel
def _normals(pixels: Complexes, neighbours: Ints, facing: int) -> Complexes:
    normals = np.empty((len(pixels), len(neighbours)), np.complex128)
    for frame in range(len(pixels)):
        for vertex in range(len(neighbours)):
            along = pixels[frame, neighbours[vertex, 1]] - pixels[frame, neighbours[vertex, 0]]
            scale = facing / np.sqrt(along.real**2 + along.imag**2 + 1e-12)
            normals[frame, vertex] = complex(scale * along.imag, -scale * along.real)
    return normals
