"""No command, and no failure in one, costs a result, an input, a note or an enrolled person."""

import errno
import itertools
import json
import os
import shutil
import subprocess
import sys
import tempfile
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager
from dataclasses import replace
from pathlib import Path
from unittest import mock

import pandas as pd
import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, example, given, settings
from hypothesis import strategies as st

import kinegait
from kinegait import NoWalkError
from kinegait.cli import main
from kinegait.cli.extract import extract as extract_command
from kinegait.recognition import Gallery
from kinegait.simulate import simulate

NOBODY = "nobody"
CLOCK = itertools.count(10**18, 10**10)
LOADED = {}


@pytest.fixture(scope="module")
def analysis():
    return kinegait.extract(simulate(size=(320, 180), fps=20, duration_s=2.4).masks, fps=20)


@pytest.fixture(autouse=True)
def measured(analysis, tmp_path, monkeypatch):
    """Lists what was measured. Here a recording is a text, which its result repeats as a warning."""

    def stand_in(path, **options):
        if not path.exists():
            raise kinegait.InputError(f"{path} does not exist.")
        if (text := path.read_text()) == NOBODY or options.pop("person", 1) > 1:
            raise NoWalkError("Nobody walks.")
        done.append(path.name)
        walks = [replace(walk, warnings=[text]) for walk in analysis.walks]
        result = replace(analysis, walks=walks, source=str(path))
        return result.corrected(**options) if options else result

    def draw(analysis, path, source):
        Path(path).write_text(f"overlay of {source.read_text()}")

    done = []
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(kinegait, "extract", stand_in)
    monkeypatch.setattr("kinegait.export.extras.write_overlay", draw)
    return done


def film(path, text="Monday"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_text(text)
    os.utime(path, ns=(0, next(CLOCK)))


def call(*arguments):
    return CliRunner().invoke(main, [*arguments, "-j", "1"], catch_exceptions=False)


def extract(*arguments, status=0):
    result = call("extract", "-o", "out", *arguments)
    assert result.exit_code == status, result.output
    return result


def table(name):
    return pd.read_csv(f"out/{name}.csv", dtype=str, keep_default_na=False)


def shown_in(name):
    """The recording that a result is of. Loading shows that it is whole, but is slow, so is done once."""
    content = tuple(sorted(visible(f"out/{name}").items()))
    if content not in LOADED:
        LOADED[content] = kinegait.load(f"out/{name}").walks[0].warnings[0]
    return LOADED[content]


def visible(folder):
    return {file.name: file.read_bytes() for file in Path(folder).glob("[!.]*")}


@contextmanager
def failing(error, step):
    """The rename of this number fails: every file is finished by one."""
    rename, calls = Path.replace, itertools.count()

    def or_fail(source, target):
        if next(calls) == step:
            raise error
        return rename(source, target)

    with mock.patch.object(Path, "replace", or_fail):
        yield


FAILURES = [KeyboardInterrupt(), OSError(errno.ENOSPC, "No space left on device")]


def test_when_the_recording_has_gone_its_result_serves():
    film("a.mp4")
    Path("m.csv").write_text("path,subject\na.mp4,007\n")
    extract("m.csv", "--overlay", "--height-m", "1.7")
    before = visible("out/a")
    Path("a.mp4").unlink()
    assert "has gone" in extract("a.mp4", "--report", "--overlay", "--export", "trc").stderr
    assert before.items() < visible("out/a").items() and "report.html" in visible("out/a")
    assert table("walks")["subject"].tolist() == ["007"]

    report = visible("out/a")["report.html"]
    assert "overlay.webm does not show" in extract("a.mp4", "--height-m", "1.9").stderr
    assert kinegait.load("out/a").settings.height_m == 1.9
    assert visible("out/a")["overlay.webm"] == before["overlay.webm"]
    assert visible("out/a")["report.html"] != report


def test_a_changed_recording_that_fails_leaves_the_earlier_result_unlisted():
    film("a.mp4"), film("b.mp4")
    extract("a.mp4", "--export", "csv")
    before = visible("out/a")
    film("a.mp4", NOBODY)
    assert "earlier result" in extract("a.mp4", status=1).stderr
    extract("b.mp4")
    assert table("index")[["name", "cause"]].to_numpy().tolist() == [["b", ""], ["a", "no_walk"]]
    Path("a.mp4").unlink()
    assert "had changed" in extract("a.mp4", status=1).stderr
    assert table("walks")["name"].tolist() == ["b"] and visible("out/a") == before


def test_a_result_is_not_drawn_on_the_next_recording_of_that_name():
    film("a.mp4")
    extract("a.mp4")
    film("a.mp4", "Tuesday")
    assert "gone or changed" in extract("out/a", "--overlay", status=1).stderr


def test_another_models_result_is_measured_again_but_not_lost(measured):
    film("a.mp4")
    extract("a.mp4")
    summary = Path("out/a/summary.json")
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"model": "another"}))
    with mock.patch.object(kinegait, "extract", side_effect=NoWalkError("Too hard.")):
        extract("a.mp4", status=1)
    assert kinegait.load("out/a").model == "another"
    extract("a.mp4")
    assert measured == ["a.mp4"] * 2 and kinegait.load("out/a").model != "another"


