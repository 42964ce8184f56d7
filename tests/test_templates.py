import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.cli import main
from kinegait.conventions import ANKLE, HEEL, HIP, KNEE, TOE
from kinegait.kinematics.contacts import LANDING, LEAVING, find_contacts
from kinegait.search import Reading, load_template, template_family
from kinegait.search.descriptors import describe, trace
from kinegait.search.learning import COLUMNS, learn_template, read_joint_paths
from kinegait.search.reading import STEPS, place_cycles

TIMES = np.arange(0, 4, 0.01)
FAMILY = {template.name: template for template in template_family()}
NORMAL = FAMILY["normal"]


def walk_along(stride, template=NORMAL, **uneven):
    """[sample, leg, point], at a cycle a second."""
    return Reading((template, template), stride, **uneven).place(TIMES) + stride * TIMES[:, None, None]


def save_paths(path, points, axes=(1, 1)):
    values = np.stack([points.real, points.imag], axis=-1) * axes + 3
    pd.DataFrame(values.reshape(len(points), -1), columns=COLUMNS).assign(time_s=TIMES).to_csv(
        path, index=False
    )
    return path


def test_descriptors_of_an_ellipse():
    phase = np.arange(40) / 40
    ellipse = 5 + 3 * np.cos(2 * np.pi * phase) + 1j * (7 + 2 * np.sin(2 * np.pi * phase))
    descriptors = describe(phase, ellipse, harmonics=2)
    assert descriptors == pytest.approx([5 + 7j, 3, 2j, 0, 0], abs=1e-9)
    assert trace(descriptors, np.array([0.25])) == pytest.approx([5 + 9j])


@pytest.mark.parametrize("stride", [0.5, 0.8, 1.0])
def test_a_planted_foot_stays_put_at_any_stride(stride):
    planted = Reading((NORMAL, NORMAL), stride).planted(TIMES)[:100, 0, 1]
    assert planted.mean() > 0.25
    assert np.ptp(walk_along(stride)[:100, 0, TOE][planted].real) < 0.01


@pytest.mark.parametrize(("split", "lag"), [(0.5, 0.5), (0.8, 0.5), (1.0, 0.4)])
def test_the_footprints_follow_the_split_and_the_hips_stay_together(split, lag):
    points = walk_along(0.6, split=split, lag=lag).real
    assert points[115, 0, HEEL] - points[round(100 * lag) + 15, 1, HEEL] == pytest.approx(
        0.6 * split, abs=0.005
    )
    assert abs(points[:, 0, HIP] - points[:, 1, HIP]).max() < 0.025


def test_the_cycle_that_is_voted_on_is_the_one_that_is_placed():
    reading = Reading((NORMAL, FAMILY["slow"]), 0.6, split=0.7, lag=13 / 32)
    assert place_cycles([reading])[0] == pytest.approx(reading.place(STEPS))


def test_deformed_templates_crouch_and_land_on_the_toes():
    def straightest_knee(template):
        hip, knee, ankle = template.paths[[HIP, KNEE, ANKLE]]
        return np.angle((knee - hip) / (ankle - knee), deg=True).min()

    assert straightest_knee(FAMILY["deep_crouch"]) > 40 > straightest_knee(FAMILY["crouch"]) > 25
    assert [name for name, template in FAMILY.items() if template.on_toes] == [
        "toe_first",
        "crouch_toe_first",
    ]


def test_contacts_are_timed_between_samples():
    # A foot that rests for half of each cycle, and whose pace is 4 sin^2 in between.
    clock = np.arange(0, 2, 1 / 60)
    swung = np.clip(2 * (clock % 1) - 0.5, 0, 1)
    path = clock // 1 + swung - np.sin(2 * np.pi * swung) / (2 * np.pi) + 0j
    after, before = (
        np.arcsin(np.sqrt((r["walking"].share + r["walking"].per_cycle) / 4)) / 2 / np.pi
        for r in (LEAVING, LANDING)
    )
    landings, leavings = find_contacts(clock, path, path, 1.0, "walking")
    assert landings == pytest.approx([0.75 - before, 1.75 - before], abs=0.002)
    assert leavings == pytest.approx([0.25 + after, 1.25 + after], abs=0.002)
    path[55] += 0.02
    assert len(find_contacts(clock, path, path, 1.0, "walking")[0]) == 2
    path[38:44] = np.nan
    assert find_contacts(clock, path, path, 1.0, "walking")[0] == pytest.approx([1.75 - before], abs=0.002)


