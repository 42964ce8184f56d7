"""Batches: one failure costs one input, and nothing is lost, stale or overwritten."""

import os
import shutil
import signal
import subprocess
import sys
import time
from dataclasses import fields, replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.batch import map_inputs
from kinegait.cli import main
from kinegait.cli.extract import extract
from kinegait.memory import MOST_BYTES, recycled
from kinegait.simulate import simulate

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and limits")
COMMAND = [sys.executable, "-m", "kinegait"]


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    path = tmp_path_factory.mktemp("original") / "walk.npz"
    np.savez_compressed(path, simulate(size=(320, 180), fps=20, duration_s=2.4).masks)
    return path


@pytest.fixture(scope="module")
def analysis(original):
    return kinegait.extract(original, fps=20)


@pytest.fixture
def put(original, tmp_path, monkeypatch):
    """Work in an empty folder, where put(path, ...) places copies of one walk."""
    monkeypatch.chdir(tmp_path)

    def put(*paths):
        for path in paths:
            (tmp_path / path).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(original, tmp_path / path)

    return put


def run(*arguments, status=0):
    result = CliRunner().invoke(
        main, ["extract", "-o", "out", "--jobs", "1", *arguments], catch_exceptions=False
    )
    assert result.exit_code == status, result.output
    return result


def table(name):
    return pd.read_csv(f"out/{name}.csv", dtype=str, keep_default_na=False)


def test_every_setting_is_an_option():
    assert {field.name for field in fields(kinegait.Settings)} <= {option.name for option in extract.params}


def test_failures_are_reported_and_the_rest_is_written(put, tmp_path, analysis):
    put("good.npz")
    (tmp_path / "empty.mp4").touch()
    np.save("nobody.npy", np.zeros((50, 90, 160), bool))
    result = run("empty.mp4", "missing.avi", "good.npz", "nobody.npy", "--fps", "20", status=1)
    index = table("index")
    assert index["name"].tolist() == ["empty", "missing", "good", "nobody"]
    assert index["status"].tolist() == ["failed", "failed", "ok", "failed"]
    assert index["cause"].astype(bool).tolist() == [True, True, False, True]
    assert index["cause"][1] == "bad_input"
    assert all(reason in result.stderr and "unexpected" not in reason for reason in index["reason"])
    assert [path.parent.name for path in tmp_path.rglob("angles.csv")] == ["good"]
    pd.testing.assert_frame_equal(kinegait.load("out/good").angles, analysis.angles)
    assert float(table("walks").loc[0, "stride_time_s"]) == pytest.approx(
        analysis.walks[0].parameters["stride_time_s"]
    )


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--fps", "0"], "fps is 0"),
        (["--height-m", "175"], "metres"),
        (["--export", "mot,xyz"], "xyz"),
        (["--export", "mot"], "a.npz: The export needs times"),
        (["--export", "trc"], "height"),
        (["--template", "notes.md"], "not a template"),
        (["--background", "notes.md"], "notes.md"),
        (["--opensim-model", "gait2392"], "--export mot"),
        (["missing.csv"], "does not exist"),
        (["-o", "notes.md/out"], "Cannot write"),
    ],
)
def test_a_wrong_call_stops_before_any_work(options, message, put, tmp_path):
    put("a.npz")
    (tmp_path / "notes.md").write_text("notes")
    assert message in run("a.npz", *options, status=2).stderr
    assert not (tmp_path / "out").exists()


def test_manifest_rows_go_before_options_and_label_saved_results(put, tmp_path):
    put("data/a.npz", "data/b.npz")
    (tmp_path / "data/m.csv").write_text("path,subject,height_m,shoes\na.npz,007,1.5,boots\nb.npz,=1+1,,\n")
    run("data/m.csv", "--height-m", "1.9")
    assert table("walks")[["subject", "shoes"]].to_numpy().tolist() == [["007", "boots"], ["'=1+1", ""]]
    saved = kinegait.extract_many("out", jobs=1)
    assert [(one.input.subject, one.analysis.settings.height_m) for one in saved] == [
        ("007", 1.5),
        ("=1+1", 1.9),
    ]


def test_no_two_inputs_share_a_folder(put):
    put("mon/walk.npz", "tue/Walk.npz", "wed/other.npz", "thu/other.npz")
    run("mon/walk.npz", "tue/Walk.npz", "wed/other.npz")
    run("thu/other.npz", "mon/walk.npz")
    assert table("index")["name"].tolist() == ["thu/other", "mon/walk", "tue/Walk", "other"]
    assert table("walks")["name"].tolist() == table("index")["name"].tolist()
    assert kinegait.load("out/other").source.endswith(os.path.join("wed", "other.npz"))  # noqa: PTH118


def test_results_know_their_inputs_after_both_have_moved(put, tmp_path, monkeypatch):
    put("study/a.npz")
    np.save("study/a.npy", np.load("study/a.npz")["arr_0"])
    monkeypatch.chdir(tmp_path / "study")
    run("a.npy", "a.npz")
    monkeypatch.chdir(tmp_path)
    monkeypatch.chdir((tmp_path / "study").rename(tmp_path / "moved"))
    run("a.npz")
    assert table("index")["name"].tolist() == ["a_npz", "a_npy"]


def test_names_stay_inside_the_output_folder(put, tmp_path):
    put("deep/a.npz")
    names = ["../up", str(tmp_path / "absolute"), "..", "index.csv", "twice", "twice", "x" * 300]
    (tmp_path / "deep/m.csv").write_text("path,name\n" + "".join(f"a.npz,{name}\n" for name in names))
    run("deep/m.csv")
    assert sorted(os.listdir(tmp_path)) == ["deep", "out"]  # noqa: PTH208
    assert len(list((tmp_path / "out").rglob("angles.csv"))) == len(names)


