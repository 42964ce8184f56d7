import cv2
import numpy as np
import pytest

from kinegait.conventions import JOINTS, POINTS, SIDES
from kinegait.norms import normal_band
from kinegait.simulate import simulate

GAITS = [{}, {"stiff_knee": "left"}, {"limp": "right"}, {"speed_m_s": 0.6}, {"speed_m_s": 1.8}]


def pixels(angles, name):
    return angles[[f"{name}_x_px", f"{name}_y_px"]].to_numpy()


@pytest.mark.parametrize("gait", GAITS)
@pytest.mark.parametrize("seed", range(3))
def test_a_foot_is_always_planted_and_none_sinks(gait, seed):
    angles = simulate(seed=seed, fps=200, distance_m=500, **gait).angles
    soles = np.stack([pixels(angles, f"{side}_{point}") for side in SIDES for point in ("heel", "toe")])
    floor = np.median(soles[..., 1].max(axis=0))
    assert soles[..., 1].max() < floor + 0.1
    assert np.linalg.norm(np.diff(soles, axis=1), axis=-1).min(axis=0).max() < 0.05


@pytest.mark.parametrize("gait", GAITS)
@pytest.mark.parametrize("seed", range(3))
def test_events_come_in_the_order_of_a_walk(gait, seed):
    clip = simulate(seed=seed, **gait)
    order = "".join(clip.events["side"].str[0] + clip.events["event"].str[0])
    assert len(order) >= 16
    assert order in "lhrtrhlt" * 10
    strikes = clip.events.query("side == 'left' and event == 'heel_strike'")
    assert np.diff(strikes["time_s"]) == pytest.approx(clip.stride_time_s, abs=0.002)
    assert np.diff(strikes["advance"]) * 1.75 == pytest.approx(clip.stride_length_m, abs=0.005)


def test_an_ordinary_walk_is_near_the_published_curves(clip):
    percent = 100 * ((clip.scenario.start_phase + clip.times / clip.stride_time_s) % 1)
    for joint in JOINTS:
        assert abs(clip.angles[f"left_{joint}_deg"] - normal_band(joint, percent)[0]).mean() < 3


def test_angles_agree_with_pixels_and_joints_lie_on_the_mask(clip):
    x, y = (pixels(clip.angles, "right_knee") - pixels(clip.angles, "right_hip")).T
    assert np.degrees(np.arctan2(x, y)) == pytest.approx(clip.angles["right_hip_deg"], abs=1)
    for point in POINTS:
        for mask, at in zip(clip.masks, pixels(clip.angles, f"left_{point}"), strict=True):
            assert cv2.getRectSubPix(mask, (3, 3), at).max() > 127
    assert clip.angles["in_view"].all()
    assert np.ptp(np.flatnonzero(clip.masks[45].any(axis=1))) == pytest.approx(216, rel=0.03)


def test_frames_differ_from_the_background_where_the_mask_is(clip):
    changed = cv2.absdiff(next(clip.frames()), clip.background).max(axis=-1) > 15
    assert changed[clip.masks[0] == 255].mean() > 0.95
    assert not changed[clip.masks[0] == 0].any()


@pytest.mark.parametrize(
    ("options", "travel", "facing"),
    [({"direction": "left"}, -1, -1), ({"backwards": True}, 1, -1), ({"treadmill": True}, 0, 1)],
)
def test_travel_and_facing(options, travel, facing):
    angles = simulate(**options).angles
    assert round((angles["left_hip_x_px"].iloc[-1] - angles["left_hip_x_px"].iloc[0]) / 450) == travel
    assert np.sign((angles["left_toe_x_px"] - angles["left_heel_x_px"]).mean()) == facing
    assert (np.diff(angles["advance"]) > 0).all()


def test_a_runner_leaves_the_ground():
    events = simulate(running=True).events
    assert "".join(events["side"].str[0] + events["event"].str[0]) in "lhltrhrt" * 10
