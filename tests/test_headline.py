"""The README's figures still hold. benchmarks/accuracy.py measures them with each person left out."""

import sys

import pandas as pd
import pytest

import kinegait


@pytest.fixture(scope="module", autouse=True)
def scorers(shared_data):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.syspath_prepend(shared_data.parent / "tools")
        yield


def extract_all(manifest, folder, chosen=""):
    for row in pd.read_csv(manifest).query("name.str.match(@chosen)").itertuples():
        height = {"height_m": row.height_m} if hasattr(row, "height_m") else {}
        kinegait.extract(manifest.parent / row.path, **height).save(folder / row.name)


def test_real_healthy_people_walk_like_the_norm_and_the_same_twice(shared_data, tmp_path):
    from score_people import score

    extract_all(shared_data / "lab/people.csv", tmp_path)
    scores = score(shared_data / "lab/people.csv", tmp_path)
    assert (scores["measured"], scores["impossible"]) == (100, 0)
    assert max(map(abs, scores["bias"])) < 2.5
    assert max(scores["retest"]) < 2.7


def test_rendered_walkers_are_within_half_of_the_peers_error(shared_data, tmp_path):
    from score_truth import score

    # No child is among the people that anything was learnt from.
    extract_all(shared_data / "rendered/videos.csv", tmp_path, "normal_h..a|child")
    for condition, limits in {"normal": (2.1, 2.6, 2.6), "child": (3.0, 3.5, 3.5)}.items():
        scores = score(shared_data / "rendered", tmp_path)[condition]
        assert all(
            scores[joint] < limit for joint, limit in zip(("hip", "knee", "ankle"), limits, strict=True)
        )
        assert (scores["sides"], scores["false"]) == (100, 0)


@pytest.mark.parametrize("name", ["dog", "side_stepping"])
def test_what_is_no_gait_is_refused(shared_data, name):
    with pytest.raises(kinegait.NoWalkError):
        kinegait.extract(shared_data / f"cases/{name}.mp4")


def test_only_a_toe_walker_lands_on_the_toes(shared_data):
    def on_toes(path, **settings):
        strikes = kinegait.extract(path, **settings).events.query("event == 'heel_strike'")
        return (strikes["contact"] == "toe").groupby(strikes["side"]).mean()

    assert on_toes(next(shared_data.glob("footage/either/behind_trees.*"))).max() < 0.5
    assert on_toes(shared_data / "rendered/patient_p15a_cp_equinus/masks.npz", fps=30).max() > 0.5
