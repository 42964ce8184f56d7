"""Signatures, and the transformer that makes them."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import kinegait
from kinegait import Analysis, InputError, NoWalkError, Walk
from kinegait.recognition import ASFFS, GaitMatcher, GaitSignature, signature_table
from kinegait.recognition.population import shipped_population
from kinegait.simulate import simulate

EVERY_COMPONENT = ("real", "imaginary", "magnitude", "phase", "weighted")


def drawn_walk(cycles=3.3, per_cycle=30, start=0.2, quickening=0.0, hidden=(), knee_shift=1.9):
    """Known harmonics: hip 5 + 20 cos, knee 25 + 22 cos(+1.9) + 15 cos 2, trunk y 0.01 cos 2; stride 0.8."""
    frame = np.arange(round(cycles * per_cycle))
    phase = start + frame / per_cycle * (1 + quickening * frame / len(frame))
    angles = {"frame": frame, "time_s": np.nan, "walk": 1, "advance": 0.8 * phase, "trunk_x": 0.0}
    angles["trunk_lean_deg"] = 3.0
    angles["trunk_y"] = 0.01 * np.cos(4 * np.pi * phase)
    for side, turn in (("left", 2 * np.pi * phase), ("right", 2 * np.pi * phase + np.pi)):
        angles[f"{side}_hip_deg"] = 5 + 20 * np.cos(turn)
        angles[f"{side}_knee_deg"] = 25 + 22 * np.cos(turn + knee_shift) + 15 * np.cos(2 * turn)
        angles[f"{side}_ankle_deg"] = 8 * np.sin(turn)
        angles[f"{side}_confidence"] = 1.0
    angles["right_hip_deg"][list(hidden)] = np.nan
    walk = Walk(1, 0, frame[-1], "right", 1.0, [], {}, {})
    return Analysis(pd.DataFrame(angles), pd.DataFrame(), [walk])


def features(source, kind="dynamic", **options):
    transformer = GaitSignature(kind, n_jobs=1, **options)
    return pd.Series(transformer.transform([source])[0], transformer.get_feature_names_out())


@pytest.mark.parametrize(
    "variant",
    [
        {},
        {"per_cycle": 11},
        {"start": 0.9, "cycles": 1.8},
        {"cycles": 5, "hidden": range(40, 85)},
        {"cycles": 60, "quickening": 0.1},
        {"start": 0.45, "cycles": 1.1},
        {"start": 0.0, "cycles": 0.9},
    ],
)
def test_recovers_known_harmonics(variant):
    found = features(drawn_walk(**variant), components=EVERY_COMPONENT)
    expected = {
        "hip_mean": 5,
        "hip_h1_real": 20,
        "knee_h1_magnitude": 22,
        "knee_h1_imaginary": 22 * np.sin(1.9),
        "knee_h2_real": 15,
        "ankle_h1_imaginary": -8,
        "trunk_y_h2_real": 0.01,
        "stride_length": 0.8,
    }
    assert found[list(expected)].to_dict() == pytest.approx(expected, rel=0.01)


def test_phase_follows_a_shift_and_weights_the_magnitude():
    early, late = (features(drawn_walk(knee_shift=shift), components=EVERY_COMPONENT) for shift in (2.1, 1.9))
    assert early["knee_h1_phase"] - late["knee_h1_phase"] == pytest.approx(0.2, abs=0.01)
    assert early["knee_h1_weighted"] == pytest.approx(early["knee_h1_phase"] * early["knee_h1_magnitude"])


@pytest.fixture(scope="module")
def analysis(clip):
    return kinegait.extract(clip.masks, fps=30)


def test_exchanging_left_and_right_changes_nothing(analysis):
    other = {"left": "right", "right": "left"}
    angles = analysis.angles.rename(columns=lambda name: "_".join(other.get(w, w) for w in name.split("_")))
    exchanged = replace(analysis, angles=angles, events=analysis.events.replace({"side": other}))
    assert features(exchanged, "full").to_numpy() == pytest.approx(features(analysis, "full").to_numpy())


@pytest.mark.parametrize("change", [{"direction": "left"}, {"size": (416, 234)}, {"fps": 15}])
def test_how_it_was_filmed_matters_less_than_who_walks(analysis, change):
    again, other = (features(simulate(seed=seed, **change).masks, "full") for seed in (0, 1))
    first, spread = features(analysis, "full"), np.sqrt(np.diag(shipped_population().between))
    assert np.linalg.norm((again - first) / spread) < 0.5 * np.linalg.norm((other - first) / spread)
    assert (again - first).filter(regex="^(hip|knee|ankle)_(h[0-9]|mean)").abs().max() < 1.5


def test_the_shipped_statistics_are_of_what_the_fit_measures(analysis):
    assert shipped_population().body_names == list(analysis.walks[0].body)


def test_a_rucksack_shows_behind_the_torso_only(analysis, clip):
    masks, height = clip.masks.copy(), round(0.6 * 360)
    for mask, (x, y) in zip(
        masks, clip.angles[["left_hip_x_px", "left_hip_y_px"]].to_numpy(int), strict=True
    ):
        mask[y - round(0.26 * height) : y - round(0.12 * height), max(x - round(0.13 * height), 0) : x] = 255
    change = features(masks, "full") - features(analysis, "full")
    assert change.filter(like="torso_back").max() > 0.04
    assert change.filter(regex="^head_|^torso_front").abs().max() < 0.02


def test_a_saved_result_gives_the_same_signature(analysis, tmp_path):
    analysis.save(tmp_path)
    assert features(tmp_path, "full").equals(features(analysis, "full"))


def test_an_unmeasured_trunk_is_empty_and_the_matcher_does_without(analysis):
    cropped = replace(analysis, angles=analysis.angles.assign(trunk_x=np.nan, trunk_y=np.nan))
    signature = features(cropped)
    assert signature.isna().tolist() == signature.index.str.startswith("trunk_").tolist()
    model = make_pipeline(GaitSignature("dynamic"), GaitMatcher())
    assert model.fit([drawn_walk(), cropped], ["a", "b"]).predict([analysis]) == ["b"]
    assert model.fit([drawn_walk(), analysis], ["a", "b"]).predict([cropped]) == ["b"]


def test_an_ankle_seen_only_in_swing_is_empty_and_costs_no_other_curve():
    whole, lost = drawn_walk(), drawn_walk()
    for side in ("left", "right"):
        lost.angles.loc[lost.angles[f"{side}_knee_deg"] < 25, f"{side}_ankle_deg"] = np.nan
    signature = features(lost)
    assert signature.isna().tolist() == signature.index.str.startswith("ankle_").tolist()
    assert signature.dropna().equals(features(whole)[signature.notna()])


def test_a_failure_is_named_or_kept_as_an_empty_row(analysis, tmp_path):
    inputs = [tmp_path / "gone.mp4", analysis]
    with pytest.raises(NoWalkError, match=r"gone\.mp4"):
        GaitSignature(n_jobs=1).transform(inputs)
    rows = GaitSignature(on_error="nan", n_jobs=1).transform(inputs)
    assert np.isnan(rows[0]).all() and np.isfinite(rows[1]).all()


@pytest.mark.parametrize("options", [{"features": "static"}, {"components": ["size"]}, {"components": []}])
def test_wrong_options_are_refused(analysis, options):
    with pytest.raises(InputError):
        GaitSignature(**options).transform([analysis])


def test_a_recording_of_two_walks_has_two_rows_and_one_mean(true_analysis):
    both = true_analysis(simulate(speed_m_s=1.0), simulate(speed_m_s=1.5))
    both = replace(both, angles=both.angles.assign(left_confidence=1.0, right_confidence=1.0))
    table = signature_table(both, "dynamic")
    assert table["walk"].tolist() == [1, 2]
    assert table["stride_length"][0] < table["stride_length"][1]
    assert features(both).to_numpy() == pytest.approx(table.iloc[:, 4:].mean().to_numpy())


def two_passes(second, **changes):
    first = drawn_walk()
    later = second.angles.assign(frame=second.angles["frame"] + 200, walk=2)
    walk = replace(second.walks[0], walk=2, first_frame=200, last_frame=later["frame"].max(), **changes)
    return replace(
        first, angles=pd.concat([first.angles, later], ignore_index=True), walks=[*first.walks, walk]
    )


@pytest.mark.parametrize(
    ("second", "changes", "reason"),
    [
        (drawn_walk(hidden=range(99)), {}, "both thighs"),
        (drawn_walk(), {"gait": "running"}, "runs"),
        (replace(drawn_walk(), angles=drawn_walk().angles.eval("advance = 2 * advance")), {}, "too long"),
    ],
)
def test_a_poor_or_running_pass_is_left_out_and_costs_no_other(second, changes, reason):
    said = []
    table = signature_table(
        two_passes(second, **changes), "dynamic", on_warning=lambda _, text: said.append(text)
    )
    assert table["walk"].tolist() == [1]
    assert len(said) == 1 and "Walk 2 is left out" in said[0] and reason in said[0]
    with pytest.raises(NoWalkError, match=reason):
        signature_table(replace(second, walks=[replace(second.walks[0], **changes)]))


def test_a_folder_of_recordings_is_one_row(analysis, tmp_path):
    for name in ("ana/monday", "ana/tuesday", "ben/monday"):
        analysis.save(tmp_path / name)
    assert len(GaitSignature().transform([tmp_path / "ana", tmp_path / "ben"])) == 2
    assert len(GaitSignature().transform(tmp_path)) == 3
    with pytest.raises(InputError, match="several people"):
        GaitSignature().transform([tmp_path])


def test_a_swinging_hand_shows_in_the_arm_features_with_its_timing(analysis, clip):
    masks, height = clip.masks.copy(), round(0.6 * 360)
    apart = abs(clip.angles["left_hip_deg"] - clip.angles["right_hip_deg"]).to_numpy() > 25
    hips = clip.angles[["left_hip_x_px", "left_hip_y_px"]].to_numpy(int)
    for frame, (x, y) in zip(np.flatnonzero(apart), hips[apart], strict=True):
        masks[frame, y - round(0.16 * height) : y - round(0.12 * height), x : x + round(0.22 * height)] = 255
    change = (features(masks, "full") - features(analysis, "full")).filter(like="arm_")
    assert change.idxmax() == "arm_front_5_real" and change.max() > 0.03


def test_a_grid_search_extracts_each_walk_once_and_again_when_it_changes(tmp_path, monkeypatch):
    extracted = []

    def extract(path, **settings):
        extracted.append(path.name)
        return drawn_walk(start=len(extracted) / 10, knee_shift=1.7 if path.name < "b" else 2.1)

    monkeypatch.setattr(kinegait, "extract", extract)
    paths = [tmp_path / f"{person}{number}.mp4" for person in "ab" for number in range(4)]
    for path in paths:
        path.write_text("first")
    signature = GaitSignature("dynamic", n_jobs=1)
    model = make_pipeline(signature, StandardScaler(), ASFFS(2), KNeighborsClassifier(1))
    grid = {"gaitsignature__components": [("real", "imaginary"), ("phase",)]}
    search = GridSearchCV(model, grid, cv=2).fit(paths, list("aaaabbbb"))
    assert search.best_score_ == 1
    assert any(name.startswith("knee_h1") for name in search.best_estimator_[:-1].get_feature_names_out())
    assert sorted(extracted) == [path.name for path in paths]
    paths[0].write_text("a second take")
    search.predict(paths)
    assert extracted[8:] == ["a0.mp4"]
