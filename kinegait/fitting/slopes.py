"""How the body's vertices move with the unknowns: the rows of the Jacobian."""

import numpy as np

from kinegait.calibration.camera import Parameter
from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats, Ints
from kinegait.fitting.fit import Fit
from kinegait.model import OUTLINE, Build, Pose
from kinegait.model.pose import FOOT, LEGS, SEGMENTS, TOES
from kinegait.model.posing import STANCE_DEPTHS

# A row has the pose, the camera, the build, and last the vertex's own offset.
CAMERA = slice(len(Pose), len(Pose) + len(Parameter))
BUILD = slice(CAMERA.stop, CAMERA.stop + len(Build))
ROW_SIZE, _BUILD = BUILD.stop + 1, BUILD.start


def slopes_in_plane(fit: Fit, vertices: Ints, direction: complex) -> Floats:
    """[frame, vertex, unknown] for moving the vertices in one direction of the sagittal plane."""
    gradients = np.tile([direction.real, direction.imag, 0.0], (len(fit.pose), len(vertices), 1))
    return _with_body(fit, vertices, gradients, np.zeros((*gradients.shape[:2], ROW_SIZE)))


def slopes_in_picture(fit: Fit, vertices: Ints, directions: Complexes) -> Floats:
    """[frame, vertex, unknown] for moving them along directions of the picture, per pixel. 0 skips one."""
    course, view, posed = fit.course, fit.view, fit.posed
    rows = np.zeros((*directions.shape, ROW_SIZE))
    gradients = _through_camera(
        (view.matrices, course.camera.matrix_slopes(course.advance, course.progress), view.barrel),
        (posed.points[:, vertices], posed.depths[:, vertices]),
        directions * view.unit,
        rows,
        (CAMERA.start, CAMERA.start + Parameter.BARREL),
    )
    return _with_body(fit, vertices, gradients, rows)


def _with_body(fit: Fit, vertices: Ints, gradients: Floats, rows: Floats) -> Floats:
    """Fill in the pose and the shape, given [frame, vertex, xyz] how each row changes with its vertex."""
    segments = fit.posed.arms, OUTLINE.stretch, OUTLINE.outward, OUTLINE.angle
    sideways = OUTLINE.leg_sign, fit.posed.usual_depths, STANCE_DEPTHS
    _through_body(fit.posed.turns, segments, sideways, vertices, gradients, rows)
    return rows


@kernel
def _through_camera(
    camera: tuple[Floats, Floats, float],
    places: tuple[Complexes, Floats],
    directions: Complexes,
    rows: Floats,
    columns: tuple[int, int],
) -> Floats:
    """Fill in the camera's columns, and return the gradients. A pixel is u / sqrt(1 + barrel |u|^2)."""
    matrices, matrix_slopes, barrel = camera
    points, depths = places
    gradients = np.zeros((*points.shape, 3))
    for frame in range(points.shape[0]):
        m, slopes = matrices[frame], matrix_slopes[frame]
        for vertex in range(points.shape[1]):
            direction = directions[frame, vertex]
            if direction == 0:
                continue
            x, y, z = points[frame, vertex].real, points[frame, vertex].imag, depths[frame, vertex]
            near = 1 / (m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3])
            u = near * (m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3])
            v = near * (m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3])
            shrink = 1 / np.sqrt(max(1 + barrel * (u * u + v * v), 0.05))
            radial = shrink**3 * (u * direction.real + v * direction.imag)
            # The derivatives by the three homogeneous coordinates.
            a = near * (shrink * direction.real - barrel * radial * u)
            b = near * (shrink * direction.imag - barrel * radial * v)
            c = -(a * u + b * v)
            for axis in range(3):
                gradients[frame, vertex, axis] = a * m[0, axis] + b * m[1, axis] + c * m[2, axis]
            for entry in range(len(slopes)):
                rows[frame, vertex, columns[0] + entry] = (
                    a
                    * (
                        slopes[entry, 0, 0] * x
                        + slopes[entry, 0, 1] * y
                        + slopes[entry, 0, 2] * z
                        + slopes[entry, 0, 3]
                    )
                    + b
                    * (
                        slopes[entry, 1, 0] * x
                        + slopes[entry, 1, 1] * y
                        + slopes[entry, 1, 2] * z
                        + slopes[entry, 1, 3]
                    )
                    + c
                    * (
                        slopes[entry, 2, 0] * x
                        + slopes[entry, 2, 1] * y
                        + slopes[entry, 2, 2] * z
                        + slopes[entry, 2, 3]
                    )
                )
            rows[frame, vertex, columns[1]] = -0.5 * (u * u + v * v) * radial
    return gradients


@kernel
def _through_body(
    turns: Complexes,
    segments: tuple[Complexes, Complexes, Complexes, Ints],
    sideways: tuple[Floats, Floats, Floats],
    vertices: Ints,
    gradients: Floats,
    rows: Floats,
) -> None:
    arms, stretch, outward, angle = segments
    leg_sign, usual_depths, stance_depths = sideways
    for frame in range(len(turns)):
        for place, vertex in enumerate(vertices):
            x, y, z = gradients[frame, place, 0], gradients[frame, place, 1], gradients[frame, place, 2]
            if x == 0 and y == 0:
                continue
            row = rows[frame, place]
            row[Pose.PELVIS_X.value], row[Pose.PELVIS_Y.value], row[Pose.PELVIS_Z.value] = x, y, z
            row[Pose.TWIST_X.value], row[Pose.TWIST_Y.value] = x * leg_sign[vertex], y * leg_sign[vertex]
            row[_BUILD + Build.SEPARATION.value] = z * usual_depths[frame, vertex]
            row[_BUILD + Build.STEP_WIDTH.value] = z * stance_depths[0, vertex]
            row[_BUILD + Build.TOE_OUT.value] = z * stance_depths[1, vertex]
            for segment in range(SEGMENTS):
                # Times a vector in the segment's own frame, its real part is the share along the gradient.
                facing = complex(x, -y) * turns[frame, angle[vertex, segment]]
                row[angle[vertex, segment]] -= (facing * arms[vertex, segment]).imag
                row[-1] += (facing * outward[vertex, segment]).real
                for length in range(stretch.shape[1]):
                    row[_BUILD + length] += (facing * stretch[vertex, length, segment]).real
            # The toes turn with the foot.
            for leg in range(2):
                row[LEGS[leg, FOOT]] += row[LEGS[leg, TOES]]
