"""The body's kernels against slow twins."""

import numpy as np
import pytest

from kinegait.model import OUTLINE, Pose, pose_body, shipped_body
from kinegait.model.correctives import (
    CLOTH_LAGS,
    HIGHS,
    LOWS,
    MOST_SLANT,
    RING_OF_VERTEX,
    bulged,
    pose_predictors,
    view_predictors,
)
from kinegait.model.outline import LENGTHS
from kinegait.model.pose import FOOT, LEGS, SHANK, TOES, joint_angles

RANDOM = np.random.default_rng(0)
POSE, CYCLES = RANDOM.normal(0, 0.6, (9, len(Pose))), np.cumsum(RANDOM.uniform(0.02, 0.08, 9))
SHAPE = shipped_body().mean + RANDOM.normal(0, 0.01, len(OUTLINE.names))


@pytest.fixture(scope="module")
def posed():
    return pose_body(POSE, SHAPE, np.zeros((len(POSE), 2, 4)))


def test_a_vertex_is_the_pelvis_plus_its_turned_arms(posed):
    angles = POSE.copy()
    angles[:, LEGS[:, TOES]] += angles[:, LEGS[:, FOOT]]
    turns = np.exp(1j * angles[:, OUTLINE.angle])
    arms = (
        OUTLINE.rest + SHAPE[: len(LENGTHS)] @ OUTLINE.stretch + OUTLINE.outward * SHAPE[OUTLINE.offset, None]
    )
    pelvis, twist = (POSE[:, [x, x + 1]] @ [[1], [1j]] for x in (Pose.PELVIS_X, Pose.TWIST_X))
    assert posed.points == pytest.approx(pelvis + twist * OUTLINE.leg_sign + (turns * arms).sum(axis=2))
    assert posed.normals == pytest.approx((turns * OUTLINE.outward).sum(axis=2))


def test_the_predictors_of_the_pose_are_in_the_order_of_the_body_file():
    angles = np.dstack([joint_angles(POSE), POSE[:, LEGS[:, FOOT]]])
    angles[..., 0] -= POSE[:, [Pose.LEAN]]
    angles, limbs = angles.clip(LOWS, HIGHS), POSE[:, LEGS[:, : SHANK + 1]]
    swings = [
        limbs - np.apply_along_axis(lambda limb, lag=lag: np.interp(CYCLES - lag, CYCLES, limb), 0, limbs)
        for lag in CLOTH_LAGS
    ]
    legs = np.dstack([angles, angles**2, 0.7 * np.dstack([angles, angles[..., 1::2] ** 2, *swings])])
    assert pose_predictors(POSE, CYCLES, 0.7) == pytest.approx(np.hstack([legs, legs.mean(axis=1)[:, None]]))


def test_the_outline_bulges_by_its_predictors_times_the_correctives(posed):
    edge, correctives, slants = OUTLINE.edge, shipped_body().correctives, posed.points.conj()
    of_pose, of_view = pose_predictors(POSE, CYCLES, 0.7), view_predictors(posed.normals, slants, -0.6)
    slant = (slants * posed.normals.conj()).real[:, edge].clip(-MOST_SLANT, MOST_SLANT)
    assert of_view == pytest.approx(np.dstack([slant**2, abs(slant), -0.6 * slant * OUTLINE.leg_sign[edge]]))
    expected, predictors = posed.points.copy(), np.dstack([of_pose[:, RING_OF_VERTEX], of_view])
    expected[:, edge] += posed.normals[:, edge] * (predictors * correctives[OUTLINE.offset[edge]]).sum(axis=2)
    assert bulged(posed.points, posed.normals, of_pose, of_view, correctives) == pytest.approx(expected)
