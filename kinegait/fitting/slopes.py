"""How the body's vertices move with the unknowns: the rows of the Jacobian.

They are [frame, unknown, vertex] in single precision, so that the loops over the vertices vectorise.
"""

import numpy as np

from kinegait.calibration.camera import Parameter
from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Ints
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE, Build, Pose
from kinegait.model.outline import LENGTHS
from kinegait.model.pose import FOOT, SEGMENTS, TOES
from kinegait.model.posing import STANCE_DEPTHS

single = np.float32
# A row has the pose, the camera, the build, a place for its gap, and last the vertex's own offset.
CAMERA = slice(len(Pose), len(Pose) + len(Parameter))
BUILD = slice(CAMERA.stop, CAMERA.stop + len(Build))
GAP, OFFSET, ROW_SIZE = range(BUILD.stop, BUILD.stop + 3)
_CAMERA, _BUILD = CAMERA.start, BUILD.start
# The first three entries are the pelvis, so they hold how the row changes with the vertex's x, y and z.
_X, _Y, _Z = Pose.PELVIS_X.value, Pose.PELVIS_Y.value, Pose.PELVIS_Z.value


def slopes_in_plane(fit: Fit, vertices: Ints, directions: Complexes) -> Floats:
    """For moving the vertices along `directions` [frame, vertex] of the sagittal plane."""
    rows = np.zeros((len(directions), ROW_SIZE, len(vertices)), single)
    rows[:, _X], rows[:, _Y] = directions.real, directions.imag
    return _with_body(fit, vertices, rows)


def slopes_in_picture(fit: Fit, vertices: Ints, directions: Complexes) -> Floats:
    """For moving them along `directions` [frame, vertex] of the picture, in body heights."""
    course, view = fit.course, fit.view
    rows = _through_camera(
        (view.matrices, course.camera.matrix_slopes(course.advance, course.progress), view.barrel),
        (fit.posed.points, fit.posed.depths),
        vertices,
        directions * (view.unit / fit.scales)[:, None],
    )
    return _with_body(fit, vertices, rows)


def _with_body(fit: Fit, vertices: Ints, rows: Floats) -> Floats:
    segments = fit.posed.arms, OUTLINE.stretch, OUTLINE.outward, OUTLINE.angle
    _through_segments(fit.posed.turns, segments, vertices, rows)
    _through_sides(OUTLINE.leg_sign, fit.posed.usual_depths, vertices, rows)
    return rows


@kernel
def _through_camera(
    camera: tuple[Floats, Floats, float],
    places: tuple[Complexes, Floats],
    vertices: Ints,
    directions: Complexes,
) -> Floats:
    """Rows with the pelvis and the camera filled in. A pixel is u / sqrt(1 + barrel |u|^2)."""
    matrices, matrix_slopes, barrel = camera
    points, depths = places
    count = len(vertices)
    rows = np.zeros((len(points), ROW_SIZE, count), single)
    x, y, z = np.empty(count, single), np.empty(count, single), np.empty(count, single)
    # The derivatives by the three homogeneous coordinates.
    a, b, c = np.empty(count, single), np.empty(count, single), np.empty(count, single)
    for frame, m in enumerate(matrices):
        for at, vertex in enumerate(vertices):
            x[at], y[at], z[at] = (
                points[frame, vertex].real,
                points[frame, vertex].imag,
                depths[frame, vertex],
            )
            a[at], b[at] = directions[frame, at].real, directions[frame, at].imag
        right, down, away = _row(m, 0), _row(m, 1), _row(m, 2)
        for at in range(count):
            near = single(1) / _times(away, x[at], y[at], z[at])
            u, v = near * _times(right, x[at], y[at], z[at]), near * _times(down, x[at], y[at], z[at])
            shrink = single(1) / np.sqrt(max(single(1) + single(barrel) * (u * u + v * v), single(0.05)))
            radial = shrink * shrink * shrink * (u * a[at] + v * b[at])
            a[at] = near * (shrink * a[at] - single(barrel) * radial * u)
            b[at] = near * (shrink * b[at] - single(barrel) * radial * v)
            c[at] = -(a[at] * u + b[at] * v)
            rows[frame, _CAMERA + Parameter.BARREL.value, at] = single(-0.5) * (u * u + v * v) * radial
        for axis in range(3):
            along = single(m[0, axis]), single(m[1, axis]), single(m[2, axis]), single(0)
            for at in range(count):
                rows[frame, _X + axis, at] = _times(along, a[at], b[at], c[at])
        for entry in range(Parameter.BARREL.value):
            slopes = matrix_slopes[entry, frame]
            right, down, away = _row(slopes, 0), _row(slopes, 1), _row(slopes, 2)
            for at in range(count):
                rows[frame, _CAMERA + entry, at] = (
                    a[at] * _times(right, x[at], y[at], z[at])
                    + b[at] * _times(down, x[at], y[at], z[at])
                    + c[at] * _times(away, x[at], y[at], z[at])
                )
    return rows


