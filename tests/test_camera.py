import numpy as np
import pytest

from kinegait.calibration import Camera, Course, find_courses
from kinegait.calibration.camera import Parameter
from kinegait.calibration.view import back_project, viewpoints
from kinegait.silhouettes import find_passes
from kinegait.simulate import simulate
from kinegait.sources import open_recording

ADVANCE = np.linspace(-1, 1, 5)
POINTS = ADVANCE[:, None] + np.array([-0.3, 0.2 + 0.4j, 1j])


def course(**parameters):
    camera = Camera(np.zeros(len(Parameter)), (640, 360), 1, 0.02).changed(log_scale=-1, **parameters)
    return Course(camera, ADVANCE, ADVANCE / 2, np.zeros(5, complex), True, False, False)


ODD = course(
    pitch=0.3, roll=0.1, heading=0.3, curvature=0.2, curvature_rate=0.05, barrel=0.5, belt=0.4, row=0.1
)


def test_a_level_camera_only_scales_the_plane():
    pixels = course().view.to_crops(POINTS)
    assert np.diff(pixels) == pytest.approx(np.diff(POINTS).conj() * 640 / np.e)


def test_pixels_lead_back_to_their_points():
    view = ODD.view
    places = (view.to_crops(POINTS) - view.middles[:, None]) / view.unit
    assert back_project(view.matrices[None], np.array([view.barrel]), places)[0] == pytest.approx(POINTS)


def test_the_camera_is_where_all_rays_meet():
    matrices = ODD.view.matrices
    assert matrices @ np.insert(viewpoints(matrices), 3, 1, axis=1)[..., None] == pytest.approx(0, abs=1e-12)


def test_turning_round_changes_no_pixel():
    assert ODD.turned_round().view.to_crops(-POINTS.conj(), 0.05) == pytest.approx(
        ODD.view.to_crops(POINTS, 0.05)
    )


def test_what_is_nearer_is_larger():
    near, far = (np.diff(ODD.view.to_crops(POINTS, depth)) for depth in (0.05, -0.05))
    assert (abs(near) > abs(far)).all()


@pytest.mark.parametrize("view_angle_deg", [90, 70, 112])
def test_the_path_is_found_from_heads_and_soles(view_angle_deg):
    clip = simulate(view_angle_deg=view_angle_deg)
    (found,) = find_courses(next(find_passes(open_recording(clip.masks))).silhouettes)
    assert np.degrees(abs(found.camera.parameters[Parameter.HEADING])) == pytest.approx(
        abs(90 - view_angle_deg), abs=5
    )
    assert np.ptp(found.advance) == pytest.approx(np.ptp(clip.angles["advance"]), rel=0.06)
