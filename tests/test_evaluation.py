"""Protocols and whole studies, on small made-up data sets."""

import json
from itertools import product

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from test_signature import drawn_walk

from kinegait import InputError
from kinegait.cli import main
from kinegait.evaluation import PROTOCOLS, evaluate
from kinegait.evaluation.methods import Result
from kinegait.recognition import GaitSignature
from kinegait.simulate import simulate
from kinegait.sources import Input


def planned(data, **options):
    """The protocol's name, its gallery's paths and each experiment's, without measuring anything."""
    plan = {}

    def spy(walks, protocol):
        paths = np.array([item.name for item in walks.inputs])
        plan["gallery"] = sorted(paths[protocol.gallery])
        plan.update({name: sorted(paths[rows]) for name, rows in protocol.experiments.items()})
        return Result(pd.DataFrame(0.0, protocol.probes, np.unique(walks.subjects[protocol.gallery])), {})

    return evaluate(data, methods={"spy": spy}, **options).protocol, plan


def lay_out(root, paths):
    for path in paths:
        files = [root / path] if path.endswith(".avi") else [root / path / f"{n}.png" for n in range(3)]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()


def manifest(folder, rows, name="walks.csv"):
    pd.DataFrame(rows).to_csv(folder / name, index=False)
    return folder / name


def test_casia_a_layout(tmp_path):
    lay_out(tmp_path, [f"{p}/{view}_{n}" for p in ("fyc", "hy") for view in ("00", "45") for n in "1234"])
    name, plan = planned(tmp_path)
    assert name == "casia-a"
    assert plan["gallery"] == ["fyc/00_1", "fyc/00_2", "hy/00_1", "hy/00_2"]
    assert plan["all"] == ["fyc/00_3", "fyc/00_4", "hy/00_3", "hy/00_4"]


@pytest.mark.parametrize("form", ["{}/{}/{}", "{}-{}-{}.avi"])
def test_casia_b_layout(tmp_path, form):
    takes = [f"nm-0{n}" for n in range(1, 7)] + ["bg-01", "bg-02", "cl-01", "cl-02"]
    lay_out(tmp_path, [form.format(*parts) for parts in product(("001", "002"), takes, ("072", "090"))])
    name, plan = planned(tmp_path)
    assert name == "casia-b"
    assert all(path.endswith("090") for paths in plan.values() for path in paths)
    assert {key: sorted({path[4:9] for path in paths}) for key, paths in plan.items() if key != "all"} == {
        "gallery": takes[:4],
        "normal": takes[4:6],
        "bag": takes[6:8],
        "coat": takes[8:],
    }


def test_casia_c_layout(tmp_path):
    takes = ["fn00", "fn01", "fn02", "fs00", "fq01", "fb00"]
    lay_out(tmp_path, [f"{person}/{take}" for person in ("001", "002") for take in takes])
    name, plan = planned(tmp_path)
    assert name == "casia-c"
    assert [plan[key][0][4:] for key in ("normal", "slow", "fast", "bag")] == takes[2:]
    assert plan["gallery"] == ["001/fn00", "001/fn01", "002/fn00", "002/fn01"]


def test_the_twelve_humanid_experiments(tmp_path):
    columns = ["subject", "surface", "shoe", "view", "carry", "date"]
    cells = product("12", "GC", "AB", "RL", ("NB", "BF"), ("M", "N2"))
    rows = pd.DataFrame([dict(zip(columns, cell, strict=True), path="-".join(cell)) for cell in cells])
    name, plan = planned(manifest(tmp_path, rows.replace({"surface": {"G": "Grass"}})))
    assert name == "humanid"
    found = {key: [path[2:].replace("-", "") for path in paths if path < "2"] for key, paths in plan.items()}
    single = "GARNBM GALNBM GBRNBM GBLNBM CARNBM CBRNBM CALNBM CBLNBM GARBFM GBRBFM GALBFM"
    assert [found[key] for key in ("gallery", *"ABCDEFGHIJ")] == [[cell] for cell in single.split()]
    assert (found["K"], found["L"]) == (["GARNBN2", "GBRNBN2"], ["CARNBN2", "CBRNBN2"])
    with pytest.raises(InputError, match="date is 'November'"):
        planned(manifest(tmp_path, rows.replace({"date": {"N2": "November"}})))


