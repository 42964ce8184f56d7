"""From the walker's sagittal plane to the picture and back.

The plane stands upright on the walker's path and turns with it. Its x runs along the path the way the
walker faces, its y up from the floor, and its z toward the camera, all in body heights. A point of the
plane or of a picture is a complex number, x + iy.
"""

from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property

import numpy as np

from kinegait.conventions import Complexes, Floats


class Parameter(IntEnum):
    """What is estimated of the camera and the path. Lengths in the picture are in its longer side.

    They are measured at an anchor on the path, so that a doubt about the lens or the pitch, which the
    picture hardly settles, does not move the walker.
    """

    ROW = 0  # of the anchor, down from the picture's middle
    LOG_SCALE = 1  # the size of a body height there
    LOG_FOCAL = 2
    PITCH = 3  # radians, looking down
    ROLL = 4
    HEADING = 5  # radians by which the path runs toward the camera
    CURVATURE = 6  # the heading's change with the distance walked,
    CURVATURE_RATE = 7  # and with its square
    LOG_ASPECT = 8  # a picture that was squeezed
    BELT = 9  # how far the floor slides back under the camera in the whole pass
    BARREL = 10


P = Parameter
ANCHOR_HEIGHT = 0.3
# Phones and lab cameras, held between hip and chest height, looking about level, from a few metres.
# Each is (usual value, spread). The prior has heavy tails, so the picture can show otherwise.
USUAL = {
    P.PITCH: (np.radians(2), np.radians(4)),
    P.ROLL: (0.0, np.radians(1.0)),
    P.HEADING: (0.0, np.radians(8)),
    P.CURVATURE: (0.0, 0.06),
    P.CURVATURE_RATE: (0.0, 0.01),
    P.LOG_ASPECT: (0.0, 0.004),
    P.BARREL: (0.0, 0.08),
}
USUAL_HEIGHT, USUAL_LOG_DISTANCE = (0.6, 0.15), (np.log(3.2), 0.5)
PRIOR_FREEDOM = 2.0
# The picture says least of the lens, so that has no heavy tail. One with a strong barrel is a wide one.
LOG_FOCAL_SD, WIDE_LOG_FOCAL = 0.2, -0.75
# Two-point Gauss-Legendre quadrature on each half of the way from the anchor.
_ALONG = np.add.outer([0.25, 0.75], np.array([-0.25, 0.25]) / np.sqrt(3)).ravel()
_NUDGE = 1e-6


