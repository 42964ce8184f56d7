"""The Gauss-Newton equations for moving vertices along given directions."""

import numpy as np

from kinegait.body.outline import ASPECT, KEYSTONE, OFFSETS, OUTLINE, Complexes
from kinegait.body.pose import PELVIS_X, PELVIS_Y, POSE_SIZE, SEGMENTS, TWIST_X, TWIST_Y
from kinegait.body.posing import ANGLE_OF_ARM, KEYSTONE_PIVOT, LENGTH_OF_ARM, Posed
from kinegait.compiled import kernel
from kinegait.conventions import Floats, Ints

# The entries of pose and shape that many vertices share. Only its own offset is left to each vertex.
SHARED = POSE_SIZE + OFFSETS


def linearise(
    posed: Posed, pose: Floats, normals: Complexes, gaps: Floats, weights: Floats
) -> tuple[Floats, Floats]:
    """J'WJ with J'W gaps as a last column, in two parts.

    The pose's rows are [frame, pose, pose + shape + 1], and the shape's are [shape, shape + 1].
    """
    by_frame, total = _accumulate(
        (posed.true - pose[:, PELVIS_X, None], posed.turns, posed.arms, posed.sight),
        (OUTLINE.stretch, OUTLINE.leg_sign, OUTLINE.offset, ANGLE_OF_ARM, LENGTH_OF_ARM),
        normals,
        gaps,
        weights,
        OUTLINE.shape_size,
    )
    total[OFFSETS:, :OFFSETS] = total[:OFFSETS, OFFSETS:-1].T
    return by_frame, total


@kernel
def _accumulate(
    posed: tuple[Complexes, Complexes, Complexes, Complexes],
    tables: tuple[Complexes, Floats, Ints, Ints, Ints],
    normals: Complexes,
    gaps: Floats,
    weights: Floats,
    shape_size: int,
) -> tuple[Floats, Floats]:
    from_pelvis, turns, arms, sight = posed
    stretch, leg_sign, offset, angle_of_arm, length_of_arm = tables
    frames, vertices = gaps.shape
    by_frame = np.zeros((frames, POSE_SIZE, POSE_SIZE + shape_size + 1))
    total = np.zeros((shape_size, shape_size + 1))
    slopes = np.zeros(SHARED)
    block = np.zeros((SHARED, SHARED))
    for frame in range(frames):
        block[:] = 0
        for vertex in range(vertices):
            weight, gap = weights[frame, vertex], gaps[frame, vertex]
            if weight == 0:
                continue
            normal, side = normals[frame, vertex], leg_sign[vertex]
            slopes[:] = 0
            slopes[PELVIS_X], slopes[PELVIS_Y] = normal.real, normal.imag
            slopes[TWIST_X], slopes[TWIST_Y] = side * normal.real, side * normal.imag
            for arm in range(SEGMENTS):
                # Times a vector in the segment's own frame, its real part is the share along the normal.
                facing = normal.conjugate() * turns[frame, angle_of_arm[vertex, arm]]
                slopes[angle_of_arm[vertex, arm]] -= (facing * arms[vertex, arm]).imag
                slopes[POSE_SIZE + length_of_arm[vertex, arm]] += (facing * stretch[vertex, arm]).real
            ray, place = sight[frame, vertex], from_pelvis[frame, vertex]
            slopes[POSE_SIZE + KEYSTONE] = normal.real * ray.real * (place.imag - KEYSTONE_PIVOT)
            slopes[POSE_SIZE + ASPECT] = normal.real * place.real

            # An offset moves its vertex along the normal, so its slope is 1.
            own = offset[vertex]
            for row in range(SHARED):
                weighted = weight * slopes[row]
                if weighted == 0:
                    continue
                for column in range(SHARED):
                    block[row, column] += weighted * slopes[column]
                if row < POSE_SIZE:
                    by_frame[frame, row, POSE_SIZE + own] += weighted
                    by_frame[frame, row, -1] += weighted * gap
                else:
                    total[row - POSE_SIZE, own] += weighted
                    total[row - POSE_SIZE, -1] += weighted * gap
            total[own, own] += weight
            total[own, -1] += weight * gap
        for row in range(SHARED):
            for column in range(SHARED):
                if row < POSE_SIZE:
                    by_frame[frame, row, column] += block[row, column]
                elif column >= POSE_SIZE:
                    total[row - POSE_SIZE, column - POSE_SIZE] += block[row, column]
    return by_frame, total
