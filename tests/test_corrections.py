"""Corrections change every table, are kept with the result, and can be undone."""

import numpy as np
import pandas as pd
import pytest

import kinegait
from kinegait import InputError, Settings
from kinegait.kinematics import gait_parameters, stride_table
from kinegait.simulate import simulate


@pytest.fixture(scope="module")
def two_walks(true_analysis):
    return true_analysis(simulate(stiff_knee="left"), simulate(stiff_knee="left", direction="left"))


@pytest.fixture(scope="module")
def measured(clip):
    return kinegait.extract(clip.masks, fps=30)


def stiff_sides(analysis):
    return ["left" if walk.parameters["left_knee_max_deg"] < 50 else "right" for walk in analysis.walks]


@pytest.mark.parametrize(
    ("changes", "sides"),
    [
        ({"swap_sides": True}, ["right", "right"]),
        ({"swap_walks": "2"}, ["left", "right"]),
        ({"first_strike": "left"}, ["right", "left"]),
        ({"first_strike": "left", "walks": [2]}, ["right"]),
    ],
)
def test_sides_are_swapped_per_walk_and_only_once(changes, sides, two_walks):
    assert stiff_sides(two_walks.corrected(**changes).corrected(**changes)) == sides


def test_a_trimmed_result_keeps_its_rows_and_walk_numbers(two_walks):
    trimmed = two_walks.corrected(start=10.5, end=12.5)
    assert [(walk.walk, walk.first_frame, walk.last_frame) for walk in trimmed.walks] == [(2, 315, 375)]
    assert trimmed.angles["time_s"].equals(two_walks.angles["time_s"])
    assert trimmed.angles["left_knee_deg"].count() == 61
    assert trimmed.events["time_s"].between(10.5, 12.5).all()


def test_a_dropped_stride_is_shown_but_in_no_mean(clip, true_analysis):
    analysis = true_analysis(clip)
    first, second = analysis.events.query("event == 'heel_strike' and side == 'right'")["frame"][:2]
    analysis.angles.loc[first + 3 : second - 3, "right_knee_deg"] += 30
    dropped = analysis.corrected(drop_strides=round(first))
    assert stride_table(dropped.angles, dropped.events)["left_out"].tolist()[:2] == ["dropped", ""]
    expected = gait_parameters(clip.angles, clip.events)
    assert dropped.walks[0].parameters["right_knee_max_deg"] == pytest.approx(
        expected["right_knee_max_deg"], abs=0.3
    )
    assert dropped.walks[0].parameters["strides"] == expected["strides"] - 1


def test_corrections_survive_saving_and_can_then_be_undone(measured, tmp_path):
    changes = {"start": 0.5, "swap_walks": [1], "fps": 60, "height_m": 1.8}
    measured.corrected(**changes).save(tmp_path)
    loaded = kinegait.load(tmp_path)
    assert loaded.walks == measured.corrected(**changes).walks
    assert loaded.settings.swap_walks == (1,)
    undone = loaded.corrected(**dict.fromkeys(changes))
    pd.testing.assert_frame_equal(undone.angles, measured.angles)
    pd.testing.assert_frame_equal(undone.events, measured.events)
    assert undone.walks == measured.walks
    undone.save(tmp_path)
    assert len(list(tmp_path.iterdir())) == 3


def test_a_recording_and_its_result_are_corrected_alike(clip, measured):
    changes = {"end": 2.5, "swap_sides": True, "height_m": 1.75}
    assert kinegait.extract(clip.masks, fps=30, **changes).walks == measured.corrected(**changes).walks


def test_a_frame_rate_given_later_gives_the_times(clip, measured):
    untimed = kinegait.extract(clip.masks)
    with pytest.raises(InputError, match="--fps"):
        untimed.corrected(start=1)
    (walk,) = untimed.corrected(fps=30).walks
    assert walk.warnings == measured.walks[0].warnings
    assert walk.parameters["stride_time_s"] == pytest.approx(clip.stride_time_s, abs=0.02)


def marks_on_the_path(clip):
    """Each midway between a left footprint and a right one."""
    strikes = clip.events.query("event == 'heel_strike'")[["x_px", "y_px", "advance"]].to_numpy()
    first, last = strikes[:2].mean(axis=0), strikes[-2:].mean(axis=0)
    return np.array([*first[:2], *last[:2], (last[2] - first[2]) * clip.scenario.height_m])


@pytest.mark.parametrize("scenario", [{"height_m": 1.5}, {"height_m": 1.9, "view_angle_deg": 70}])
def test_a_distance_on_the_floor_gives_the_scale(scenario, true_analysis):
    clip = simulate(**scenario)
    scaled = true_analysis(clip).corrected(floor_distance=marks_on_the_path(clip))
    assert scaled.walks[0].parameters["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.02)
    assert scaled.corrected(height_m=1.2).settings.height_m == 1.2
    assert scaled.corrected(floor_distance=None).settings.height_m is None


def test_marks_that_give_no_scale_are_refused(clip, true_analysis):
    marks = marks_on_the_path(clip)
    for wrong, says in ((marks + np.array([0, 30, 0, 30, 0]), "line"), (marks * [1, 1, 1, 1, 100], "metres")):
        with pytest.raises(InputError, match=says):
            true_analysis(clip).corrected(floor_distance=wrong)
    with pytest.raises(InputError, match="treadmill"):
        true_analysis(simulate(treadmill=True)).corrected(floor_distance=marks)


@pytest.mark.parametrize(
    ("changes", "says"),
    [
        ({"walks": 3}, "the walks are 1, 2"),
        ({"walks": "first"}, "whole numbers"),
        ({"drop_strides": 200}, "nearest heel strikes"),
        ({"start": 5, "end": 6}, "walk 2 runs from 10.00"),
        ({"start": 2, "end": 1}, "after start"),
        ({"floor_distance": "1,2,3"}, "five numbers"),
        ({"background": "empty.png"}, "extract the recording again"),
    ],
)
def test_what_cannot_apply_is_named(changes, says, two_walks):
    with pytest.raises(InputError, match=says):
        two_walks.corrected(**changes)


def test_lists_are_read_as_typed():
    assert Settings(walks="3; 1, 3").walks == Settings(walks=np.array([1, 3])).walks == (1, 3)


def test_a_result_of_format_1_can_be_corrected(shared_data):
    old = kinegait.load(shared_data / "stored_v1/results/visit")
    swapped = old.corrected(swap_sides=True)
    assert swapped.angles["left_knee_deg"].equals(old.angles["right_knee_deg"].rename("left_knee_deg"))
    assert swapped.model == "0.1.0"
