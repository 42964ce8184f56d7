"""Vote limb by limb from the floor up, then recurse on a finer grid and shorter windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, POINTS, TOE, Floats
from kinegait.evidence.voting import depth_maps, vote
from kinegait.floor.side_view import BOTTOM, CELL, SideView
from kinegait.motion import Placement

STEPS = np.linspace(-1, 1, 5)
# Each level's window (the standard deviation of a Gaussian, in cycles) and reach (in body heights).
LEVELS = ((0.5, 0.04), (0.07, 0.05), (0.035, 0.02))
# The votes, in cells per disc, that a move to the end of the reach must gain to be worth it.
RELUCTANCE = 0.12
# The accumulator's peak is the mean of its cells weighted by exp(votes / this), which falls between cells.
PEAK_SOFTNESS = 0.06
# Where the legs are this close, in body heights, the silhouette's middle is neither's, so discs shrink.
OVERLAP, SHRUNK = 0.09, 0.6


@dataclass(frozen=True)
class Limb:
    """discs: (from point, to point, share of the way, distance in front of that, radius). carries: share per point."""

    name: str
    discs: tuple[tuple[int, int, float, float, float], ...]
    carries: dict[int, float]
    vertical_reach: float


LIMBS = (
    Limb(
        "ankle",
        (
            (KNEE, ANKLE, 0.7, 0, 0.032),
            (KNEE, ANKLE, 1.0, 0, 0.03),
            (HEEL, ANKLE, 0.6, 0, 0.024),
            (HEEL, TOE, 0.55, 0.02, 0.02),
            (HEEL, TOE, 1.05, 0.014, 0.014),
        ),
        {KNEE: 0.5, ANKLE: 1, HEEL: 1, TOE: 1},
        0.8,
    ),
    Limb(
        "toe", ((HEEL, TOE, 0.7, 0.018, 0.018), (HEEL, TOE, 1.1, 0.013, 0.013)), {TOE: 0.5, HEEL: -0.15}, 1.0
    ),
    Limb(
        "knee",
        ((HIP, KNEE, 0.7, 0.008, 0.046), (HIP, KNEE, 1.0, 0.002, 0.04), (KNEE, ANKLE, 0.3, -0.007, 0.038)),
        {KNEE: 1},
        0.3,
    ),
    Limb("hip", ((HIP, KNEE, 0.1, 0.016, 0.055), (HIP, KNEE, 0.45, 0.013, 0.05)), {HIP: 0.5}, 0.1),
)


@dataclass(frozen=True)
class Search:
    """points: [frame, leg, point, xy]. accumulators: by limb, [level, frame, leg, forward step, upward step]."""

    points: Floats
    accumulators: dict[str, Floats]


def gather_evidence(view: SideView, placement: Placement) -> Search:
    """The strikes have fixed rotation, horizontal scale and phase; the picture votes on the position."""
    depths = depth_maps(view.evidence)
    corner = np.column_stack([view.first_columns * CELL, np.full(len(depths), BOTTOM)])[:, None, None]
    frames_per_cycle = 1 / np.median(np.diff(placement.phase[:, 0]))
    accumulators: dict[str, list[Floats]] = {limb.name: [] for limb in LIMBS}

    def descend(points: Floats, levels: tuple[tuple[float, float], ...]) -> Floats:
        if not levels:
            return points
        (window, reach), finer = levels[0], levels[1:]
        for limb in LIMBS:
            carried = np.array([limb.carries.get(point, 0.0) for point in range(len(POINTS))])
            moves = reach * carried[:, None] * np.diag([1, limb.vertical_reach])[:, None]
            votes = _pool(
                _ballot(limb, (points - corner) / CELL, moves / CELL, depths), window * frames_per_cycle
            )
            accumulators[limb.name].append(votes)
            points = points + np.tensordot(_peak(votes), moves, 1)
        return descend(points, finer)

    points = descend(placement.points, LEVELS)
    return Search(points, {name: np.array(votes) for name, votes in accumulators.items()})


def _ballot(limb: Limb, points: Floats, moves: Floats, depths: Floats) -> Floats:
    """Each frame's votes per disc, with points and their moves [parameter, point, xy] in cells."""
    blend = np.zeros((len(limb.discs), len(POINTS)))
    for disc, (start, end, share, _, _) in enumerate(limb.discs):
        blend[disc, [start, end]] = 1 - share, share
    lifts, radii = np.array([disc[3:] for disc in limb.discs]).T / CELL
    starts, ends = np.array([disc[:2] for disc in limb.discs]).T
    bones = points[:, :, ends] - points[:, :, starts]
    fronts = bones[..., ::-1] * [-1, 1] / np.linalg.norm(bones, axis=-1, keepdims=True)
    samples = blend @ points + lifts[:, None] * fronts
    apart = np.linalg.norm(samples - samples[:, ::-1], axis=-1) * CELL / OVERLAP
    shifts = np.broadcast_to((blend @ moves)[:, None, None], (2, *samples.shape)).copy()
    return vote(depths, samples, shifts, radii * np.clip(apart, SHRUNK, 1), STEPS) / len(limb.discs)


def _pool(votes: Floats, window_frames: float) -> Floats:
    """Each frame's accumulator gathers the votes of the frames around it."""
    weights = cv2.getGaussianKernel(2 * int(2.5 * window_frames + 1) + 1, window_frames)
    pooled = cv2.sepFilter2D(votes.reshape(len(votes), -1), -1, np.ones(1), weights)
    return pooled.reshape(votes.shape)


def _peak(votes: Floats) -> Floats:
    """[frame, leg, parameter]"""
    scores = votes - RELUCTANCE * np.add.outer(STEPS**2, STEPS**2)
    weights = np.exp((scores - scores.max(axis=(2, 3), keepdims=True)) / PEAK_SOFTNESS)
    moments = np.stack([weights.sum(axis=3) @ STEPS, weights.sum(axis=2) @ STEPS], axis=-1)
    return moments / weights.sum(axis=(2, 3))[..., None]