def test_nothing_of_the_users_is_overwritten(put, tmp_path):
    put("mon/a.npz", "out/a/angles.csv")
    mine = (tmp_path / "out/a/angles.csv").read_bytes()
    run("mon/a.npz")
    assert table("index")["name"].tolist() == ["mon/a"]
    assert (tmp_path / "out/a/angles.csv").read_bytes() == mine

    (tmp_path / "out/mon/a/strides.csv").write_text("mine")
    assert "strides.csv" in run("mon/a.npz", "--export", "csv", status=1).stderr
    assert (tmp_path / "out/mon/a/strides.csv").read_text() == "mine"

    (tmp_path / "out/index.csv").write_text("name,path\nmine,a.npz\n")
    assert "index.csv" in run("mon/a.npz", status=2).stderr
    assert "mine" in (tmp_path / "out/index.csv").read_text()


def test_only_what_has_changed_is_done_again(put, tmp_path, monkeypatch, analysis):
    done = []
    monkeypatch.setattr(kinegait, "extract", lambda path, **_: done.append(path.stem) or analysis)

    def extracted(*options):
        done.clear()
        run("a.npz", "b.npz", *options)
        assert table("walks")["name"].tolist() == ["a", "b"]
        return done

    put("a.npz", "b.npz")
    assert extracted() == ["a", "b"]
    assert extracted() == []
    os.utime("b.npz", (0, 0))
    assert extracted() == ["b"]
    (tmp_path / "out/a/events.csv").unlink()
    assert extracted() == ["a"]
    assert extracted("--export", "csv") == []
    assert extracted() == []
    assert (tmp_path / "out/a/strides.csv").exists()
    assert extracted("--height-m", "1.7") == []
    assert (tmp_path / "out/a/strides.csv").exists()
    assert extracted("--fps", "25") == ["a", "b"]
    assert not (tmp_path / "out/a/strides.csv").exists()


def test_the_numbers_do_not_depend_on_the_jobs(original, analysis):
    inputs = [original, "missing.mp4", np.load(original)["arr_0"][:, :, ::-1], analysis]
    alone, together = (kinegait.extract_many(inputs, jobs=jobs, fps=20) for jobs in (1, 2))
    assert [one.ok for one in alone] == [one.ok for one in together] == [True, False, True, True]
    for first, second in zip(alone, together, strict=True):
        if first.ok:
            pd.testing.assert_frame_equal(first.analysis.angles, second.analysis.angles, check_exact=True)


def test_a_worker_is_not_replaced_for_the_memory_that_it_keeps(analysis, tmp_path):
    for number in range(6):
        replace(analysis, source=str(number)).save(tmp_path / str(number))

    def work(analysis):
        if int(analysis.source) >= 2:
            recycled([MOST_BYTES]).fill(1)
            time.sleep(1.1)  # loky looks once a second
        return os.getpid()

    outcomes = map_inputs(work, sorted(tmp_path.iterdir()), jobs=2)
    assert len({outcome.value for outcome in outcomes}) == 2


def test_a_workers_death_costs_no_other_input(analysis, tmp_path):
    names = ["fine", "dies always", "dies once", "has a bug", "last"]
    for name in names:
        replace(analysis, source=name).save(tmp_path / name)

    def work(analysis):
        if analysis.source == "dies always" or (
            analysis.source == "dies once" and not (tmp_path / "died").exists()
        ):
            (tmp_path / "died").touch() if analysis.source == "dies once" else None
            os._exit(1)
        return 1 / 0 if analysis.source == "has a bug" else analysis.source

    outcomes = map_inputs(work, [tmp_path / name for name in names], jobs=2)
    assert [outcome.value for outcome in outcomes] == ["fine", None, "dies once", None, "last"]
    assert "died" in outcomes[1].reason and "ZeroDivisionError" in outcomes[3].reason


@posix_only
@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM", "SIGKILL"])
def test_a_stopped_run_leaves_whole_results_and_resumes(stop, put, tmp_path, analysis):
    for number in range(16):
        analysis.save(f"saved/{number}")
    command = [*COMMAND, "extract", "saved", "-o", "out", "--jobs", "2"]
    process = subprocess.Popen(command, start_new_session=True, stderr=subprocess.PIPE, text=True)
    while process.poll() is None and not list(tmp_path.glob("out/*/angles.csv")):
        time.sleep(0.005)
    os.killpg(process.pid, getattr(signal, stop))
    assert "Traceback" not in process.communicate()[1]
    finished = {path.parent.name for path in tmp_path.glob("out/*/angles.csv")}
    assert all(kinegait.load(f"out/{name}").angles.equals(analysis.angles) for name in finished)
    assert set(table("index").query("status == 'ok'")["name"]) <= finished
    run("saved")
    assert len(table("walks")) == 16 and not list(tmp_path.glob("out/*/.unfinished*"))


@posix_only
def test_a_full_disk_is_a_message(put, tmp_path, analysis):
    import resource

    analysis.save("saved")
    result = subprocess.run(
        [*COMMAND, "extract", "saved", "-o", "out"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096)),
        env=os.environ | {"PYTHONDONTWRITEBYTECODE": "1"},  # it would be cut short too, and stay so
        capture_output=True,
        text=True,
    )
    assert result.returncode == 1 and "Cannot write" in result.stderr and "Traceback" not in result.stderr
    assert [path.name for path in (tmp_path / "out").rglob("*.*") if path.is_file()] in (
        ["index.csv", "walks.csv"],
        ["walks.csv", "index.csv"],
    )
