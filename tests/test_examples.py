"""The demo and the scripts in examples/, run as a user runs them."""

import re
import runpy
from pathlib import Path

import joblib
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.cli import main
from kinegait.simulate import simulate


@pytest.fixture
def run_example(monkeypatch, capsys):
    def run(name, *arguments):
        monkeypatch.setattr("sys.argv", [name, *map(str, arguments)])
        runpy.run_path(Path(__file__).parents[1] / "examples" / name, run_name="__main__")
        return capsys.readouterr().out

    return run


def test_the_demo_recovers_the_stiff_knee(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = CliRunner().invoke(main, ["demo"], catch_exceptions=False)
    folder = tmp_path / "kinegait-demo"
    assert result.exit_code == 0
    assert {"recovered_angles.png", "report.html", "overlay.webm"} <= {path.name for path in folder.iterdir()}
    found, true = kinegait.load(folder).angles, pd.read_csv(folder / "true_angles.csv")
    errors = (found - true).filter(regex="t_(hip|knee|ankle)_deg")
    assert errors.notna().mean().min() > 0.9
    assert errors.mean().abs().max() < 8  # the simulator has its hips further forward than the fit
    assert (errors - errors.mean()).abs().mean().max() < 2.5
    assert found["left_knee_deg"].max() < found["right_knee_deg"].max() - 15


def test_the_demo_leaves_a_users_folder_alone(tmp_path):
    (tmp_path / "report.html").write_text("mine")
    assert CliRunner().invoke(main, ["demo", "-o", str(tmp_path)]).exit_code == 2
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_trajectories(run_example, clip, clip_video, tmp_path):
    said = run_example("trajectories.py", clip_video, tmp_path / "knees.png")
    assert float(said.split()[-2]) == pytest.approx(120 / clip.stride_time_s, abs=2)
    assert (tmp_path / "knees.png").stat().st_size > 10_000


def test_batch_to_csv(run_example, clip, clip_video, tmp_path):
    (tmp_path / "manifest.csv").write_text(f"path,height_m\n{clip_video},1.75\nabsent.mp4,\n")
    with joblib.parallel_config(backend="sequential"):
        said = run_example("batch_to_csv.py", tmp_path / "manifest.csv", tmp_path / "walks.csv")
    assert said.startswith("absent.mp4: ")
    assert list(pd.read_csv(tmp_path / "walks.csv")["speed_m_s"]) == pytest.approx([clip.speed_m_s], rel=0.04)


def test_classifier(run_example):
    assert run_example("classifier.py") == "Recognised as: [1 2 3]\n"


def test_stages(run_example, tmp_path):
    said = run_example("stages.py", tmp_path)
    found = re.findall(r"Heel strike: (\w+) at ([\d.]+) s", said)
    true = simulate(stiff_knee="left").events.query("event == 'heel_strike'")
    assert [side for side, _ in found] == list(true["side"])
    assert [float(time) for _, time in found] == pytest.approx(list(true["time_s"]), abs=0.05)


def test_own_segmenter(run_example):
    assert float(run_example("own_segmenter.py").split()[0]) == pytest.approx(1.1, rel=0.04)


def test_extract_uses_the_segmenter_that_it_is_given(clip_video):
    with pytest.raises(kinegait.InputError, match="A segmenter must return"):
        kinegait.extract(clip_video, segmenter=lambda crop: crop)
