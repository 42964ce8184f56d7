"""Each pattern is named on the leg that shows it, and nothing in a healthy walk."""

import numpy as np
import pytest

from kinegait.kinematics.estimates import estimate
from kinegait.kinematics.findings import find
from kinegait.simulate import simulate


def named(analysis):
    return {finding.name: finding.sides for finding in find(estimate(analysis.angles, analysis.events))}


@pytest.mark.parametrize("scenario", [{}, {"seed": 3, "speed_m_s": 1.0}, {"seed": 5, "speed_m_s": 1.7}])
def test_a_healthy_walk_lists_nothing(scenario, true_analysis):
    assert named(true_analysis(simulate(**scenario))) == {}


@pytest.mark.parametrize(
    ("scenario", "name", "sides"),
    [
        ({"stiff_knee": "right"}, "Stiff knee", ("right",)),
        ({"speed_m_s": 0.54}, "Slow walking", ()),
    ],
)
def test_simulated_gaits_are_named(scenario, name, sides, true_analysis):
    assert named(true_analysis(simulate(**scenario)))[name] == sides


@pytest.mark.parametrize(
    ("shifts", "name"),
    [
        ({"hip": 10, "knee": 25, "ankle": 15}, "Crouch"),
        ({"hip": -10, "knee": -20, "ankle": -10}, "Knee hyperextension"),
        ({"ankle": -20}, "Toe-walking"),
    ],
)
@pytest.mark.parametrize("sides", [("left",), ("left", "right")])
def test_postures_are_named(shifts, name, sides, clip, true_analysis):
    analysis = true_analysis(clip)
    for joint, degrees in shifts.items():
        analysis.angles[[f"{side}_{joint}_deg" for side in sides]] += degrees
    assert named(analysis)[name] == sides


def test_a_short_step_is_named(clip, true_analysis):
    analysis = true_analysis(clip)
    analysis.events.loc[analysis.events["side"] == "right", "advance"] -= 0.08
    assert named(analysis) == {"Short step": ("right",)}


def test_a_foot_that_hangs_in_swing_is_not_toe_walking(clip, true_analysis):
    analysis = true_analysis(clip)
    strike = clip.events.query("event == 'heel_strike' and side == 'left'")["time_s"].iloc[0]
    phase = (clip.times - strike) / clip.stride_time_s % 1
    analysis.angles["left_ankle_deg"] -= 28 * np.exp(-(((phase - 0.88) / 0.12) ** 2))
    found = named(analysis)
    assert found["Foot drop"] == ("left",) and "Toe-walking" not in found


def test_a_low_cadence_is_listed_even_with_long_steps(clip, true_analysis):
    assert {"Low cadence", "Slow walking"} <= set(named(true_analysis(clip).corrected(fps=13)))


def test_limits_widen_with_uncertainty_and_narrow_with_strides(clip, true_analysis):
    def limit(analysis):
        return estimate(analysis.angles, analysis.events).side_limit("knee_max_deg")

    unsure = true_analysis(clip)
    unsure.angles[["left_knee_sd_deg", "right_knee_sd_deg"]] = 8.0
    assert limit(true_analysis(clip, clip, clip)) < limit(true_analysis(clip)) < limit(unsure) / 1.5
