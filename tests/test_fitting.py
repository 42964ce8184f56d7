"""The solver's kernels against slow twins, and what its terms add."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from kinegait.calibration.camera import Parameter
from kinegait.errors import NoWalkError
from kinegait.fitting import fit_pass
from kinegait.fitting.colours import colours_at
from kinegait.fitting.contours import find_contours
from kinegait.fitting.drawing import draw_body
from kinegait.fitting.edges import FOUND, covering_pieces, find_edges
from kinegait.fitting.equations import POSE, SHAPE, SHARED, Equations
from kinegait.fitting.slopes import BUILD, CAMERA, GAP, ROW_SIZE, slopes_in_picture
from kinegait.fitting.solver import Schedule, solve
from kinegait.fitting.spline import Spline
from kinegait.fitting.terms.cycle import OwnCycle
from kinegait.fitting.terms.floor import on_floor, sliding
from kinegait.fitting.terms.outline import NOTHING_COVERED, OnOutline
from kinegait.fitting.terms.priors import UsualBody, usual_camera
from kinegait.model import OUTLINE, Build, Pose, shipped_body
from kinegait.model.body import SHIPPED
from kinegait.model.pose import FOOT, LEGS, SHANK
from kinegait.silhouettes import CERTAIN, find_passes
from kinegait.sources import open_recording

EDGE = np.r_[OUTLINE.edge]


@pytest.fixture(scope="module")
def fitted(clip):
    return fit_pass(next(find_passes(open_recording(clip.masks, fps=30))))


def drawn(fit, silhouettes):
    masks = draw_body(fit, silhouettes.evidence.shape[1:], np.ones(len(fit.pose), bool)) > 0
    return np.array([cv2.blur(mask.astype(np.float32), (3, 3)) for mask in masks])


def test_slopes_are_the_derivatives_of_the_pixels(fitted):
    camera = fitted.fit.course.camera.changed(pitch=0.2, barrel=0.4, heading=0.2)
    fit = replace(fitted.fit, course=replace(fitted.fit.course, camera=camera))
    direction, step = 0.6 - 0.8j, 1e-6
    rows = slopes_in_picture(fit, EDGE, np.outer(fit.scales, np.full(len(EDGE), direction))).mT

    def slope(**changes):
        before, after = (
            f.view.to_crops(f.posed.points, f.posed.depths)[:, EDGE] for f in (fit, replace(fit, **changes))
        )
        return pytest.approx(((after - before) * np.conj(direction)).real / step, abs=0.05)

    for entry in Pose:
        assert rows[..., entry] == slope(departure=fit.departure + step * np.eye(len(Pose))[entry]), entry
    for entry in Parameter:
        moved = camera.moved(step * np.eye(len(Parameter))[entry])
        assert rows[..., CAMERA.start + entry] == slope(course=replace(fit.course, camera=moved)), entry
    entries = np.arange(len(fit.shape))
    for entry in Build:
        assert rows[..., BUILD.start + entry] == slope(shape=fit.shape + step * (entries == entry)), entry
    assert rows[..., -1] == slope(shape=fit.shape + step * (entries >= len(Build)))


def test_the_banded_solution_is_that_of_the_dense_equations():
    random = np.random.default_rng(0)
    spline = Spline.over(np.linspace(0, 0.3, 9))
    rows, (gaps, weights) = random.normal(size=(9, len(EDGE), ROW_SIZE)), random.random((2, 9, len(EDGE)))
    knots, own = spline.knots * POSE, 0.01 * random.normal(size=(spline.knots, POSE, 2))
    equations = Equations(spline)
    roots = np.sqrt(weights)
    equations.add_rows((rows * roots[..., None]).mT.astype(np.float32, "C"), gaps * roots, EDGE)
    equations.band[..., 0] += 1
    equations.add_prior(slice(SHARED), np.eye(SHARED), np.zeros(SHARED))
    equations.add_unknowns(own, np.eye(2), np.array([1.0, 2.0]))
    solution = equations.solve()

    dense = np.zeros((9, len(EDGE), knots + SHARED + 2))
    blend = spline.at_frames(np.eye(spline.knots))
    dense[..., :knots] = np.einsum("fk,fvp->fvkp", blend, rows[..., :POSE]).reshape(9, len(EDGE), -1)
    dense[..., knots : knots + GAP - POSE] = rows[..., POSE:GAP]
    dense[:, EDGE, knots + SHAPE.start + OUTLINE.offset[EDGE]] = rows[..., -1]
    dense = dense.reshape(-1, dense.shape[-1])
    normal = dense.T * weights.ravel() @ dense + np.eye(dense.shape[1])
    normal[:knots, -2:] = own.reshape(-1, 2)
    normal[-2:, :knots] = own.reshape(-1, 2).T
    pull = dense.T @ (weights * gaps).ravel() + np.r_[np.zeros(knots + SHARED), 1, 2]
    steps, variances = np.linalg.solve(normal, pull), np.diag(np.linalg.inv(normal))
    assert np.r_[solution.knots.ravel(), solution.shared] == pytest.approx(steps[:-2], abs=2e-4)
    assert solution.variance(3) == pytest.approx(variances[knots + 3], rel=1e-3)
    assert solution.draw(5000).var(axis=1).ravel() == pytest.approx(variances[:knots], rel=0.1)


def test_edges_and_contours_are_found_where_a_wider_body_has_them(fitted):
    fit, swell = fitted.fit, 0.006
    shades = [
        drawn(
            replace(fit, shape=fit.shape + by * (np.arange(len(fit.shape)) >= len(Build))), fitted.silhouettes
        )
        for by in (0, swell)
    ]
    own, wider = (find_edges(((2 * shade - 1) * CERTAIN).astype(np.int8), fit, 0.03) for shade in shades)
    assert np.median(
        (wider.gaps - own.gaps)[(own.outcomes == FOUND) & (wider.outcomes == FOUND)]
    ) == pytest.approx(swell, abs=0.0015)
    own, wider = (
        find_contours((200 * shade).astype(np.uint8)[..., None].repeat(3, -1), fit) for shade in shades
    )
    assert np.median((wider.gaps - own.gaps)[own.sureness > 0.5]) == pytest.approx(swell, abs=0.003)


def test_pieces_cover_what_their_polygons_do(fitted):
    fit, random = fitted.fit, np.random.default_rng(0)
    pixels = fit.pixels[:, EDGE] + random.normal(0, 6, (len(fit.pose), len(EDGE), 2)) @ [1, 1j]
    bits = covering_pieces(fit, pixels, fitted.silhouettes.evidence.shape[1])[::10]
    slow = [
        [
            [
                cv2.pointPolygonTest(
                    outline[piece].astype(np.complex64).view(np.float32).reshape(-1, 2),
                    (p.real, p.imag),
                    False,
                )
                > 0
                for piece in OUTLINE.pieces
            ]
            for p in points
        ]
        for outline, points in zip(fit.pixels[::10], pixels[::10], strict=True)
    ]
    assert np.mean(slow @ 2 ** np.arange(len(OUTLINE.pieces)) == bits) > 0.95


def test_colours_are_interpolated():
    crops = np.random.default_rng(0).integers(256, size=(2, 4, 5, 3), dtype=np.uint8)
    inside, outside = colours_at(crops, np.array([1]), np.array([[2.25 + 1.5j, 4.5 + 1j]]))[0]
    assert inside == pytest.approx(np.einsum("r,c,rck->k", [0.5, 0.5], [0.75, 0.25], crops[1, 1:3, 2:4]))
    assert np.isnan(outside).all()


def test_the_floor_holds_a_planted_foot_that_cannot_be_seen(fitted):
    fit, evidence = fitted.fit, fitted.silhouettes.evidence.copy()
    evidence[:, int(fit.pixels.imag.max() - 0.2 * fit.scales.mean()) :] = 0
    departure = fit.departure.copy()
    departure[:, LEGS[:, FOOT]] += 0.08
    departure[:, LEGS[:, SHANK]] += 0.03 * np.sin(np.arange(len(departure)) / 2)[:, None]
    start = replace(fit, departure=departure)
    terms = [OnOutline(evidence, NOTHING_COVERED), usual_camera, UsualBody(), OwnCycle.of(start)]
    free, held = (
        solve(start, terms + floor, Schedule((0.01, 0.006, 0.004)))[0] for floor in ([], [on_floor])
    )
    assert sliding(held, fitted.support.measured) < 0.75 * sliding(free, fitted.support.measured)


def test_rounds_end_once_the_fit_has_settled(fitted):
    def rounds(fit):
        seen = []
        terms = [OnOutline(fitted.silhouettes.evidence, NOTHING_COVERED), on_floor, usual_camera, UsualBody()]
        solve(
            fit, [*terms, OwnCycle.of(fit), lambda *_: seen.append(1)], Schedule([0.006] * 9, settled_deg=1)
        )
        return len(seen)

    bent = fitted.fit.departure + 0.08 * (np.arange(POSE) == Pose.SHANK_0)
    assert rounds(fitted.fit) < rounds(replace(fitted.fit, departure=bent)) < 9


@pytest.mark.parametrize("unknown", ["of a knot", "shared"])
def test_equations_without_a_minimum_are_refused(fitted, unknown):
    def upside_down(fit, equations, tolerance):
        (equations.corner if unknown == "shared" else equations.band[3])[0, 0] = -1e12

    with pytest.raises(NoWalkError, match="does not look like a person"):
        solve(fitted.fit, [usual_camera, UsualBody(), OwnCycle.of(fitted.fit), upside_down], Schedule([0.01]))


def test_the_body_file_says_what_it_is_and_reads_back_the_same():
    assert "Rendered clips of" in shipped_body().learnt_from
    assert shipped_body().to_json() == SHIPPED.read_text()
