"""Galleries and results of release 0.1.0."""

import shutil
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from test_gallery import run
from test_matching import crowd
from test_signature import drawn_walk

import kinegait
from kinegait import NoWalkError
from kinegait.recognition import Gallery, Layout, signature_table
from kinegait.recognition.learning import learn_migration
from kinegait.recognition.migration import shipped_migration


@pytest.mark.parametrize(("features", "size"), [("dynamic", 35), ("full", 156)])
@pytest.mark.parametrize("subjects", [["007", "Zoë", "007"], []])
def test_a_gallery_of_version_1_keeps_its_people_and_takes_more(tmp_path, features, size, subjects):
    names, path = shipped_migration().old_names[:size], tmp_path / "old.npz"
    rows = shipped_migration().old_mean[:size] * (1 + 0.01 * np.arange(len(subjects))[:, None])
    rows[:1, np.char.startswith(names, "ankle_h")] = np.nan
    old = {"features": features, "names": names, "subjects": np.array(subjects, str), "signatures": rows}
    np.savez(path, format="kinegait gallery", format_version=1, **old)
    with Gallery.editing(path) as gallery:
        gallery.add(["new"], crowd(1, 1)[0, :, : len(Layout(features).names)])
    saved = Gallery.load(path)
    assert saved.subjects.tolist() == [*subjects, "new"]
    assert np.load(path)["model"] == kinegait.conventions.MODEL
    table = pd.DataFrame(saved.rows, columns=Layout(features, uncertainty=True).names)
    assert (table["migrated"] == 1).sum() == len(subjects)
    assert table["ankle_h1_real"].isna().sum() == len(subjects[:1])


def test_the_stored_gallery_names_the_normal_probes(shared_data, tmp_path):
    path = shutil.copyfile(shared_data / "stored_v1" / "casia_c.gallery", tmp_path / "gallery")
    probes = pd.read_csv(shared_data / "casia_c" / "probes.csv", dtype=str).query("condition == 'normal'")
    paths = [shared_data / "casia_c" / name for name in probes["path"]]
    assert (
        "57 walks of 29 people"
        in run("enroll", shared_data / "casia_a/fyc/00_1", "--subject", "fyc", "-o", path).stdout
    )
    matches = Gallery.load(path).identify(paths, top=1)
    assert np.mean(matches["subject"].to_numpy() == probes["subject"].to_numpy()) >= 0.9


def test_the_stored_result_is_nearer_to_todays_for_the_map(shared_data):
    stored = kinegait.load(shared_data / "stored_v1" / "results" / "visit")
    inputs = [
        shared_data / "footage/measure/lab_floor_shadow_c1.mp4",
        stored,
        replace(stored, model="unknown"),
    ]
    today, mapped, unmapped = signature_table(inputs, jobs=1)[
        ["hip_mean", "knee_mean", "ankle_mean"]
    ].to_numpy()
    assert signature_table(stored).iloc[:, 4:].notna().all(axis=None)
    assert abs(mapped - today).sum() < abs(unmapped - today).sum() / 2


def test_a_result_of_a_later_model_is_refused():
    with pytest.raises(NoWalkError, match=r"model 9\.0"):
        signature_table(replace(drawn_walk(), model="9.0"))


def test_the_map_recovers_a_known_change_and_its_error():
    random = np.random.default_rng(0)
    old = pd.DataFrame(random.normal(size=(2000, 3)), columns=["hip_mean", "knee_mean", "thigh"])
    new = old.assign(
        hip_mean=old["hip_mean"] - 7 + old["knee_mean"] + random.normal(0, 0.5, 2000),
        toe=random.normal(size=2000),
    )
    new["thigh"] += random.normal(0, 0.1, 2000)
    migration = learn_migration(old, new, np.arange(2000) // 10, "drawn")
    assert migration.guessed == ["toe"]
    assert migration.apply({"hip_mean": 1, "knee_mean": 2, "thigh": 0})["hip_mean"] == pytest.approx(
        -4, abs=0.1
    )
    assert 0.3 < migration.errors[0, 0] ** 0.5 < 0.6
