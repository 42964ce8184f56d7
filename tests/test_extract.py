"""extract() on walks with known truth."""

import cv2
import numpy as np
import pandas as pd
import pytest

import kinegait
from kinegait.conventions import JOINTS, SIDES
from kinegait.export import write_extras
from kinegait.simulate import simulate

ANGLES = [f"{side}_{joint}_deg" for side in SIDES for joint in JOINTS]


def assert_follows(analysis, clip, shape_deg=2.0, offset_deg=4.0):
    errors = (analysis.angles[ANGLES] - clip.angles[ANGLES])[clip.angles["in_view"] > 0]
    assert errors.notna().all(axis=1).mean() > 0.95
    assert (errors - errors.mean()).abs().mean().mean() < shape_deg
    assert errors.mean().abs().max() < offset_deg


@pytest.mark.parametrize(
    "scenario",
    [
        {},
        {"seed": 1, "direction": "left", "speed_m_s": 1.8},
        {"seed": 2, "speed_m_s": 0.4},
        {"seed": 3, "limp": "left"},
        {"seed": 4, "view_angle_deg": 65},
        {"seed": 5, "treadmill": True},
        {"seed": 6, "backwards": True},
        {"seed": 7, "running": True},
        {"seed": 8, "running": True, "treadmill": True},
    ],
    ids=str,
)
def test_angles_sides_and_parameters(scenario):
    clip = simulate(**scenario)
    analysis = kinegait.extract(clip.masks, fps=30, height_m=1.75)
    # A simulated runner's whole trunk tips forward about the hips, seat and all, as no real one's does.
    assert_follows(analysis, clip, offset_deg=7 if clip.scenario.running else 4)
    (walk,) = analysis.walks
    assert walk.facing == clip.scenario.facing
    assert walk.gait == ("running" if clip.scenario.running else "walking")
    assert walk.side_confidence > 0.9
    assert walk.parameters["stride_time_s"] == pytest.approx(clip.stride_time_s, rel=0.015)
    assert walk.parameters["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.06)
    assert any("backwards" in warning for warning in walk.warnings) == clip.scenario.backwards


def test_a_video_gives_events_and_trunk_displacement(clip, clip_video):
    analysis = kinegait.extract(clip_video)
    assert_follows(analysis, clip)
    inner = clip.events[clip.events["frame"].between(4, len(clip.masks) - 5)]
    matched = pd.merge_asof(inner, analysis.events, on="frame", by=["side", "event"], direction="nearest")
    assert matched["time_s_y"].to_numpy() == pytest.approx(matched["time_s_x"], abs=0.025)
    assert matched["x_px_y"].to_numpy() == pytest.approx(matched["x_px_x"], abs=6)
    assert (analysis.angles - clip.angles)[["trunk_x", "trunk_y"]].std().max() < 0.004


@pytest.mark.parametrize("side", SIDES)
def test_a_stiff_knee_is_measured_and_not_replaced_by_the_template(side):
    clip = simulate(stiff_knee=side)
    knees = ["left_knee_deg", "right_knee_deg"]
    found, true = (
        np.ptp(table[knees].to_numpy(), axis=0)
        for table in (kinegait.extract(clip.masks, fps=30).angles, clip.angles)
    )
    assert abs(true[0] - true[1]) > 15
    assert found == pytest.approx(true, abs=7)


def test_frames_without_legs_stay_empty(clip):
    masks = clip.masks.copy()
    masks[40:56, 190:] = 0
    analysis = kinegait.extract(masks, fps=30)
    measured = analysis.angles[ANGLES].notna()
    assert not measured[43:53].any(axis=None)
    assert measured[:35].all(axis=None)
    assert measured[62:].all(axis=None)
    assert not analysis.events["frame"].between(43, 52).any()


def test_lost_feet_give_no_ankle_angle(clip, tmp_path):
    masks = clip.masks.copy()
    for mask, (_, row) in zip(masks, clip.angles.iterrows(), strict=True):
        heel, toe = (
            row[[f"right_{point}_x_px", f"right_{point}_y_px"]].to_numpy(float) for point in ("heel", "toe")
        )
        cv2.circle(mask, np.round(toe + 0.1 * (toe - heel)).astype(int).tolist(), 16, 0, -1)
    analysis = kinegait.extract(masks, fps=30, height_m=1.75)
    given = analysis.angles.notna().mean()
    assert given["right_ankle_deg"] < 0.3
    assert given["right_hip_deg"] > 0.8
    assert any("ankle angles are empty" in warning for warning in analysis.walks[0].warnings)
    write_extras(analysis, tmp_path, source=masks, report=True, formats=("csv",))


def test_confidence_falls_on_the_leg_that_is_damaged(clip):
    masks = clip.masks.copy()
    frame = int(clip.events.query("event == 'heel_strike' and side == 'left'")["frame"].iloc[1])
    for near in range(frame - 1, frame + 2):
        ankle = clip.angles.loc[near, ["left_ankle_x_px", "left_ankle_y_px"]].to_numpy(int)
        cv2.circle(masks[near], tuple(ankle.tolist()), 20, 0, -1)
    clean, damaged = (kinegait.extract(stack, fps=30).angles.loc[frame] for stack in (clip.masks, masks))
    assert damaged["left_confidence"] < clean["left_confidence"] - 0.2
    assert damaged["right_confidence"] > clean["right_confidence"] - 0.1


@pytest.mark.parametrize("side", SIDES)
def test_the_user_names_the_first_strike(clip, side):
    analysis = kinegait.extract(clip.masks, fps=30, first_strike=side)
    assert analysis.events.query("event == 'heel_strike'")["side"].iloc[0] == side
    assert analysis.walks[0].side_confidence == 1


def test_without_a_frame_rate_no_time_is_guessed(clip):
    analysis = kinegait.extract(clip.masks)
    assert_follows(analysis, clip)
    assert analysis.angles["time_s"].isna().all()
    assert analysis.events["time_s"].isna().all()
    assert analysis.walks[0].parameters["cadence_steps_per_min"] is None


def test_slow_motion_is_measured_and_flagged(clip):
    analysis = kinegait.extract(clip.masks, fps=30 / 8)
    assert_follows(analysis, clip)
    assert any("implausible" in warning for warning in analysis.walks[0].warnings)


def test_a_long_treadmill_walk_keeps_its_legs_across_windows():
    clip = simulate(treadmill=True, duration_s=60, size=(160, 150), height_px=120, stiff_knee="right")
    analysis = kinegait.extract(clip.masks, fps=30, height_m=1.75)
    assert len(analysis.walks) == 1
    assert_follows(analysis, clip, shape_deg=2.5)
    assert analysis.angles["advance"].diff().between(0.01, 0.04).mean() > 0.998


def test_size_normalised_crops_give_angles_but_no_trunk_displacement(clip):
    crops = []
    for mask in clip.masks:
        _, top, _, height = cv2.boundingRect(mask // 128)
        left = round(np.nonzero(mask)[1].mean() - height / 2)
        square = np.pad(mask, ((0, 0), (height, height)))[
            top : top + height, left + height : left + 2 * height
        ]
        crops.append(cv2.resize(square, (64, 64), interpolation=cv2.INTER_AREA))
    analysis = kinegait.extract(np.array(crops), fps=30)
    assert_follows(analysis, clip, shape_deg=3)
    assert analysis.angles[["trunk_x", "trunk_y"]].isna().all(axis=None)


@pytest.mark.parametrize(
    ("scenario", "message"),
    [
        ({"view_angle_deg": 40}, "toward or away"),
        ({"duration_s": 0.6}, "short"),
    ],
    ids=str,
)
def test_refusals_say_what_it_looks_like(scenario, message):
    with pytest.raises(kinegait.NoWalkError, match=message):
        kinegait.extract(simulate(**scenario).masks, fps=30)


def test_a_figure_that_glides_without_stepping_is_refused(clip):
    still = clip.masks[int(clip.events["frame"].iloc[0])]
    with pytest.raises(kinegait.NoWalkError):
        kinegait.extract(np.array([np.roll(still, 5 * frame, axis=1) for frame in range(80)]), fps=30)


@pytest.mark.parametrize("radius_m", [1.4, -1.4])
def test_a_tight_slow_circle_at_ten_frames_a_second(radius_m):
    clip = simulate(path_radius_m=radius_m, speed_m_s=0.7, fps=10, duration_s=3)
    analysis = kinegait.extract(np.array(list(clip.frames()))[..., ::-1], fps=10)
    assert (analysis.angles[ANGLES] - clip.angles[ANGLES]).abs().mean().mean() < 3
    assert analysis.walks[0].side_confidence > 0.9


def test_one_stride_is_enough():
    clip = simulate(duration_s=1.15, fps=60)
    analysis = kinegait.extract(clip.masks, fps=60)
    assert_follows(analysis, clip)
    assert analysis.walks[0].parameters["stride_time_s"] == pytest.approx(clip.stride_time_s, rel=0.03)


@pytest.mark.parametrize(
    "gait",
    [
        {"stride_heights": 0.16, "speed_m_s": 0.22},
        {"stride_heights": 0.5, "speed_m_s": 0.6, "step_split": 0.8},
        {"stride_heights": 0.3, "speed_m_s": 0.4, "step_split": 0.0, "direction": "left"},
        {"stride_heights": 0.55, "speed_m_s": 0.7, "step_split": 0.4, "step_time_split": 0.6, "pause_s": 0.4},
    ],
    ids=["shuffle", "limp", "step-to", "pause"],
)
def test_the_steps_of_a_hard_gait_are_counted_and_named(gait):
    clip = simulate(**gait, duration_s=6, fps=25)
    (walk,) = kinegait.extract(clip.masks, fps=25).walks
    steps = [walk.parameters[f"{side}_step_length_heights"] for side in SIDES]
    split = clip.scenario.step_split
    assert steps == pytest.approx(gait["stride_heights"] * np.array([split, 1 - split]), abs=0.03)
    assert walk.parameters["cadence_steps_per_min"] == pytest.approx(120 / clip.stride_time_s, rel=0.03)
    assert walk.reading_margin > 0


@pytest.mark.parametrize("cut", [0.15, 0.45])
def test_without_the_head_the_scale_comes_from_the_legs(clip, cut):
    rows = np.flatnonzero(clip.masks.any(axis=(0, 2)))
    analysis = kinegait.extract(clip.masks[:, round(rows[0] + cut * len(rows)) :], fps=30, height_m=1.75)
    assert analysis.walks[0].parameters["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.05)
    assert analysis.angles["trunk_lean_deg"].isna().all()


def test_feet_below_the_picture_are_named_as_the_cause(clip):
    rows = np.flatnonzero(clip.masks.any(axis=(0, 2)))
    with pytest.raises(kinegait.NoWalkError) as refusal:
        kinegait.extract(clip.masks[:, : round(rows[-1] - 0.11 * len(rows))], fps=30)
    assert refusal.value.cause == "feet_cut_off"


def test_a_squeezed_picture_is_allowed_for_and_mentioned(clip):
    squeezed = [cv2.resize(mask, None, fx=0.8, fy=1, interpolation=cv2.INTER_AREA) for mask in clip.masks]
    analysis = kinegait.extract(squeezed, fps=30, height_m=1.75)
    assert analysis.walks[0].parameters["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.07)
    assert any("squeezed" in warning for warning in analysis.walks[0].warnings)


def test_a_skirt_makes_the_knee_less_sure_and_keeps_the_steps(clip):
    masks = clip.masks.copy()
    for mask, (_, row) in zip(masks, clip.angles.iterrows(), strict=True):
        hips, knees, ankles = (
            np.array([row[[f"{side}_{joint}_x_px", f"{side}_{joint}_y_px"]] for side in SIDES], float)
            for joint in JOINTS
        )
        legs = np.concatenate([hips, knees, (knees + ankles) / 2])
        cv2.fillConvexPoly(
            mask, cv2.convexHull((legs + np.array([[[-14, 0]], [[14, 0]]])).reshape(-1, 2).astype(int)), 255
        )
    bare, clothed = (kinegait.extract(stack, fps=30) for stack in (clip.masks, masks))
    assert clothed.angles["left_knee_sd_deg"].mean() > 1.3 * bare.angles["left_knee_sd_deg"].mean()
    assert len(clothed.events) == pytest.approx(len(bare.events), abs=1)


@pytest.mark.parametrize(
    "name",
    ["casia_c/001/fn00", "casia_c/005/fb00", "casia_a/hy/00_2", "odd_silhouettes/treadmill_centred_88x128"],
)
def test_real_silhouettes_give_believable_curves(shared_data, name):
    angles = kinegait.extract(shared_data / name).angles
    for side in SIDES:
        assert 30 < angles[f"{side}_hip_deg"].max() - angles[f"{side}_hip_deg"].min() < 65
        assert 50 < angles[f"{side}_knee_deg"].max() < 90
