"""Fit the outline to the whole walk at once, starting from where the search left the legs."""

from dataclasses import dataclass, replace

import numpy as np

from kinegait.body.anatomy import Anatomy, shape_prior
from kinegait.body.edges import BURIED, Edges, find_edges
from kinegait.body.flesh import bulges, causes
from kinegait.body.habits import PosePrior
from kinegait.body.linearise import linearise
from kinegait.body.pose import POSE_SIZE, pose_from_points
from kinegait.body.posing import Posed, pose_body
from kinegait.body.spline import Spline, solve_bordered
from kinegait.conventions import Floats, Image
from kinegait.floor import Course
from kinegait.motion import Placement

# The gap, in body heights, that each round takes for noise: first to find the legs, then to measure them.
COARSE_ROUNDS = (0.018, 0.012, 0.008)
FINE_ROUNDS = (0.007, 0.005, 0.004, 0.003)
REACH_IN_TOLERANCES, LEAST_REACH = 3.5, 0.03
# In units of the noise. An edge beyond the outline may be a hand, a bag or a shadow, so it is given up
# on sooner than one within.
OUTLIER_OUTSIDE, OUTLIER_INSIDE = 1.8, 3.0
# A vertex that finds no edge within reach adds to its noise as this share of one found at the very end.
BURIED_WEIGHT = 0.15
# Errors persist from frame to frame, so a cycle counts as this many looks however many frames it has.
LOOKS_PER_CYCLE = 16
# How closely the first guess keeps to the search, and the fit to a pose known from elsewhere.
SEARCH_SD, KNOWN_SD = 0.01, 0.001


@dataclass(frozen=True)
class Fit:
    """pose: [frame, pose]. phase: [frame] in cycles. departure: [knot, pose] from the template."""

    pose: Floats
    shape: Floats
    phase: Floats
    departure: Floats
    posed: Posed
    edges: Edges


class Refiner:
    """Gauss-Newton rounds on one pass. `near` runs from 1, if leg 0 is the near leg, to -1."""

    def __init__(self, course: Course, placement: Placement, anatomy: Anatomy) -> None:
        self.course, self.anatomy = course, anatomy
        self.phase = placement.phase.mean(axis=1)
        self.spline = Spline.over(self.phase)
        self.expected = pose_from_points(placement.points)
        self.pose_prior = PosePrior.over(self.spline.knots)
        self.shape_precision = shape_prior(anatomy, np.radians(course.obliquity_deg))

    def start(self, points: Floats) -> tuple[Floats, Floats]:
        """The departure that follows these joint positions, and the average shape."""
        by_frame = np.zeros((len(points), POSE_SIZE, POSE_SIZE + 2))
        _hold(by_frame, pose_from_points(points) - self.expected, SEARCH_SD)
        band, border = self.spline.gather(by_frame)
        departure, _ = solve_bordered(band + self.pose_prior.band, border, np.array([[1.0, 0.0]]))
        return departure, self.anatomy.mean

    def refine(
        self,
        evidence: Image,
        departure: Floats,
        shape: Floats,
        rounds: tuple[float, ...],
        near: float = 0,
        known: Floats | None = None,
    ) -> Fit:
        """`known` [frame, pose] pins the pose wherever it is not NaN, which is how the anatomy is learnt."""
        looks = np.minimum(np.gradient(self.phase) * LOOKS_PER_CYCLE, 1)[:, None]
        for tolerance in rounds:
            fit = self._look(evidence, departure, shape, near, REACH_IN_TOLERANCES * tolerance)
            weights = looks * edge_weights(fit.edges, tolerance)
            by_frame, corner = linearise(fit.posed, fit.pose, fit.edges.normals, fit.edges.gaps, weights)
            if known is not None:
                _hold(by_frame, known - fit.pose, KNOWN_SD)
            band, border = self.spline.gather(by_frame)
            border[:, -1] += self.pose_prior.pull(departure)
            corner[:, :-1] += self.shape_precision
            corner[:, -1] += self.shape_precision @ (self.anatomy.mean - shape)
            knot_step, shape_step = solve_bordered(band + self.pose_prior.band, border, corner)
            departure, shape = departure + knot_step, shape + shape_step
        return self._look(evidence, departure, shape, near, LEAST_REACH)

    def _look(self, evidence: Image, departure: Floats, shape: Floats, near: float, reach: float) -> Fit:
        pose = self.expected + self.spline.at_frames(departure)
        posed = pose_body(pose, shape, near, self.course.viewpoint, self.course.camera.position[2])
        edges = find_edges(evidence, self.course.to_crops, posed.seen, max(reach, LEAST_REACH))
        gaps = edges.gaps - bulges(causes(pose, posed, near), self.anatomy.flesh)
        return Fit(pose, shape, self.phase, departure, posed, replace(edges, gaps=gaps))


def edge_weights(edges: Edges, tolerance: float) -> Floats:
    """Trust each vertex as far as it has kept to the edge over the walk: little under a hem or a hand."""
    squares = np.square(edges.gaps)
    buried = BURIED_WEIGHT * (edges.outcomes == BURIED)
    misses = (edges.contrast * squares + buried * LEAST_REACH**2).sum(axis=0)
    noise = tolerance**2 + misses / ((edges.contrast + buried).sum(axis=0) + 1)
    limit = noise * np.where(edges.gaps > 0, OUTLIER_OUTSIDE**2, OUTLIER_INSIDE**2)
    return edges.contrast / noise / np.square(1 + squares / limit)


def _hold(by_frame: Floats, misses: Floats, sd: float) -> None:
    """Add to each frame's equations that its pose should move by `misses`, where these are not NaN."""
    entries = np.arange(POSE_SIZE)
    by_frame[:, entries, entries] += np.isfinite(misses) / sd**2
    by_frame[:, :, -1] += np.nan_to_num(misses) / sd**2
