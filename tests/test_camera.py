import numpy as np
import pytest
from scipy.spatial.transform import Rotation

from kinegait.camera import locate_camera, transform

SIZE = (1000, 600)


def photograph(points, yaw_deg=0, roll_deg=0):
    """Points of the walking plane through a level pinhole 3 body heights away and 0.6 up."""
    turned = Rotation.from_euler("y", yaw_deg, degrees=True).apply(np.c_[points, np.zeros(len(points))])
    x, y, z = Rotation.from_euler("z", roll_deg, degrees=True).apply(turned - [0, 0.6, 3]).T
    return np.c_[x, -y] / -z[:, None] * SIZE[0] + (np.array(SIZE) - 1) / 2


@pytest.mark.parametrize(("yaw", "roll"), [(0, 0), (25, 0), (-20, 0), (0, 4), (180, 0), (160, -3)])
def test_the_walking_plane_is_recovered(yaw, roll):
    floor, crown = (photograph(np.array([[-1.0, y], [1.0, y]]), yaw, roll) for y in (0, 1))
    camera = locate_camera(floor, crown, SIZE, stature=1.0)
    leg = np.array([[0.3, 0.5], [0.45, 0.3], [0.35, 0.05]])
    seen = camera.to_plane(photograph(leg, yaw, roll))
    assert seen - seen[0] == pytest.approx(leg - leg[0], abs=0.002)
    assert seen[:, 1] == pytest.approx(leg[:, 1], abs=0.002)
    assert camera.faces_right == (abs(yaw) < 90)
    assert transform(camera.to_scene, seen) == pytest.approx(photograph(leg, yaw, roll))