def test_a_folder_of_release_0_1_0_takes_new_results_and_extras(shared_data):
    shutil.copytree(shared_data / "stored_v1/results", "out")
    before, columns = visible("out/visit"), table("walks")
    film("a.mp4")
    extract("a.mp4")
    pd.testing.assert_frame_equal(table("walks")[columns.columns][1:].reset_index(drop=True), columns)
    extract("visit.mp4", "--export", "csv")
    assert before.items() < visible("out/visit").items()


@pytest.mark.parametrize("error", FAILURES)
def test_a_failure_while_adding_extras_changes_nothing(error):
    film("a.mp4")
    extract("a.mp4")
    before = visible("out/a")
    with mock.patch("kinegait.export.extras.write_overlay", side_effect=error):
        extract("a.mp4", "--overlay", "--export", "csv", status=1)
    assert visible("out/a") == before and table("walks")["name"].tolist() == ["a"]


def test_a_result_that_a_kill_left_half_replaced_is_found_and_restored():
    film("a.mp4")
    extract("a.mp4")
    before, rename = visible("out/a"), Path.replace

    def copy_as_a_kill_leaves_it(source, target):
        if target == Path("out/a/angles.csv").absolute():
            shutil.copytree("out", "killed")
        return rename(source, target)

    with mock.patch.object(Path, "replace", copy_as_a_kill_leaves_it):
        extract("out", "--swap-sides")
    assert "angles.csv" not in visible("killed/a")
    assert call("extract", "killed", "-o", "killed").exit_code == 0 and visible("killed/a") == before


def test_results_are_corrected_in_place_and_stay_so(measured):
    film("mon/a.mp4"), film("tue/a.mp4")
    extract("mon/a.mp4", "tue/a.mp4", "--export", "csv")
    index, strides = table("index"), visible("out/mon/a")["strides.csv"]
    extract("out", "out/mon/a")
    assert table("index").equals(index) and table("walks")["subject"].tolist() == ["", ""]
    extract("out/mon/a", "--swap-sides", "--height-m", "1.7")
    assert visible("out/mon/a")["strides.csv"] != strides and table("walks")["speed_m_s"][0]
    extract("mon/a.mp4")
    assert kinegait.load("out/mon/a").settings.swap_sides
    extract("out/mon/a", "--reset")
    assert kinegait.load("out/mon/a").settings.given() == {"fps": 20, "height_m": 1.7}
    assert len(measured) == 2
    assert "folder above" in call("extract", "out/mon/a", "-o", "out/mon/a").stderr


def test_a_reports_text_outlasts_corrections_but_not_the_recording():
    def report():
        return Path("out/a/report.html").read_text(encoding="utf-8")

    film("a.mp4")
    extract("a.mp4", "--notes", "Walked with a stick")
    extract("out/a", "--swap-sides")
    extract("a.mp4", "--title", "Second opinion")
    assert "Walked with a stick" in report() and "Second opinion" in report()
    film("a.mp4", "Tuesday")
    assert "swap_sides" in extract("a.mp4", "--report").stderr
    assert "Walked with a stick" not in report()