Row = tuple[single, single, single, single]


@kernel
def _row(matrix: Floats, row: int) -> Row:
    return single(matrix[row, 0]), single(matrix[row, 1]), single(matrix[row, 2]), single(matrix[row, 3])


@kernel
def _times(row: Row, x: single, y: single, z: single) -> single:
    return row[0] * x + row[1] * y + row[2] * z + row[3]


@kernel
def _through_segments(
    turns: Complexes, segments: tuple[Complexes, Complexes, Complexes, Ints], vertices: Ints, rows: Floats
) -> None:
    """Fill in the angles, the lengths and the offset. Each of them moves a vertex by turned arms."""
    arms, stretch, outward, angle = segments
    count = len(vertices)
    # [angle, unknown, xy, vertex] the move while that angle is zero.
    moves = np.zeros((turns.shape[1], ROW_SIZE, 2, count), single)
    is_moving = np.zeros(moves.shape[:2], np.bool_)

    def note(entry: int, unknown: int, at: int, move: complex) -> None:
        moves[entry, unknown, 0, at] += move.real
        moves[entry, unknown, 1, at] += move.imag
        is_moving[entry, unknown] |= move != 0

    for at, vertex in enumerate(vertices):
        for segment in range(SEGMENTS):
            entry = angle[vertex, segment]
            note(entry, entry, at, 1j * arms[vertex, segment])
            if segment == TOES:  # they turn with the foot
                note(entry, angle[vertex, FOOT], at, 1j * arms[vertex, segment])
            note(entry, OFFSET, at, outward[vertex, segment])
            for length in range(len(LENGTHS)):
                note(entry, _BUILD + length, at, stretch[vertex, length, segment])

    along, across = np.empty(count, single), np.empty(count, single)
    for frame in range(len(turns)):
        for entry in range(Pose.LEAN.value, turns.shape[1]):
            cos, sin = single(turns[frame, entry].real), single(turns[frame, entry].imag)
            for at in range(count):
                along[at] = cos * rows[frame, _X, at] + sin * rows[frame, _Y, at]
                across[at] = cos * rows[frame, _Y, at] - sin * rows[frame, _X, at]
            for unknown in range(ROW_SIZE):
                for at in range(count * is_moving[entry, unknown]):
                    rows[frame, unknown, at] += (
                        along[at] * moves[entry, unknown, 0, at] + across[at] * moves[entry, unknown, 1, at]
                    )


@kernel
def _through_sides(leg_sign: Floats, usual_depths: Floats, vertices: Ints, rows: Floats) -> None:
    """Fill in the twist of the pelvis, and how the legs stand apart."""
    for frame, row in enumerate(rows):
        for at, vertex in enumerate(vertices):
            row[Pose.TWIST_X.value, at] = row[_X, at] * leg_sign[vertex]
            row[Pose.TWIST_Y.value, at] = row[_Y, at] * leg_sign[vertex]
            row[_BUILD + Build.SEPARATION.value, at] = row[_Z, at] * usual_depths[frame, vertex]
            row[_BUILD + Build.STEP_WIDTH.value, at] = row[_Z, at] * STANCE_DEPTHS[0, vertex]
            row[_BUILD + Build.TOE_OUT.value, at] = row[_Z, at] * STANCE_DEPTHS[1, vertex]
