"""From the walking plane to the picture and back.

The walking plane stands upright on the walker's path. Its x runs the way the walker faces, its y
up from the floor, and its z toward the camera, all in body heights.
"""

from dataclasses import dataclass

import numpy as np

from kinegait.conventions import Floats

# Files do not record the lens. Phones and lab cameras lie between 0.75 and 1.3 picture widths.
FOCAL_LENGTH_IN_WIDTHS = 1.0
# In body heights. A picture that implies less has been cropped.
NEAREST_DISTANCE = 1.8
# Cameras stand at about hip to chest height and look about level: the tilt is a compromise of the two.
USUAL_HEIGHT, HEIGHT_SD = 0.6, 0.15
TILT_SD = np.radians(6)


@dataclass(frozen=True)
class Camera:
    """A pinhole: `to_scene` is the homography of the walking plane, `position` its own x, y, z."""

    to_scene: Floats
    position: Floats

    @property
    def faces_right(self) -> bool:
        """Whether the plane's x runs to the right in the picture, whose y runs down."""
        return bool(np.linalg.det(self.to_scene) < 0)

    def to_plane(self, scene_points: Floats) -> Floats:
        return transform(np.linalg.inv(self.to_scene), scene_points)


def transform(homography: Floats, points: Floats) -> Floats:
    """Map [..., point, xy] through [..., 3, 3]."""
    mapped = points @ np.swapaxes(homography[..., :2], -1, -2) + homography[..., None, :, 2]
    return mapped[..., :2] / mapped[..., 2:]


def shifts(offsets: Floats) -> Floats:
    """The homographies [frame, 3, 3] that add offsets [frame, xy]."""
    homographies = np.tile(np.eye(3), (len(offsets), 1, 1))
    homographies[:, :2, 2] = offsets
    return homographies


def locate_camera(floor: Floats, crown: Floats, scene_size: tuple[float, float], stature: float) -> Camera:
    """The camera that sees the feet go from floor[0] to floor[1] and the head from crown[0] to crown[1].

    The two lines are parallel in the world, `stature` body heights apart, so where they meet in
    the picture gives the direction of the path.
    """
    height_px = np.mean(floor[:, 1] - crown[:, 1])
    focal = max(FOCAL_LENGTH_IN_WIDTHS * max(scene_size), NEAREST_DISTANCE * height_px)
    middle = (np.array(scene_size) - 1) / 2
    lens = np.array([[focal, 0, middle[0]], [0, focal, middle[1]], [0, 0, 1]])
    feet, heads = (np.column_stack([(line - middle) / focal, np.ones(2)]) for line in (floor, crown))

    forward = _unit(np.cross(np.cross(*feet), np.cross(*heads)))
    forward *= np.sign(forward[0] * (floor[1, 0] - floor[0, 0]))
    level_up = _unit(np.array([0.0, -1.0, 0.0]) + forward[1] * forward)
    level_away = np.cross(forward, level_up)
    level_away *= np.sign(level_away[2])

    def tilted(tilt: float) -> Camera:
        up = np.cos(tilt) * level_up - np.sin(tilt) * level_away
        away = np.cos(tilt) * level_away + np.sin(tilt) * level_up
        foot, head = (ray / (ray @ away) for ray in (feet.mean(axis=0), heads.mean(axis=0)))
        distance = stature / ((head - foot) @ up)
        origin = distance * foot
        position = np.array([-origin @ forward, -origin @ up, distance])
        return Camera(lens @ np.column_stack([forward, up, origin]), position)

    _, height, distance = tilted(0.0).position
    shortfall = (USUAL_HEIGHT - height) / distance
    return tilted(shortfall * TILT_SD**2 / (TILT_SD**2 + (HEIGHT_SD / distance) ** 2))


def _unit(vector: Floats) -> Floats:
    return vector / np.linalg.norm(vector)