def test_a_swing_that_is_first_seen_midway_has_no_toe_off():
    clock = np.arange(0, 2, 1 / 60)
    swung = np.clip(2 * (clock % 1) - 0.5, 0, 1)
    ankle = clock // 1 + swung - np.sin(2 * np.pi * swung) / (2 * np.pi) + 0j
    # A runner's toe rises on leaving, and again before landing.
    toe = ankle + 0.05j * np.sin(2 * np.pi * swung) ** 4
    (leaving,) = find_contacts(clock[26:], ankle[26:], toe[26:], 1.0, "running")[1]
    assert leaving == pytest.approx(1.29, abs=0.01)


@pytest.mark.parametrize("axes", [(1, 1), (1750, 1750), (-400, -400)])
def test_a_template_is_learnt_back_in_any_unit_and_direction(tmp_path, axes):
    learnt = learn_template(
        [read_joint_paths(save_paths(tmp_path / "walk.csv", walk_along(NORMAL.stride), axes))]
    )
    assert learnt.stride == pytest.approx(NORMAL.stride, rel=0.01)
    assert learnt.descriptors == pytest.approx(NORMAL.descriptors, abs=0.008)


def test_each_person_counts_once(tmp_path):
    strides = {"a_1": 0.7, "a_2": 0.7, "a_3": 0.7, "b_1": 0.9}
    paths = [save_paths(tmp_path / f"{name}.csv", walk_along(stride)) for name, stride in strides.items()]
    alone = [learn_template([read_joint_paths(path)]).stride for path in paths[2:]]
    assert learn_template(map(read_joint_paths, paths)).stride == pytest.approx(np.mean(alone))


def test_a_built_template_joins_the_family(tmp_path):
    clip = kinegait.simulate.simulate(stiff_knee="left", limp="right")
    truth = clip._legs(TIMES) @ [1, 1j]
    output = tmp_path / "own.json"
    call = ["template", "build", str(save_paths(tmp_path / "walk.csv", truth)), "-o", str(output)]
    assert CliRunner().invoke(main, call).exit_code == 0
    recording = kinegait.sources.open_recording(clip.masks, fps=30)
    (attempt,) = kinegait.measuring.attempt_passes(recording, kinegait.Settings(template=output))
    assert "own" in [template.name for template in attempt.fitted.fit.reading.templates]


def test_standing_still_makes_no_template(tmp_path):
    still = np.repeat(walk_along(0.8)[:1], len(TIMES), axis=0)
    with pytest.raises(kinegait.InputError, match="no whole gait cycle"):
        learn_template([read_joint_paths(save_paths(tmp_path / "still.csv", still))])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 2}, "newer"),
        ({"stride": 0}, "not a template"),
        ({"descriptors": []}, "not a template"),
    ],
)
def test_a_faulty_template_is_refused(tmp_path, change, message):
    path = tmp_path / "template.json"
    path.write_text(json.dumps(json.loads(NORMAL.to_json()) | change))
    with pytest.raises(kinegait.InputError, match=message):
        load_template(path)


def test_a_template_of_the_first_release_opens_whole(shared_data, clip):
    path = shared_data / "stored_v1/walking.template.json"
    stored, template = json.loads(path.read_text()), load_template(path)
    assert template.descriptors[KNEE] == pytest.approx(np.array(stored["descriptors"]["knee"]) @ [1, 1j])
    assert (template.stride, template.gait, template.on_toes) == (stored["stride"], "walking", False)
    assert kinegait.extract(clip.masks, fps=30, template=path).angles["left_knee_deg"].max() > 50