@dataclass(frozen=True)
class Camera:
    """A pinhole with barrel distortion, and the path that it watches.

    size: the scene's width and height in pixels.
    facing: 1 if the plane's x runs to the right in the picture, else -1.
    column: of the anchor, from the picture's middle.
    slope: by how much the floor rises with x. The plane's y counts from the floor under the pelvis.
    """

    parameters: Floats
    size: tuple[float, float]
    facing: int
    column: float
    slope: float = 0.0

    def moved(self, step: Floats) -> "Camera":
        return replace(self, parameters=self.parameters + step)

    def changed(self, **by: float) -> "Camera":
        """With these amounts added to the parameters of those names."""
        return self.moved(np.array([by.get(name.name.lower(), 0.0) for name in Parameter]))

    def turned_round(self) -> "Camera":
        """The same view and path, with the plane's x reversed."""
        signs = np.ones(len(Parameter))
        signs[[P.HEADING, P.CURVATURE_RATE, P.BELT]] = -1
        return replace(self, parameters=signs * self.parameters, facing=-self.facing, slope=-self.slope)

    def view(self, advance: Floats, progress: Floats, origins: Complexes) -> "View":
        """How each frame sees the plane, with the pelvis at `advance`.

        `progress` is each frame's time, from -0.5 to 0.5 over the pass, and `origins` its crop's corner.
        """
        matrices = self.matrices(self.parameters[None], advance, progress)[0]
        middle = complex(*(np.array(self.size) - 1) / 2)
        return View(matrices, self.parameters[P.BARREL], max(self.size), middle - origins)

    def matrix_slopes(self, advance: Floats, progress: Floats) -> Floats:
        """[frame, parameter, 3, 4] the derivatives of a view's matrices."""
        matrices = self.matrices(self.nudged(), advance, progress)
        return np.ascontiguousarray(np.swapaxes(slopes_of(matrices), 0, 1))

    def nudged(self) -> Floats:
        """The parameters, and then with each changed a little, for `slopes_of`."""
        return self.parameters + _NUDGE * np.eye(len(Parameter) + 1, len(Parameter), -1)

    def matrices(self, parameters: Floats, advance: Floats, progress: Floats) -> Floats:
        """[choice, frame, 3, 4] from the plane to the undistorted picture, for each choice of parameters."""
        heading, curvature, rate, belt = parameters.T[
            [P.HEADING, P.CURVATURE, P.CURVATURE_RATE, P.BELT], :, None
        ]
        walked = advance - belt * progress
        way = walked * np.append(_ALONG, 1)[:, None, None]
        # On the floor, as right + i toward the camera.
        directions = np.exp(1j * (heading + curvature * way + rate * way**2))
        forward = directions[-1]
        origin = walked * directions[:-1].mean(axis=0) - advance * forward
        to_world = np.zeros((*walked.shape, 4, 4))
        for column, vector in ((0, forward), (2, 1j * forward), (3, origin)):
            to_world[..., 0, column], to_world[..., 2, column] = self.facing * vector.real, vector.imag
        to_world[..., 1, 3] = self.slope * walked
        to_world[..., 1, 1] = to_world[..., 3, 3] = 1
        return self._from_world(parameters)[:, None] @ to_world

    def prior(self) -> tuple[Floats, Floats]:
        """The precision of a step in the parameters, and the prior's pull on it."""
        nudged = self.nudged()
        height = _centres(self._from_world(nudged))[:, 1]
        values = np.column_stack(
            [nudged[:, list(USUAL)], height, nudged[:, P.LOG_FOCAL] - nudged[:, P.LOG_SCALE]]
        )
        usual, spread = np.transpose([*USUAL.values(), USUAL_HEIGHT, USUAL_LOG_DISTANCE])
        misses, slopes = usual - values[0], slopes_of(values)
        weights = (PRIOR_FREEDOM + 1) / (PRIOR_FREEDOM * spread**2 + misses**2)
        precision, pull = slopes * weights @ slopes.T, slopes @ (weights * misses)
        usual_focal = WIDE_LOG_FOCAL * np.tanh(2 * max(self.parameters[P.BARREL], 0))
        precision[P.LOG_FOCAL, P.LOG_FOCAL] += 1 / LOG_FOCAL_SD**2
        pull[P.LOG_FOCAL] += (usual_focal - self.parameters[P.LOG_FOCAL]) / LOG_FOCAL_SD**2
        return precision, pull

    def _from_world(self, parameters: Floats) -> Floats:
        """[choice, 3, 4] from the world: right, up, and toward the camera from the anchor's foot."""
        scale, focal, aspect = np.exp(parameters.T[[P.LOG_SCALE, P.LOG_FOCAL, P.LOG_ASPECT]])
        pitch, zero = parameters[:, P.PITCH], np.zeros(len(parameters))
        sideways = np.array([zero + 1, -1j * np.cos(pitch), 1j * np.sin(pitch)])
        sideways *= focal * np.exp(1j * parameters[:, P.ROLL])
        away = np.array([zero, -np.sin(pitch), -np.cos(pitch)])
        turned = np.array([aspect * sideways.real, sideways.imag, away])
        anchor = focal / scale * np.array([zero + self.column, parameters[:, P.ROW], zero + 1])
        shift = anchor - ANCHOR_HEIGHT * turned[:, 1]
        return np.concatenate([turned, shift[:, None]], axis=1).transpose(2, 0, 1)


@dataclass(frozen=True)
class View:
    """Each frame's mapping between the plane and its crop.

    matrices: [frame, 3, 4] to the undistorted picture, in `unit` pixels from its `middles` [frame].
    """

    matrices: Floats
    barrel: float
    unit: float
    middles: Complexes

    def to_crops(self, points: Complexes, depth: Floats | float = 0.0) -> Complexes:
        """Pixels of [frame, point], which lie `depth` [point] in front of the plane."""
        spatial = np.stack(np.broadcast_arrays(points.real, points.imag, depth, 1.0), axis=1)
        right, down, away = np.swapaxes(self.matrices @ spatial, 0, 1)
        shrink = self.unit / np.sqrt(np.maximum(away**2 + self.barrel * (right**2 + down**2), 1e-6))
        return right * shrink + 1j * (down * shrink) + self.middles[:, None]

    @cached_property
    def viewpoints(self) -> Floats:
        """[frame, xyz] where the camera is."""
        return _centres(self.matrices)

    def slants(self, points: Complexes) -> Complexes:
        """The tangents of the angles at which [frame, point] are seen: 0 is square-on."""
        x, y, distance = self.viewpoints.T[..., None]
        return (points - x - 1j * y) / np.maximum(distance, 0.1)


def back_project(matrices: Floats, barrel: Floats | float, places: Complexes) -> Complexes:
    """The points of the plane that are seen at `places` [frame, point] of the picture."""
    away = np.sqrt(np.maximum(1 - barrel * abs(places) ** 2, 0.05))
    rays = np.stack(np.broadcast_arrays(places.real, places.imag, away), axis=-2)
    x, y, scale = np.moveaxis(np.linalg.solve(matrices[..., [0, 1, 3]], rays), -2, 0)
    return (x + 1j * y) / scale


def slopes_of(values: Floats) -> Floats:
    """[parameter, ...] derivatives, from values at `Camera.nudged`."""
    return (values[1:] - values[0]) / _NUDGE


def _centres(matrices: Floats) -> Floats:
    return -np.linalg.solve(matrices[..., :3], matrices[..., 3:])[..., 0]