def test_the_southampton_study(tmp_path):
    conditions = ["normal", "normal", "Flip-flop", "boots", "trench coat", "quick"]
    rows = [{"path": f"{p}{n}", "subject": p, "condition": c} for p in "ab" for n, c in enumerate(conditions)]
    _, plan = planned(manifest(tmp_path, rows), protocol="southampton")
    assert plan["gallery"] == plan["covariate-free"] == ["a0", "a1", "b0", "b1"]
    assert (plan["footwear"], plan["clothing"]) == (["a2", "a3", "b2", "b3"], ["a4", "b4"])
    assert len(plan["all"]) == 8 and "load" not in plan


@pytest.mark.parametrize("name", ["leave-one-out", "southampton", "gallery-probes"])
def test_no_trial_learns_from_its_probes(name):
    walks = pd.DataFrame(
        {"subject": list("aaabbbbc"), "condition": ["normal", "normal", "bag", "normal"] * 2}
    )
    for split in PROTOCOLS[name](walks).splits:
        assert set(split.training) <= set(split.gallery) and set(split.gallery).isdisjoint(split.probes)


def test_a_walk_is_never_matched_with_itself(tmp_path):
    gallery = manifest(tmp_path, {"path": ["a", "b"], "subject": ["a", "b"]})
    with pytest.raises(InputError, match="listed twice"):
        evaluate(gallery, gallery)


def noisy_people(people=6, walks=4, shuffled=False):
    """Who differ in the timing and range of the knee, and by chance in all else."""
    random, inputs = np.random.default_rng(0), []
    subjects = np.repeat(np.arange(people), walks)
    labels = random.permutation(subjects) if shuffled else subjects
    for place, (person, label) in enumerate(zip(subjects, labels, strict=True)):
        analysis = drawn_walk(knee_shift=1.5 + 0.1 * person, start=random.random())
        analysis.angles[["left_knee_deg", "right_knee_deg"]] *= 0.9 + 0.04 * person
        for name in analysis.angles.filter(regex="_deg|trunk|advance"):
            analysis.angles[name] += random.normal(0, 1 if "deg" in name else 0.002, len(analysis.angles))
        inputs.append(Input(None, f"walk{place}", f"walk{place}", str(label), data=analysis))
    return inputs


def test_the_factor_analysis_and_asffs_point_to_the_knee():
    evaluation = evaluate(noisy_people(), methods=["paper", "dynamic"])
    assert (evaluation.rates["rank_1"] > 0.7).all()
    assert evaluation.factors.set_index("curve")["mean"].idxmax() == "knee"
    assert evaluation.selected["feature"][0].startswith("knee_")


def test_curves_that_were_not_measured_leave_the_others_to_work():
    inputs = noisy_people()
    for item in inputs:
        item.data.angles[["trunk_x", "trunk_y"]] = np.nan
    inputs[0].data.angles[["left_ankle_deg", "right_ankle_deg"]] = np.nan
    mine = make_pipeline(GaitSignature("dynamic"), KNeighborsClassifier(1))
    evaluation = evaluate(inputs, methods={"paper": "paper", "dynamic": "dynamic", "mine": mine})
    assert (evaluation.rates["rank_1"] > 0.7).all()
    assert evaluation.factors["mean"].isna().tolist() == [False, False, False, True, True]


