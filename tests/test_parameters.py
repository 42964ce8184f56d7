from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from kinegait.kinematics import gait_cycles, gait_parameters, mean_cycle, stride_table
from kinegait.kinematics.walkers import number_walkers
from kinegait.simulate import simulate

pytestmark = pytest.mark.filterwarnings("error")


def parameters_of(**scenario):
    clip = simulate(**scenario)
    return gait_parameters(clip.angles, clip.events, 1.75)


@pytest.mark.parametrize("scenario", [{}, {"speed_m_s": 0.4}, {"treadmill": True}, {"backwards": True}])
def test_pace_matches_the_simulated_walk(scenario):
    clip = simulate(**scenario)
    found = gait_parameters(clip.angles, clip.events, 1.75)
    assert found["stride_time_s"] == pytest.approx(clip.stride_time_s, abs=0.001)
    assert found["cadence_steps_per_min"] == pytest.approx(120 / clip.stride_time_s, abs=0.1)
    assert found["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.003)
    assert found["stride_length_m"] == pytest.approx(clip.stride_length_m, rel=0.003)
    assert found["left_step_length_m"] == pytest.approx(clip.stride_length_m / 2, rel=0.005)


def test_phases_add_up_and_a_normal_walk_is_symmetric():
    found = parameters_of()
    assert found["stance_pct"] == pytest.approx(62, abs=2)
    assert found["double_support_pct"] == pytest.approx(2 * found["stance_pct"] - 100, abs=0.2)
    assert found["left_single_support_pct"] == pytest.approx(found["right_swing_pct"], abs=0.2)
    assert max(abs(value) for name, value in found.items() if "asymmetry" in name) < 1
    assert found["gait_profile_score_deg"] < 4


def test_peaks_between_frames_are_not_blunted():
    peak = simulate(fps=500).angles["left_knee_deg"].max()
    assert parameters_of(fps=20)["left_knee_max_deg"] == pytest.approx(peak, abs=0.3)


def test_a_stiff_knee_and_a_limp_show_on_their_own_side():
    stiff, limp = parameters_of(stiff_knee="left"), parameters_of(limp="right")
    assert stiff["knee_range_asymmetry_pct"] < -40
    assert stiff["left_knee_gvs_deg"] > 2 * stiff["right_knee_gvs_deg"]
    assert limp["right_stance_pct"] < limp["left_stance_pct"] - 4


def test_without_rate_or_height_nothing_is_guessed(clip):
    found = gait_parameters(clip.angles.assign(time_s=np.nan), clip.events.assign(time_s=np.nan))
    assert found["stride_time_s"] is found["cadence_steps_per_min"] is found["speed_heights_s"] is None
    assert "stride_length_m" not in found
    assert found["stride_length_heights"] == pytest.approx(clip.stride_length_m / 1.75, rel=0.003)
    assert found["stance_pct"] == pytest.approx(parameters_of()["stance_pct"])


@pytest.mark.parametrize("missing", range(12))
def test_an_unseen_event_does_not_make_a_long_stride(clip, missing):
    found = gait_parameters(
        clip.angles, clip.events.drop(index=clip.events.index[missing % len(clip.events)])
    )
    expected = parameters_of()
    for name in ("stride_time_s", "stride_length_heights", "step_time_s", "stance_pct", "knee_range_deg"):
        assert found[name] == pytest.approx(expected[name], rel=0.01)


@pytest.mark.parametrize("rows_remain", [True, False])
def test_a_gap_stays_a_gap(clip, rows_remain):
    angles = clip.angles.copy()
    angles.loc[40:48, angles.filter(like="_deg").columns] = np.nan
    angles = angles if rows_remain else angles.dropna()
    cycles = gait_cycles(angles, clip.events).query("side == 'left'")
    frames = cycles["frame"] + cycles["cycle_pct"] / 100 * clip.stride_time_s * 30
    assert cycles["knee_deg"].isna().equals(frames.between(39, 49))
    assert gait_parameters(angles, clip.events)["left_knee_max_deg"] == pytest.approx(
        parameters_of()["left_knee_max_deg"], abs=0.3
    )


def test_three_strikes_describe_both_legs():
    clip = simulate(start_phase=0.9, duration_s=1.3)
    assert (clip.events["event"] == "heel_strike").sum() == 3
    found = gait_parameters(clip.angles, clip.events)
    assert found["strides"] == 1
    assert found["right_knee_range_deg"] == pytest.approx(found["left_knee_range_deg"], abs=0.5)
    assert found["stride_time_cv_pct"] is None


def test_walks_are_pooled_without_strides_across_them(true_analysis):
    clips = [simulate(speed_m_s=speed) for speed in (1.2, 1.25, 1.3)]
    analysis = true_analysis(*clips)
    angles, events = analysis.angles, analysis.events
    times = stride_table(angles, events)["stride_time_s"].dropna()
    assert set(times.round(2)) == {round(clip.stride_time_s, 2) for clip in clips}
    assert gait_parameters(angles, events)["stride_time_cv_pct"] < 0.1
    assert 0.05 < mean_cycle(angles, events)["left_hip_sd_deg"].mean() < 1


def test_a_backward_walk_is_kept_apart_from_norms_and_forward_walks(clip, true_analysis):
    backward = simulate(backwards=True)
    found = gait_parameters(backward.angles, backward.events)
    assert found["stance_pct"] is found["knee_gvs_deg"] is None
    both = true_analysis(clip, backward)
    pd.testing.assert_frame_equal(mean_cycle(both.angles, both.events), mean_cycle(clip.angles, clip.events))


def test_variability_is_that_of_the_strides():
    clip = simulate(treadmill=True, duration_s=10)
    events = clip.events.assign(time_s=clip.events["time_s"] + 0.02 * np.sin(clip.events["frame"]))
    strides = events.query("event == 'heel_strike'").groupby("side")["time_s"].diff()
    found = gait_parameters(clip.angles, events)["stride_time_cv_pct"]
    assert found == pytest.approx(100 * strides.std() / strides.mean())


def retimed(clip, pace):
    """The clip's tables, with the walker's clock running at pace(time) of the usual rate."""
    warped = np.cumsum(1 / pace(clip.times)) / clip.scenario.fps
    events = clip.events.assign(time_s=np.interp(clip.events["time_s"], clip.times, warped))
    return clip.angles.assign(time_s=warped), events


@pytest.mark.parametrize(
    ("slow", "reason"), [((0, 1.2), "starting"), ((3.5, 4.2), "pausing"), ((6.8, 8), "stopping")]
)
def test_unsteady_strides_are_marked_and_left_out(slow, reason):
    clip = simulate(treadmill=True, duration_s=8)
    angles, events = retimed(clip, lambda t: np.where((t >= slow[0]) & (t <= slow[1]), 0.4, 1))
    strides = stride_table(angles, events)
    assert set(strides["left_out"]) == {"", reason}
    found = gait_parameters(angles, events, 1.75)
    assert found["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.01)
    assert found["stride_time_s"] == pytest.approx(clip.stride_time_s, rel=0.01)


def test_slowing_between_two_opposite_walks_is_a_turn(clip):
    angles, events = retimed(clip, lambda t: np.where(t > 2, 0.6, 1))
    back = simulate(direction="left")
    later = [table.assign(walk=2, time_s=table["time_s"] + 5) for table in (back.angles, back.events)]
    strides = stride_table(pd.concat([angles, later[0]]), pd.concat([events, later[1]]))
    assert set(strides["left_out"]) == {"", "turning"}


def test_a_closing_step_is_left_out_but_a_limp_is_not(clip):
    strikes = clip.events.query("event == 'heel_strike'")
    closing, limping = clip.events.copy(), clip.events.copy()
    closing.loc[strikes.index[-1], "advance"] = strikes["advance"].iloc[-2] + 0.02
    assert abs(gait_parameters(clip.angles, closing)["step_length_asymmetry_pct"]) < 1
    limping.loc[limping["side"] == "left", "advance"] -= 0.3
    found = gait_parameters(clip.angles, limping)
    assert found["strides_left_out"] == 0
    assert found["right_step_length_heights"] - found["left_step_length_heights"] == pytest.approx(
        0.6, abs=0.01
    )


@pytest.mark.parametrize("limp", [None, "left"])
@pytest.mark.parametrize("start_phase", [0.05, 0.2, 0.45, 0.7])
def test_one_stride_gives_the_pace_and_the_peaks(start_phase, limp):
    whole = parameters_of(limp=limp)
    found = parameters_of(limp=limp, start_phase=start_phase, duration_s=0.99 * whole["stride_time_s"])
    assert found["strides"] == 0
    for name in ("cadence_steps_per_min", "stride_length_m", "speed_m_s"):
        assert found[name] == pytest.approx(whole[name], rel=0.04)
    assert found["knee_max_deg"] == pytest.approx(whole["knee_max_deg"], abs=3)


def test_less_than_two_steps_give_no_cadence():
    found = parameters_of(duration_s=0.65)
    assert found["cadence_steps_per_min"] is found["stride_length_m"] is None


def test_running_has_contact_and_flight_times_and_no_walking_norms(clip, true_analysis):
    run = simulate(running=True)
    found = gait_parameters(run.angles, run.events.assign(gait="running", contact="toe"))
    assert found["flight_time_s"] > 0.03
    assert found["contact_time_s"] + found["flight_time_s"] == pytest.approx(run.stride_time_s / 2, abs=0.005)
    assert (found["toe_contact_pct"], found["heel_contact_pct"]) == (100, 0)
    assert found["gait_profile_score_deg"] is found["double_support_pct"] is None
    assert gait_parameters(clip.angles, clip.events)["flight_time_s"] is None


@pytest.mark.parametrize("other", [{"walker": 2}, {"gait": "running"}])
def test_other_people_and_other_gaits_are_not_pooled(other, clip, true_analysis):
    both = true_analysis(clip, clip, simulate(speed_m_s=1.9))
    events = both.events.assign(walker=1, gait="walking")
    events.loc[events["walk"] == 3, list(other)] = list(other.values())
    assert gait_parameters(both.angles, events, 1.75)["speed_m_s"] == pytest.approx(clip.speed_m_s, rel=0.01)


def test_the_mean_curve_does_not_jump_where_one_stride_has_a_gap(clip):
    first, second = clip.events.query("event == 'heel_strike' and side == 'right'")["frame"][:2]
    angles = clip.angles.copy()
    angles.loc[: second - 5, "right_hip_deg"] += 12 * (angles["frame"] > first - 3)
    angles.loc[second - 5 : second - 1, "right_hip_deg"] = np.nan
    steps = [
        mean_cycle(one, clip.events)["right_hip_deg"].diff().abs().iloc[70:].max()
        for one in (angles, clip.angles)
    ]
    assert steps[0] < steps[1] + 0.5


def test_people_are_told_apart_by_clothes_or_build(clip, true_analysis):
    (walk,) = true_analysis(clip).trajectories
    dark, paler, light = (replace(walk, clothes={"trunk": (level,) * 3}) for level in (30, 45, 180))
    stout = replace(dark, body={name: length + 0.02 for name, length in walk.body.items()})
    assert number_walkers([dark, light, paler, stout, light]) == [1, 2, 1, 3, 2]


def test_a_stride_with_a_pause_in_it_is_left_out():
    clip = simulate(treadmill=True, duration_s=5)
    angles, events = retimed(clip, lambda t: np.where((t > 2) & (t < 2.1), 0.15, 1))
    assert gait_parameters(angles, events)["stride_time_s"] == pytest.approx(clip.stride_time_s, rel=0.01)
