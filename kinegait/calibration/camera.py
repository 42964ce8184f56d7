"""From the walker's sagittal plane to the picture and back.

The plane stands upright on the walker's path and turns with it. Its x runs along the path the way the
walker faces, its y up from the floor, and its z toward the camera, all in body heights. A point of the
plane or of a picture is a complex number, x + iy.
"""

from dataclasses import dataclass, replace
from enum import IntEnum

import numpy as np

from kinegait.calibration.view import View, viewpoints
from kinegait.compiled import kernel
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
_NUDGES = _NUDGE * np.eye(len(Parameter) + 1, len(Parameter), -1)
_USUAL_VALUES, _USUAL_SPREADS = np.transpose([*USUAL.values(), USUAL_HEIGHT, USUAL_LOG_DISTANCE])
_WITH_USUAL = np.array(list(USUAL))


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
        """[parameter, frame, 3, 4] the derivatives of a view's matrices."""
        return slopes_of(self.matrices(self.nudged(), advance, progress))

    def nudged(self) -> Floats:
        """The parameters, and then with each changed a little, for `slopes_of`."""
        return self.parameters + _NUDGES

    def matrices(self, parameters: Floats, advance: Floats, progress: Floats) -> Floats:
        """[choice, frame, 3, 4] from the plane to the undistorted picture, for each choice of parameters."""
        from_world = _from_world(parameters, self.column)
        return _along_path(from_world, parameters, self.facing, self.slope, advance.copy(), progress)

    def prior(self) -> tuple[Floats, Floats]:
        """The precision of a step in the parameters, and the prior's pull on it."""
        nudged = self.nudged()
        height = viewpoints(_from_world(nudged, self.column))[:, 1]
        values = np.column_stack(
            [nudged[:, _WITH_USUAL], height, nudged[:, P.LOG_FOCAL] - nudged[:, P.LOG_SCALE]]
        )
        misses, slopes = _USUAL_VALUES - values[0], slopes_of(values)
        weights = (PRIOR_FREEDOM + 1) / (PRIOR_FREEDOM * _USUAL_SPREADS**2 + misses**2)
        precision, pull = slopes * weights @ slopes.T, slopes @ (weights * misses)
        usual_focal = WIDE_LOG_FOCAL * np.tanh(2 * max(self.parameters[P.BARREL], 0))
        precision[P.LOG_FOCAL, P.LOG_FOCAL] += 1 / LOG_FOCAL_SD**2
        pull[P.LOG_FOCAL] += (usual_focal - self.parameters[P.LOG_FOCAL]) / LOG_FOCAL_SD**2
        return precision, pull


def slopes_of(values: Floats) -> Floats:
    """[parameter, ...] derivatives, from values at `Camera.nudged`."""
    return (values[1:] - values[0]) / _NUDGE


@kernel
def _from_world(choices: Floats, column: float) -> Floats:
    """[choice, 3, 4] from the world: right, up, and toward the camera from the anchor's foot."""
    matrices = np.empty((len(choices), 3, 4))
    for choice, own in enumerate(choices):
        pitch, focal = own[P.PITCH.value], np.exp(own[P.LOG_FOCAL.value])
        roll, aspect = focal * np.exp(1j * own[P.ROLL.value]), np.exp(own[P.LOG_ASPECT.value])
        sideways = roll, -1j * np.cos(pitch) * roll, 1j * np.sin(pitch) * roll
        matrix = matrices[choice]
        for axis, away in enumerate((0.0, -np.sin(pitch), -np.cos(pitch))):
            matrix[0, axis], matrix[1, axis] = aspect * sideways[axis].real, sideways[axis].imag
            matrix[2, axis] = away
        for row, anchor in enumerate((column, own[P.ROW.value], 1.0)):
            matrix[row, 3] = focal / np.exp(own[P.LOG_SCALE.value]) * anchor - ANCHOR_HEIGHT * matrix[row, 1]
    return matrices


@kernel
def _along_path(
    from_world: Floats, choices: Floats, facing: int, slope: float, advance: Floats, progress: Floats
) -> Floats:
    matrices = np.empty((len(choices), len(advance), 3, 4))
    for choice, own in enumerate(choices):
        bends = own[P.HEADING.value], own[P.CURVATURE.value], own[P.CURVATURE_RATE.value]
        for frame in range(len(advance)):
            walked = advance[frame] - own[P.BELT.value] * progress[frame]
            forward = _direction(bends, walked)
            origin = -advance[frame] * forward
            for share in _ALONG:
                origin += walked / len(_ALONG) * _direction(bends, share * walked)
            for row in range(3):
                # Times a vector on the floor, its real part is what that adds to this row.
                floor = complex(facing * from_world[choice, row, 0], -from_world[choice, row, 2])
                up, shift = from_world[choice, row, 1], from_world[choice, row, 3]
                matrices[choice, frame, row, 0] = (floor * forward).real
                matrices[choice, frame, row, 1] = up
                matrices[choice, frame, row, 2] = -(floor * forward).imag
                matrices[choice, frame, row, 3] = (floor * origin).real + up * slope * walked + shift
    return matrices


@kernel
def _direction(bends: tuple[float, float, float], way: float) -> complex:
    """Of the path, this far from the anchor. On the floor, as right + i toward the camera."""
    heading = bends[0] + bends[1] * way + bends[2] * way**2
    return complex(np.cos(heading), np.sin(heading))