def test_a_person_who_could_not_be_enrolled_is_counted_apart_from_a_probe_that_failed():
    inputs = noisy_people(4, 3)
    gallery, probes = inputs[::3], [item for place, item in enumerate(inputs) if place % 3]
    gallery[0].data.angles[
        [f"{s}_{j}_sd_deg" for s in ("left", "right") for j in ("hip", "knee", "ankle")]
    ] = 30.0
    probes[-1].data.angles["left_hip_deg"] = np.nan
    study = evaluate(gallery, probes, methods=["dynamic"])
    assert study.rates[["probes", "failed", "not_enrolled"]].iloc[-1].tolist() == [8, 1, 2]
    assert sorted(study.failures["path"]) == ["walk0", "walk11"]


def test_shuffled_labels_land_at_chance():
    evaluation = evaluate(noisy_people(12, 3, shuffled=True), methods=["paper", "dynamic"])
    assert (evaluation.rates["rank_1"] <= 1 / 12 + 0.1).all()


def test_a_users_pipeline_scores_as_in_scikit_learn():
    inputs = noisy_people()
    model = make_pipeline(GaitSignature("dynamic"), StandardScaler(), KNeighborsClassifier(3))
    subjects = [item.subject for item in inputs]
    expected = cross_val_score(model[1:], model[0].transform(inputs), subjects, cv=LeaveOneOut()).mean()
    assert 0 < expected < 1
    assert evaluate(inputs, methods={"mine": model}).rates["rank_1"].item() == pytest.approx(expected)


def test_a_users_similarities_in_every_form(tmp_path):
    gallery = manifest(tmp_path, {"path": ["A1", "B1", "B2"], "subject": list("abb")}, "gallery.csv")
    probes = manifest(tmp_path, {"path": ["p", "q", "r", "s"], "subject": list("abaa")}, "probes.csv")
    matrix = np.array([[3, 1, 2], [2, 1, 3], [1, 2, 0], [np.nan] * 3])
    frame = pd.DataFrame(
        matrix, pd.Index(list("pqrs"), name="probe"), pd.Index(["A1", "B1", "B2"], name="gallery")
    )
    np.save(tmp_path / "matrix.npy", matrix)
    frame.stack().dropna().rename("score").to_csv(tmp_path / "pairs.csv")
    forms = [matrix, frame[::-1], tmp_path / "matrix.npy", tmp_path / "pairs.csv"]
    rates = evaluate(gallery, probes, methods=dict(zip("abcd", forms, strict=True))).rates
    assert rates[["rank_1", "rank_5", "failed"]].to_numpy().tolist() == [[0.5, 0.75, 1]] * 4
    with pytest.raises(InputError, match="4 probes by 3 gallery walks"):
        evaluate(gallery, probes, methods={"turned": matrix.T})


def test_the_command_runs_every_method_and_counts_a_failure(tmp_path):
    for seed, take in product(range(2), ("fn00", "fn01", "fn02", "fb00")):
        folder = tmp_path / "set" / f"00{seed}" / take
        folder.mkdir(parents=True)
        masks = simulate(seed=seed, size=(320, 180), fps=20, start_phase=int(take[-1]) / 4).masks
        for number, mask in enumerate(masks * ((seed, take) != (1, "fb00"))):
            cv2.imwrite(str(folder / f"{number}.png"), mask)
    result = CliRunner().invoke(
        main, ["evaluate", str(tmp_path / "set"), "-o", str(tmp_path / "out"), "-j", "1"]
    )
    assert result.exit_code == 1 and "001/fb00" in result.stderr and "75.0%" in result.stdout
    rates = pd.read_csv(tmp_path / "out" / "rates.csv")
    overall = rates[rates["experiment"] == "all"].set_index("method")
    assert overall["rank_1"].to_dict() == dict.fromkeys(["paper", "dynamic", "full", "humanid", "gei"], 0.75)
    assert json.loads((tmp_path / "out" / "evaluation.json").read_text())["rates"][0]["rank_1"] == 1
    plots = {path.stem for path in (tmp_path / "out").glob("*.pdf")}
    assert plots == {"rates", "cumulative_match", "covariates", "roc", "gallery_size", "factors"}
