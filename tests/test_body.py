"""The body model's kernels against slow, obvious twins."""

import cv2
import numpy as np
import pytest

from kinegait.body.edges import ADRIFT, FOUND, HIDDEN, UNKNOWN, find_edges
from kinegait.body.habits import PosePrior
from kinegait.body.linearise import linearise
from kinegait.body.outline import OFFSETS, OUTLINE
from kinegait.body.pose import LEGS, PELVIS_Y, POSE_SIZE
from kinegait.body.posing import as_xy, pose_body
from kinegait.body.spline import Spline, solve_bordered
from kinegait.camera import transform

TO_CROP = np.array([[[400.0, 0, 200], [0, -400, 420], [0, 0, 1]]])
SHAPE = np.zeros(OUTLINE.shape_size)


def striding(spread=0.4):
    pose = np.zeros((1, POSE_SIZE))
    pose[:, PELVIS_Y], pose[:, LEGS[0]], pose[:, LEGS[1]] = 0.52, spread, -spread
    return pose


def posed(pose, shape=SHAPE):
    return pose_body(pose, shape, 0, np.array([1 + 0.6j]), 3.0)


def silhouette(pose, shape=SHAPE):
    large = np.zeros((4 * 440, 4 * 400), np.uint8)
    outline = np.round(4 * transform(TO_CROP, as_xy(posed(pose, shape).seen))[0] + 1.5).astype(np.int32)
    for ring in OUTLINE.rings:
        cv2.fillPoly(large, [outline[ring]], 254)
    return (cv2.resize(large, (400, 440), interpolation=cv2.INTER_AREA)[None] - 127.0).astype(np.int8)


def test_edges_are_found_at_their_distance():
    swollen = SHAPE + 0.01 * (np.arange(len(SHAPE)) >= OFFSETS)
    edges = find_edges(silhouette(striding(), swollen), TO_CROP, posed(striding()).seen, 0.03)
    found = edges.outcomes == FOUND
    assert found.sum() > 0.8 * OUTLINE.measured.sum()
    assert np.percentile(edges.gaps[found], [10, 90]) == pytest.approx([0.01, 0.01], abs=0.001)


def test_no_edge_is_invented():
    seen = posed(striding(0.02)).seen
    shanks = OUTLINE.measured & (OUTLINE.leg_sign != 0) & (abs(seen[0].imag - 0.2) < 0.08)
    overlapping = find_edges(silhouette(striding(0.02)), TO_CROP, seen, 0.03).outcomes[0, shanks]
    assert (overlapping == HIDDEN).mean() == (overlapping == FOUND).mean() == 0.5
    for level, outcome in ((0, UNKNOWN), (-127, ADRIFT)):
        edges = find_edges(np.full((1, 440, 400), level, np.int8), TO_CROP, seen, 0.03)
        assert (edges.outcomes[0, shanks] == outcome).all()
        assert not edges.contrast.any()


def test_the_equations_match_finite_differences():
    random = np.random.default_rng(0)
    pose = striding()
    normals = find_edges(silhouette(pose), TO_CROP, posed(pose).seen, 0.03).normals
    gaps, weights = random.normal(size=normals.shape), random.random(normals.shape) * OUTLINE.measured

    def along_normals(change):
        return (posed(pose + change[:POSE_SIZE], change[POSE_SIZE:]).seen * normals.conj()).real[0]

    steps = 1e-6 * np.eye(POSE_SIZE + len(SHAPE))
    jacobian = np.transpose([(along_normals(step) - along_normals(-step)) / 2e-6 for step in steps])
    expected = jacobian.T * weights @ np.c_[jacobian, gaps[0]]
    by_frame, corner = linearise(posed(pose), pose, normals, gaps, weights)
    # The kernel takes an offset to act exactly along the normal.
    assert by_frame[0] == pytest.approx(expected[:POSE_SIZE], abs=0.03)
    assert corner == pytest.approx(expected[POSE_SIZE:, POSE_SIZE:], abs=0.03)


def test_the_banded_solve_matches_a_dense_one():
    random = np.random.default_rng(1)
    frames, shapes = 25, 3
    spline = Spline.over(np.sort(random.random(frames)) / 2)
    prior, unknowns = PosePrior.over(spline.knots), spline.knots * POSE_SIZE
    rows = random.normal(size=(frames, 30, POSE_SIZE + shapes + 1))
    moments = np.swapaxes(rows, 1, 2) @ rows
    band, border = spline.gather(np.ascontiguousarray(moments[:, :POSE_SIZE]))
    knots, shape = solve_bordered(band + prior.band, border, moments[:, POSE_SIZE:-1, POSE_SIZE:].sum(axis=0))

    basis = np.kron(spline.at_frames(np.eye(spline.knots)), np.eye(POSE_SIZE)).reshape(frames, POSE_SIZE, -1)
    dense = np.concatenate([rows[..., :POSE_SIZE] @ basis, rows[..., POSE_SIZE:]], axis=-1).reshape(
        frames * 30, -1
    )
    system = (dense.T @ dense)[:-1]
    system[:unknowns, :unknowns] -= [prior.pull(unit.reshape(-1, POSE_SIZE)) for unit in np.eye(unknowns)]
    assert np.r_[knots.ravel(), shape] == pytest.approx(
        np.linalg.solve(system[:, :-1], system[:, -1]), abs=1e-6
    )
