import json

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.cli import main
from kinegait.conventions import HEEL, HIP
from kinegait.kinematics.contacts import heel_strikes, toe_offs
from kinegait.motion import load_template, place
from kinegait.motion.descriptors import describe, position, trace
from kinegait.motion.learning import COLUMNS, learn_template, read_joint_paths
from kinegait.strikes import Strikes

TIMES = np.arange(0, 4, 0.01)


def walk_along(template, stride):
    strikes = Strikes(np.arange(-2, 12) * stride / 2, np.arange(-2, 12) / 2)
    return place(template, strikes, TIMES).points


def save_paths(path, points):
    table = pd.DataFrame(points.reshape(len(points), -1), columns=COLUMNS).assign(time_s=TIMES)
    table.to_csv(path, index=False)
    return path


def test_descriptors_of_an_ellipse():
    phase = np.linspace(0, 1, 40, endpoint=False)
    ellipse = np.c_[5 + 3 * np.cos(2 * np.pi * phase), 7 + 2 * np.sin(2 * np.pi * phase)]
    descriptors = describe(phase, ellipse, harmonics=2)
    assert descriptors == pytest.approx(np.array([[5, 7], [3, 0], [0, 2], [0, 0], [0, 0]]), abs=1e-9)
    start = trace(descriptors, np.zeros(1))
    placed = position(start, centre=np.array([1, 1]), scales=np.array([2, 1]), rotation=np.pi / 2)
    assert placed[0] == pytest.approx([1, 7])


@pytest.mark.parametrize("stride", [0.5, 0.8, 1.0])
def test_a_placed_heel_lands_on_its_strike_and_stays(stride):
    points = walk_along(load_template(), stride)
    assert points[100, 0, HEEL, 0] == pytest.approx(stride, abs=0.015)
    assert np.ptp(points[108:125, 0, HEEL, 0]) < 0.005


def test_unequal_steps_leave_the_hips_together():
    x = np.arange(-2, 12) * 0.4 + np.tile([0, 0.15], 7)
    hips = place(load_template(), Strikes(x, np.arange(-2, 12) / 2), TIMES).points[:, :, HIP, 0]
    assert abs(hips[:, 0] - hips[:, 1]).max() < 0.025


def test_events_are_timed_between_samples():
    # A foot whose speed is 1 + cos(2 pi t) times the walking speed.
    clock = np.arange(0, 2, 1 / 30)
    path = np.c_[clock + np.sin(2 * np.pi * clock) / (2 * np.pi), 0 * clock]
    lands, lifts = np.arccos(0.35 - 1) / (2 * np.pi), 1 - np.arccos(0.66 - 1) / (2 * np.pi)
    assert heel_strikes(clock, path, 1.0) == pytest.approx([lands, lands + 1], abs=0.002)
    assert toe_offs(clock, path, 1.0) == pytest.approx([lifts, lifts + 1], abs=0.002)
    path[17, 0] += 0.06
    assert heel_strikes(clock, path, 1.0) == pytest.approx([lands, lands + 1], abs=0.002)
    path[8:14] = np.nan
    assert heel_strikes(clock, path, 1.0) == pytest.approx([lands + 1], abs=0.002)


@pytest.mark.parametrize("axes", [(1, 1), (1750, 1750), (-400, -400)])
def test_a_template_is_learnt_back_in_any_unit_and_direction(tmp_path, axes):
    shipped = load_template()
    path = save_paths(tmp_path / "walk.csv", walk_along(shipped, shipped.stride) * axes + 3)
    learnt = learn_template([read_joint_paths(path)])
    assert learnt.stride == pytest.approx(shipped.stride, rel=0.01)
    assert learnt.descriptors == pytest.approx(shipped.descriptors, abs=0.008)


def test_each_person_counts_once(tmp_path):
    strides = {"a_1": 0.7, "a_2": 0.7, "a_3": 0.7, "b_1": 0.9}
    paths = [
        save_paths(tmp_path / f"{name}.csv", walk_along(load_template(), s)) for name, s in strides.items()
    ]
    alone = [learn_template([read_joint_paths(path)]).stride for path in paths[2:]]
    assert learn_template(map(read_joint_paths, paths)).stride == pytest.approx(np.mean(alone))


def test_a_built_template_is_used(tmp_path, clip):
    points = walk_along(load_template(), 0.7)
    points[:, :, 1, 0] += 0.02
    output = tmp_path / "own.json"
    call = ["template", "build", str(save_paths(tmp_path / "walk.csv", points)), "-o", str(output)]
    assert CliRunner().invoke(main, call).exit_code == 0
    own, shipped = (kinegait.extract(clip.masks, fps=30, template=t).angles for t in (output, None))
    assert 0 < (own["left_knee_deg"] - shipped["left_knee_deg"]).abs().mean() < 1.5


def test_standing_still_makes_no_template(tmp_path):
    still = np.repeat(walk_along(load_template(), 0.8)[:1], len(TIMES), axis=0)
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
    path.write_text(json.dumps(json.loads(load_template().to_json()) | change))
    with pytest.raises(kinegait.InputError, match=message):
        load_template(path)


def test_the_shipped_template_is_what_the_motion_capture_gives(shared_data):
    learnt = learn_template(map(read_joint_paths, sorted((shared_data / "mocap").glob("*.csv"))))
    assert learnt.descriptors == pytest.approx(load_template().descriptors, abs=1e-5)
