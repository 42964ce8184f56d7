"""Vote limb by limb from the floor up, then again around the winners, in shorter windows."""

from dataclasses import dataclass

import cv2
import numpy as np

from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, POINTS, TOE, Floats
from kinegait.evidence.voting import depth_maps, vote
from kinegait.floor.side_view import BOTTOM, CELL, SideView
from kinegait.motion import Placement

STEPS = np.linspace(-1, 1, 5)
# Each level's window (the standard deviation of a Gaussian, in cycles) and reach (in body heights).
LEVELS = ((0.25, 0.03), (0.07, 0.045), (0.025, 0.022))
# An accumulator's peak is the mean of its cells weighted by exp(votes / this), so it falls between cells.
PEAK_SOFTNESS = 0.06


@dataclass(frozen=True)
class Limb:
    """A few discs that should lie in the silhouette, and the points that move to put them there.

    discs: (from point, to point, share of the way, distance in front of that, radius).
    carries: the share of a move that each point makes.
    reluctance: the votes per disc, in cells, that a move to the end of the reach must gain.
    """

    name: str
    discs: tuple[tuple[int, int, float, float, float], ...]
    carries: dict[int, float]
    vertical_reach: float
    reluctance: float


LIMBS = (
    Limb(
        "ankle",
        discs=(
            (KNEE, ANKLE, 0.7, -0.003, 0.029),
            (KNEE, ANKLE, 1.0, 0.0, 0.029),
            (HEEL, TOE, 0.15, 0.021, 0.021),
            (HEEL, TOE, 0.6, 0.021, 0.021),
        ),
        carries={KNEE: 0.35, ANKLE: 1, HEEL: 1, TOE: 0.8},
        vertical_reach=0.7,
        reluctance=0.05,
    ),
    Limb(
        "toe",
        discs=((HEEL, TOE, 0.8, 0.013, 0.015), (HEEL, TOE, 1.3, 0.007, 0.012)),
        carries={TOE: 0.4},
        vertical_reach=1.0,
        reluctance=0.08,
    ),
    Limb(
        "knee",
        discs=(
            (HIP, KNEE, 0.7, 0.007, 0.036),
            (HIP, KNEE, 1.0, 0.002, 0.031),
            (KNEE, ANKLE, 0.3, -0.007, 0.03),
        ),
        carries={KNEE: 1},
        vertical_reach=0.2,
        reluctance=0.2,
    ),
    Limb(
        "hip",
        discs=((HIP, KNEE, 0.1, 0.016, 0.049), (HIP, KNEE, 0.45, 0.013, 0.045)),
        carries={HIP: 0.6},
        vertical_reach=0.1,
        reluctance=0.12,
    ),
)


@dataclass(frozen=True)
class Search:
    """points: [frame, leg, point, xy]. accumulators: by limb, [level, frame, leg, forward, up]."""

    points: Floats
    accumulators: dict[str, Floats]


def gather_evidence(view: SideView, placement: Placement) -> Search:
    """The strikes have fixed rotation, horizontal scale and phase; the picture votes on the position."""
    depths = depth_maps(view.evidence)
    corner = np.column_stack([view.first_columns * CELL, np.full(len(depths), BOTTOM)])[:, None, None]
    frames_per_cycle = 1 / float(np.median(np.diff(placement.phase[:, 0])))
    accumulators: dict[str, list[Floats]] = {limb.name: [] for limb in LIMBS}

    points = placement.points
    # Each level searches around what the one before it found.
    for window, reach in LEVELS:
        for limb in LIMBS:
            carried = np.array([limb.carries.get(point, 0.0) for point in range(len(POINTS))])
            moves = reach * carried[:, None] * np.diag([1, limb.vertical_reach])[:, None]
            ballot = _ballot(limb, (points - corner) / CELL, moves / CELL, depths)
            votes = _pool(ballot, window * frames_per_cycle)
            accumulators[limb.name].append(votes)
            points = points + np.tensordot(_peak(votes, limb.reluctance), moves, 1)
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
    return vote(depths, samples, blend @ moves, radii, STEPS) / len(limb.discs)


def _pool(votes: Floats, window_frames: float) -> Floats:
    """Each frame's accumulator gathers the votes of the frames around it."""
    weights = cv2.getGaussianKernel(2 * int(2.5 * window_frames + 1) + 1, window_frames)
    pooled = cv2.sepFilter2D(votes.reshape(len(votes), -1), -1, np.ones(1), weights)
    return np.asarray(pooled, float).reshape(votes.shape)


def _peak(votes: Floats, reluctance: float) -> Floats:
    """[frame, leg, parameter]"""
    scores = votes - reluctance * np.add.outer(STEPS**2, STEPS**2)
    weights = np.exp((scores - scores.max(axis=(2, 3), keepdims=True)) / PEAK_SOFTNESS)
    moments = np.stack([weights.sum(axis=3) @ STEPS, weights.sum(axis=2) @ STEPS], axis=-1)
    return moments / weights.sum(axis=(2, 3))[..., None]
