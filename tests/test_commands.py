"""What every command owes: it replaces only its own output, hides no warning and stops its workers."""

import multiprocessing
import os
import signal
import subprocess
import sys
import time
from dataclasses import replace
from importlib.resources import files

import joblib
import numpy as np
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.batch import map_inputs
from kinegait.batch.settings import prepare_inputs
from kinegait.batch.workers import count_jobs
from kinegait.cli import main
from kinegait.cli.overwriting import refuse_to_overwrite
from kinegait.search import load_template

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
WARNING = "The floor was hard to see."
GAITS = files("kinegait.templates") / "gaits"
CALLS = {
    "signatures.csv": ["signature", "people.csv", "--features", "dynamic", "--components", "phase"],
    "matches.csv": ["identify", "gallery", "people.csv"],
    "comparison.csv": ["compare", "one.csv", "ben"],
    "comparison.html": ["compare", "one.csv", "ben"],
    "gallery": ["enroll", "people.csv"],
}


@pytest.fixture(scope="module")
def analysis(clip):
    analysis = kinegait.extract(clip.masks, fps=clip.scenario.fps)
    return replace(analysis, walks=[replace(walk, warnings=[WARNING]) for walk in analysis.walks])


@pytest.fixture
def study(analysis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("ana", "ben"):
        analysis.save(name)
    (tmp_path / "people.csv").write_text("path,subject\nana,ana\nben,ben\n")
    (tmp_path / "one.csv").write_text("path\nana\n")
    run("enroll", "people.csv", "-o", "gallery", "--features", "dynamic")
    return tmp_path


def run(*arguments, status=0):
    result = CliRunner().invoke(main, [*arguments, "-j", "1"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def snapshot(folder):
    return {file: file.read_bytes() for file in folder.rglob("*") if file.is_file()}


@pytest.mark.parametrize("own", CALLS)
def test_a_command_shows_warnings_and_replaces_only_its_own_kind_of_file(own, study):
    for _ in range(2):
        assert WARNING in run(*CALLS[own], "-o", own).stderr
    (study / "walk.mp4").write_bytes(b"\0\0\0 ftypisom")
    (study / "notes.html").write_text("<!doctype html><title>Notes</title>")
    (study / "labels.csv").write_text("path,walk,subject,condition,shoes\n")
    others = {"walk.mp4", "notes.html", "labels.csv", "one.csv", "people.csv", "ana/angles.csv", "gallery"}
    before = snapshot(study)
    for other in sorted(others - {own}):
        run(*CALLS[own], "-o", other, status=2)
    assert snapshot(study) == before


def test_a_template_replaces_only_a_template(study):
    (study / "own.json").write_text(load_template(next(GAITS.glob("*.json"))).to_json())
    refuse_to_overwrite(study / "own.json", "a template", [])
    result = CliRunner().invoke(main, ["template", "build", "one.csv", "-o", "ana/summary.json"])
    assert result.exit_code == 2 and "is not a template" in result.stderr


def test_an_evaluation_replaces_only_an_evaluation(study):
    (study / "mine").mkdir()
    (study / "mine/roc.pdf").write_text("mine")
    assert "roc.pdf" in run("evaluate", "people.csv", "-o", "mine", status=2).stderr
    assert list(snapshot(study / "mine").values()) == [b"mine"]


def test_inspect_replaces_only_its_own_pictures(clip, tmp_path):
    np.save(tmp_path / "walk.npy", clip.masks[:, ::2, ::2])
    call = ["inspect", str(tmp_path / "walk.npy"), "-o", str(tmp_path)]
    assert [CliRunner().invoke(main, call).exit_code for _ in range(2)] == [0, 0]
    (tmp_path / "pass1.png").write_text("mine")
    assert CliRunner().invoke(main, call).exit_code == 2 and (tmp_path / "pass1.png").read_text() == "mine"


def test_fps_retimes_videos_only_where_nothing_else_needs_it(clip_video, analysis, tmp_path):
    def rates(*inputs):
        return [item.settings.get("fps") for item in prepare_inputs(inputs, {"fps": 25})]

    np.save(tmp_path / "masks.npy", np.zeros((2, 8, 8), bool))
    assert rates(clip_video, analysis) == [25, 25]
    assert rates(clip_video, analysis, tmp_path / "masks.npy") == [None, None, 25]
    assert rates(clip_video, tmp_path / "deleted folder") == [None, 25]


def test_jobs_are_counted_as_in_scikit_learn():
    cores = joblib.cpu_count()
    assert [count_jobs(jobs) for jobs in (None, 3, -1, -2, -1000)] == [1, 3, cores, max(cores - 1, 1), 1]


def facings(folders):
    return [one.value for one in map_inputs(lambda analysis: analysis.walks[0].facing, folders, jobs=2)]


def test_a_batch_runs_inside_a_pool(study):
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        assert pool.apply(facings, [[study / "ana", study / "ben"]]) == ["right", "right"]


BUSY = """
import os, pathlib, time
from kinegait.batch import map_inputs
map_inputs(lambda _: (pathlib.Path(f"{os.getpid()}.pid").touch(), time.sleep(600)), ["ana", "ben"], jobs=2)
"""


@posix_only
def test_workers_end_with_their_parent(study):
    parent = subprocess.Popen([sys.executable, "-c", BUSY], stdout=subprocess.PIPE, start_new_session=True)
    while parent.poll() is None and len(list(study.glob("*.pid"))) < 2:
        time.sleep(0.01)
    parent.terminate()
    try:
        parent.communicate(timeout=60)  # the workers hold the pipe open for as long as they live
    except subprocess.TimeoutExpired:
        os.killpg(parent.pid, signal.SIGKILL)
        raise
    assert parent.returncode == -signal.SIGTERM


NO_ROOM = """
import resource, numpy as np
from kinegait.export import write_video
resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
write_video("overlay.webm", np.random.default_rng(0).integers(0, 255, (30, 96, 96, 3), np.uint8), 25)
"""


@posix_only
def test_a_video_that_a_full_disk_cuts_short_is_an_error(tmp_path):
    call = [sys.executable, "-B", "-c", NO_ROOM]  # bytecode would be cut short too, and stay so
    result = subprocess.run(call, cwd=tmp_path, capture_output=True, text=True)
    assert "OutputError: Cannot write overlay.webm" in result.stderr and not list(tmp_path.iterdir())