def test_an_option_that_is_left_out_is_withdrawn():
    film("a.mp4")
    extract("a.mp4", "--swap-sides", "--height-m", "1.7", "--export", "csv,trc")
    assert "The trc files were removed" in extract("a.mp4").stderr
    assert kinegait.load("out/a").settings.given() == {"fps": 20}
    assert {Path(name).suffix for name in visible("out/a")} == {".csv", ".json"}


def test_a_saved_result_takes_settings_or_refuses_them(analysis):
    analysis.save("saved")
    walk = analysis.walks[0]
    first = analysis.events.query("event == 'heel_strike'")["side"].iloc[0]
    other = "left" if first == "right" else "right"
    extract("saved", "--fps", "40", "--height-m", "2", "--first-strike", other)
    copy = kinegait.load("out/saved")
    assert copy.events.query("event == 'heel_strike'")["side"].iloc[0] == other
    assert copy.walks[0].parameters["speed_m_s"] == pytest.approx(
        4 * walk.parameters["speed_heights_s"], 0.01
    )
    assert "person cannot be applied" in extract("saved", "--person", "2", status=1).stderr


@pytest.mark.parametrize("separator", [",", ";"])
def test_what_the_user_typed_in_the_tables_stays(separator):
    film("007.mp4"), film("b.mp4")
    extract("007.mp4")
    mine = {"Pain (0-10)": "-1.5", "subject": "Zoë", "": "no heading"}
    walks = pd.concat(
        [table("walks").assign(name="7", **mine), pd.DataFrame([{"name": "mean", "strides": "9"}])]
    )
    walks.to_csv("out/walks.csv", index=False, sep=separator, encoding="utf-8-sig")
    table("index").assign(Checked="yes").to_csv("out/index.csv", index=False, sep=separator)
    film("007.mp4", NOBODY)
    extract("007.mp4", "b.mp4", status=1)
    assert table("walks").set_index("name").loc["007", ["Pain (0-10)", "facing"]].tolist() == ["-1.5", ""]
    film("007.mp4")
    extract("007.mp4")
    walks = table("walks").set_index("name")
    assert walks.index.tolist() == ["007", "b", "mean"] and walks.loc["mean", "strides"] == "9"
    assert set(mine.values()) | {"right"} <= set(walks.loc["007"]) and walks.loc["b", "Pain (0-10)"] == ""
    assert table("index")["Checked"].tolist() == ["yes", ""]


def test_labels_follow_the_manifest_and_never_pass_for_measurements():
    film("a.mp4")
    Path("m.csv").write_text("path,subject,facing,speed_m_s,shoes\na.mp4,007,north,9,boots\n")
    extract("m.csv")
    row = table("walks").iloc[0]
    assert (row["facing"], row["given_facing"], row["given_speed_m_s"]) == ("right", "north", "9")
    assert not row.get("speed_m_s")
    Path("m.csv").write_text("path,subject\na.mp4,008\n")
    extract("m.csv")
    assert table("walks")["subject"][0] == "008" and "boots" not in Path("out/walks.csv").read_text()


def test_a_deleted_result_leaves_the_tables():
    film("a.mp4"), film("b.mp4")
    Path("m.csv").write_text("path,subject\na.mp4,Ana\n")
    extract("m.csv")
    shutil.rmtree("out/a")
    extract("b.mp4")
    assert table("index")["name"].tolist() == table("walks")["name"].tolist() == ["b"]


def test_runs_at_once_lose_no_rows():
    paths = [f"{day}/walk.mp4" for day in ("mon", "tue", "wed")]
    together = threading.Barrier(len(paths), timeout=60)

    def run(path):
        film(path, path)
        together.wait()
        extract_command.main([path, "-o", "out", "-j", "1"], standalone_mode=False)

    with ThreadPoolExecutor(len(paths)) as pool:
        list(pool.map(run, paths))
    index = table("index")
    assert sorted(index["path"]) == paths and list(map(shown_in, index["name"])) == index["path"].tolist()
    assert table("walks")["name"].tolist() == index["name"].tolist()


