"""Points of the sagittal plane as pixels, and pixels as points. See `camera` for the coordinates."""

from dataclasses import dataclass

import numpy as np

from kinegait.compiled import kernel
from kinegait.conventions import Complexes, Floats

Triple = tuple[float, float, float]


@dataclass(frozen=True)
class View:
    """Each frame's mapping between the plane and its crop.

    matrices: [frame, 3, 4] to the undistorted picture, in `unit` pixels from its `middles` [frame].
    """

    matrices: Floats
    barrel: float
    unit: float
    middles: Complexes

    def to_crops(self, points: Complexes, depths: Floats | float = 0.0) -> Complexes:
        """Pixels of [frame, point], which lie `depths` in front of the plane."""
        depths = np.full(points.shape, depths, float)
        return _project(self.matrices, self.barrel, self.unit, self.middles, points.copy(), depths)

    def slants(self, points: Complexes) -> Complexes:
        """The tangents of the angles at which [frame, point] are seen: 0 is square-on."""
        x, y, distance = viewpoints(self.matrices).T[..., None]
        return (points - (x + 1j * y)) * (1 / np.maximum(distance, 0.1))


@kernel
def _project(
    matrices: Floats, barrel: float, unit: float, middles: Complexes, points: Complexes, depths: Floats
) -> Complexes:
    """In place."""
    for frame, m in enumerate(matrices):
        for point in range(points.shape[1]):
            x, y, z = points[frame, point].real, points[frame, point].imag, depths[frame, point]
            right = m[0, 0] * x + m[0, 1] * y + m[0, 2] * z + m[0, 3]
            down = m[1, 0] * x + m[1, 1] * y + m[1, 2] * z + m[1, 3]
            away = m[2, 0] * x + m[2, 1] * y + m[2, 2] * z + m[2, 3]
            shrink = unit / np.sqrt(max(away**2 + barrel * (right**2 + down**2), 1e-6))
            points[frame, point] = complex(right * shrink, down * shrink) + middles[frame]
    return points


@kernel
def back_project(matrices: Floats, barrels: Floats, places: Complexes) -> Complexes:
    """For each choice of camera, the points of the plane that are seen at `places` [frame, point]."""
    points = np.empty((len(matrices), *places.shape), np.complex128)
    for choice, frame, point in np.ndindex(points.shape):
        place = complex(places[frame, point])
        away = np.sqrt(max(1 - float(barrels[choice]) * (place.real**2 + place.imag**2), 0.05))
        x, y, scale = _solved(matrices[choice, frame], 3, (place.real, place.imag, away))
        points[choice, frame, point] = complex(x / scale, y / scale)
    return points


@kernel
def viewpoints(matrices: Floats) -> Floats:
    """[frame, xyz] where the camera is."""
    centres = np.empty((len(matrices), 3))
    for frame, m in enumerate(matrices):
        for axis, place in enumerate(_solved(m, 2, (-m[0, 3], -m[1, 3], -m[2, 3]))):
            centres[frame, axis] = place
    return centres


@kernel
def _solved(m: Floats, third: int, wanted: Triple) -> Triple:
    """The shares of the first, the second and the `third` column that make up `wanted`, by Cramer's rule."""
    a, b, c = (
        (m[0, 0], m[1, 0], m[2, 0]),
        (m[0, 1], m[1, 1], m[2, 1]),
        (m[0, third], m[1, third], m[2, third]),
    )
    whole = _volume(a, b, c)
    return _volume(wanted, b, c) / whole, _volume(a, wanted, c) / whole, _volume(a, b, wanted) / whole


@kernel
def _volume(a: Triple, b: Triple, c: Triple) -> float:
    return (
        a[0] * (b[1] * c[2] - b[2] * c[1])
        + a[1] * (b[2] * c[0] - b[0] * c[2])
        + a[2] * (b[0] * c[1] - b[1] * c[0])
    )
