"""Fit the outline to the whole walk at once, starting from where the search left the legs."""

from dataclasses import dataclass

import numpy as np

from kinegait.body.edges import Edges, find_edges
from kinegait.body.linearise import linearise
from kinegait.body.outline import DROP, HIP_DEPTH
from kinegait.body.pose import POSE_SIZE, pose_from_points
from kinegait.body.posing import Posed, pose_body
from kinegait.body.priors import DEPTHS, Anatomy, PosePrior, shape_prior
from kinegait.body.spline import Spline, solve_bordered
from kinegait.conventions import Floats
from kinegait.floor import Course
from kinegait.motion import Placement
from kinegait.silhouettes import Silhouettes

# The least gap, in body heights, that each round takes for noise. Which leg is nearer is settled between the two.
COARSE_ROUNDS = (0.02, 0.014, 0.01, 0.007, 0.005)
FINE_ROUNDS = (0.005, 0.004, 0.003, 0.003, 0.003)
REACH_IN_TOLERANCES, LEAST_REACH = 3.5, 0.03
# An edge beyond the outline may be a hand, a bag or a shadow, so it is given up on sooner than one within.
OUTLIER_OUTSIDE, OUTLIER_INSIDE = 2.0, 3.0
# Errors persist from frame to frame, so a cycle counts as this many looks however many frames it has.
LOOKS_PER_CYCLE = 20
SEARCH_SD = 0.01


@dataclass(frozen=True)
class Fit:
    """pose: [frame, pose]. phase: [frame] in cycles. `parallax` is about 1 if leg 0 is the near one, else -1."""

    pose: Floats
    shape: Floats
    phase: Floats
    posed: Posed
    edges: Edges
    parallax: float
    parallax_sd: float


def refine(
    silhouettes: Silhouettes,
    course: Course,
    placement: Placement,
    start: Floats,
    anatomy: Anatomy,
    known=None,
) -> Fit:
    phase = placement.phase.mean(axis=1)
    spline = Spline.over(phase)
    prior = PosePrior.over(spline.knots)
    expected = pose_from_points(placement.points)
    share = np.minimum(np.gradient(phase) * LOOKS_PER_CYCLE, 1)[:, None]
    camera_x, camera_y, distance = course.camera.position
    viewpoint = camera_x + course.belt + 1j * camera_y
    yaw = np.radians(course.camera.obliquity_deg(float(np.median(course.advance - course.belt))))

    departure = _smooth(pose_from_points(start) - expected, spline, prior)
    mean, precision = shape_prior(anatomy, yaw, 0)
    shape = mean
    for number, tolerance in enumerate((*COARSE_ROUNDS, *FINE_ROUNDS)):
        pose = expected + spline.at_frames(departure)
        posed = pose_body(pose, shape, viewpoint, distance)
        reach = max(REACH_IN_TOLERANCES * tolerance, LEAST_REACH)
        edges = find_edges(silhouettes.evidence, course.to_crops, posed.seen, reach)
        by_frame, corner = linearise(
            posed, pose, edges.normals, edges.gaps, share * _weights(edges, tolerance)
        )
        if known is not None:
            known(by_frame, pose)
        band, border = spline.gather(by_frame)
        border[:, -1] += prior.pull(departure)
        corner += np.column_stack([precision, precision @ (mean - shape)])
        knot_step, shape_step, certainty = solve_bordered(band + prior.band, border, corner)
        departure, shape = departure + knot_step, shape + shape_step
        if number == len(COARSE_ROUNDS) - 1:
            along = np.zeros(len(shape))
            along[HIP_DEPTH:DROP] = DEPTHS / (DEPTHS @ DEPTHS)
            parallax, parallax_sd = along @ shape, np.sqrt(along @ np.linalg.solve(certainty, along))
            mean, precision = shape_prior(anatomy, yaw, 1 if parallax > 0 else -1)
    pose = expected + spline.at_frames(departure)
    posed = pose_body(pose, shape, viewpoint, distance)
    edges = find_edges(silhouettes.evidence, course.to_crops, posed.seen, LEAST_REACH)
    return Fit(pose, shape, phase, posed, edges, parallax, parallax_sd)


def _smooth(departure: Floats, spline: Spline, prior: PosePrior) -> Floats:
    """Knots for a departure given per frame."""
    by_frame = np.zeros((len(departure), POSE_SIZE, POSE_SIZE + 2))
    by_frame[:, :, :POSE_SIZE] = np.eye(POSE_SIZE) / SEARCH_SD**2
    by_frame[:, :, -1] = departure / SEARCH_SD**2
    band, border = spline.gather(by_frame)
    return solve_bordered(band + prior.band, border, np.array([[1.0, 0.0]]))[0]


def _weights(edges: Edges, tolerance: float) -> Floats:
    """Trust each vertex as far as it has kept to the edge over the walk: little under a hem or a hand."""
    squares = np.square(edges.gaps)
    capped = np.minimum(squares, (3 * tolerance) ** 2)
    noise = tolerance**2 + (edges.contrast * capped).sum(axis=0) / (edges.contrast.sum(axis=0) + 1)
    limit = noise * np.where(edges.gaps > 0, OUTLIER_OUTSIDE**2, OUTLIER_INSIDE**2)
    return edges.contrast / noise / np.square(1 + squares / limit)