@pytest.mark.skipif(sys.platform != "linux", reason="elsewhere, file names do not depend on the locale")
def test_accented_names_under_an_ascii_locale(analysis):
    analysis.save("José")
    analysis.save("b")
    Path("m.csv").write_text("path,name\nb,Zoë\n", encoding="utf-8")
    locale = os.environ | {"LC_ALL": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "0"}
    for inputs in (["José", "m.csv"], ["out"]):
        command = [sys.executable, "-m", "kinegait", "extract", *inputs, "-o", "out", "-j", "1"]
        subprocess.run(command, env=locale, check=True)
        assert table("index")[["name", "path"]].to_numpy().tolist() == [["José", "José"], ["Zoë", "b"]]
    assert kinegait.load("out/Zoë").walks == kinegait.load("out/José").walks


RECORDINGS, PEOPLE = ["a.mp4", "b.mp4"], ["ana", "ben"]
recordings, people = st.sampled_from(RECORDINGS), st.sampled_from(PEOPLE)
targets = st.sampled_from([*RECORDINGS, "gallery", "out/a/angles.csv", "out/walks.csv", "table.csv"])
options = st.sampled_from(["", "--overlay", "--export csv", "--height-m 1.8", "--swap-sides", "--person 2"])
extracts = st.builds(
    "extract {} -o out {}".format, st.sampled_from([*RECORDINGS, "a.mp4 b.mp4", "out"]), options
)
commands = st.one_of(
    extracts,
    st.builds("enroll {} --subject {} -o gallery".format, recordings, people),
    st.builds("enroll {0} --remove {1} --subject {1} -o gallery".format, recordings, people),
    st.builds(
        "{} {} -o {}".format,
        st.sampled_from(["signature --features dynamic", "identify gallery"]),
        recordings,
        targets,
    ),
)
failures = st.none() | st.tuples(st.sampled_from(FAILURES), st.integers(0, 24))
steps = st.one_of(
    st.tuples(st.sampled_from(["film", "spoil", "delete"]), recordings),
    st.tuples(commands, failures),
    st.tuples(extracts, failures),
)


@settings(
    max_examples=20, derandomize=True, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
@given(st.lists(steps, min_size=3, max_size=8))
@example([("delete", "a.mp4"), ("extract a.mp4 -o out --export csv", None)])
@example([("spoil", "a.mp4"), ("enroll a.mp4 --remove ana --subject ana -o gallery", None)])
def test_random_commands_with_failures_lose_nothing(steps):
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        filmed = {name: f"first {name}" for name in RECORDINGS}
        for name, text in filmed.items():
            film(name, text)
        extract("a.mp4")
        table("walks").assign(note="mine").to_csv("out/walks.csv", index=False)
        call("enroll", "a.mp4", "--subject", "ana", "-o", "gallery", "--features", "dynamic")
        results, enrolled = {"a": filmed["a.mp4"]}, {"ana"}

        for number, (action, detail) in enumerate(steps):
            if action == "delete":
                Path(detail).unlink(missing_ok=True)
                filmed.pop(detail, None)
                continue
            if action in ("film", "spoil"):
                filmed[detail] = NOBODY if action == "spoil" else f"take {number}"
                film(detail, filmed[detail])
                continue
            if action.endswith(tuple(set(RECORDINGS) - set(filmed))):
                continue  # it would name a new file
            with failing(*detail or (None, -1)):
                outcome = call(*action.split())

            assert "unexpectedly" not in outcome.output
            assert {name: Path(name).read_text() for name in filmed} == filmed
            for name, before in results.items():
                assert shown_in(name) in (before, filmed.get(f"{name}.mp4"))
            results = {
                file.parent.name: shown_in(file.parent.name) for file in Path("out").glob("*/angles.csv")
            }
            assert set(results) <= {"a", "b"}
            assert table("walks").query("name == 'a'")["note"].tolist() == ["mine"]
            assert enrolled <= (enrolled := set(Gallery.load("gallery").people))
            if action.startswith("extract") and not detail:
                for name, path, status in table("index")[["name", "path", "status"]].to_numpy():
                    if status == "ok" and path in filmed and path in action:
                        assert results[name] == filmed[path]
