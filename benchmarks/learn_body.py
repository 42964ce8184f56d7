"""Learn templates/body.json: python benchmarks/learn_body.py DATA/truth templates/body.json

With the pose pinned to the truth, the fit finds each person's shape. What is then left between the
outline and the edge, regressed on the pose and the view, is how the flesh bulges.
"""

import sys
from collections import defaultdict
from pathlib import Path

import numpy as np
from truth import read_clips

from kinegait.body import Anatomy, Refiner
from kinegait.body.flesh import CAUSES, causes
from kinegait.body.outline import ASPECT, FOOT_LENGTH, KEYSTONE, OFFSETS, OUTLINE
from kinegait.body.pose import (
    FOOT,
    LEAN,
    LEGS,
    PELVIS_X,
    PELVIS_Y,
    POSE_SIZE,
    SHANK,
    THIGH,
    joint_angles_deg,
    pose_from_points,
)
from kinegait.body.refine import COARSE_ROUNDS, FINE_ROUNDS, edge_weights
from kinegait.camera import transform
from kinegait.conventions import SIDES
from kinegait.floor import find_course
from kinegait.motion import load_template, place
from kinegait.silhouettes import find_passes
from kinegait.sources import open_recording
from kinegait.strikes import find_strikes

# The conditions whose masks show a new walk or a new view, and no bag or coat.
CONDITIONS = ("normal", "oblique", "atypical")
ROUNDS = 4
RIDGE = 0.03
SHAPE = OUTLINE.shape_size
# With the pose known, the outline cannot mislead it, so each vertex may go where it likes.
FREEDOM = np.diag(0.003**2 * (np.arange(SHAPE) >= OFFSETS))


class Lesson:
    """One clip, ready to be fitted with its true pose."""

    def __init__(self, clip):
        recording = open_recording(clip.folder / "masks.npz", clip.meta["fps"])
        self.person = clip.meta["subject"]
        self.silhouettes = silhouettes = next(find_passes(recording)).silhouettes
        self.course = find_course(silhouettes)
        self.placement = place(load_template(), find_strikes(self.course), self.course.clock)
        _, sides = clip.errors(joint_angles_deg(pose_from_points(self.placement.points)), silhouettes.frames)
        self.near = 1 if SIDES[sides[0]] == clip.meta["near_side"] else -1

        self.pose = np.full((len(silhouettes.frames), POSE_SIZE), np.nan)
        for leg, side in zip(LEGS, sides, strict=True):
            hip, knee, ankle = np.radians(clip.angles(silhouettes.frames)[:, side]).T
            self.pose[:, leg.start + np.array([THIGH, SHANK, FOOT])] = np.c_[
                hip, hip - knee, hip - knee + ankle
            ]
        pixels = clip.table[["pelvis_x", "pelvis_y", "neck_x", "neck_y"]].to_numpy()[silhouettes.frames]
        to_plane = np.linalg.inv(silhouettes.to_picture @ self.course.to_scene)
        pelvis, neck = np.swapaxes(transform(to_plane, pixels.reshape(-1, 2, 2)), 0, 1)
        self.pose[:, [PELVIS_X, PELVIS_Y]] = pelvis
        self.pose[:, LEAN] = -np.arctan2(*(neck - pelvis).T)

    def study(self, anatomy):
        """The shape, and the weighted moments [shape, cause, cause + 1] of the causes and the bulges."""
        refiner = Refiner(self.course, self.placement, anatomy)
        refiner.shape_precision = np.linalg.inv(np.linalg.inv(refiner.shape_precision) + FREEDOM)
        start = refiner.start(self.placement.points)
        rounds = COARSE_ROUNDS + FINE_ROUNDS
        fit = refiner.refine(self.silhouettes.evidence, *start, rounds, self.near, self.pose)
        weights = edge_weights(fit.edges, rounds[-1]) * rounds[-1] ** 2
        by_ring = causes(fit.pose, fit.posed, self.near)
        # A leading 1 gives the sums that centre the moments: the clip's mean bulge belongs to its shape.
        moments = np.zeros((SHAPE, CAUSES + 2, CAUSES + 2))
        for number, ring in enumerate(OUTLINE.rings):
            for vertex in range(ring.start, ring.stop):
                entry, own = OUTLINE.offset[vertex], by_ring[:, number]
                terms = np.c_[np.ones(len(own)), own, fit.edges.gaps[:, vertex] + own @ anatomy.flesh[entry]]
                moments[entry] += terms.T @ (terms * weights[:, vertex, None])
        centred = moments - moments[:, :, :1] * moments[:, :1] / (moments[:, :1, :1] + 1e-9)
        return fit.shape, centred[:, 1:-1, 1:]


def learn_anatomy(lessons):
    anatomy = Anatomy(np.zeros((1, SHAPE)), np.zeros((SHAPE, CAUSES)))
    for _ in range(ROUNDS):
        by_person = defaultdict(list)
        for lesson in lessons:
            by_person[lesson.person].append(lesson.study(anatomy))
        people, moments = (
            np.array([np.mean([study[part] for study in studies], axis=0) for studies in by_person.values()])
            for part in range(2)
        )
        # The camera is not the person's, and the foot's mean length would trade against its outline.
        people[:, [KEYSTONE, ASPECT]] = 0
        people[:, FOOT_LENGTH] -= people[:, FOOT_LENGTH].mean()
        pooled = moments.mean(axis=0)
        flesh = np.linalg.solve(pooled[..., :-1] + RIDGE * np.eye(CAUSES), pooled[..., -1:])
        anatomy = Anatomy(people, flesh[..., 0])
    return anatomy


def read_lessons(truth):
    return [Lesson(clip) for clip in read_clips(truth, CONDITIONS)]


if __name__ == "__main__":
    truth, output = map(Path, sys.argv[1:])
    output.write_text(learn_anatomy(read_lessons(truth)).to_json())
