"""Files are replaced whole or not at all, and keep their permissions and place."""

import itertools
import os
import shutil
import stat
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pandas as pd
import pytest

from kinegait import OutputError
from kinegait.files import locked, recover, replacing, write_csv, write_text

posix_only = pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions and links")
BEFORE = {"last": "old", "both": "old", "stale": "old", "mine": "mine"}
AFTER = {"last": "new", "both": "new", "added": "new", "mine": "mine"}


def contents(folder):
    return {file.name: file.read_text() for file in folder.iterdir()}


def fill(folder):
    folder.mkdir()
    for name, text in BEFORE.items():
        (folder / name).write_text(text)
    return folder


def replace_all(folder):
    with replacing(folder, last="last", stale=["stale"]) as draft:
        for name in ("last", "both", "added"):
            (draft / name).write_text("new")


@pytest.mark.parametrize("error", [KeyboardInterrupt, PermissionError])
def test_a_failure_or_a_kill_at_any_rename_leaves_the_earlier_files(error, tmp_path, monkeypatch):
    rename = Path.replace
    for step in itertools.count():
        folder, killed, calls = fill(tmp_path / f"{step}"), tmp_path / f"killed{step}", itertools.count()

        def failing(source, target, step=step, folder=folder, killed=killed, calls=calls):
            if next(calls) == step:
                shutil.copytree(folder, killed, ignore=shutil.ignore_patterns("*.lock"))
                raise error
            return rename(source, target)

        monkeypatch.setattr(Path, "replace", failing)
        try:
            replace_all(folder)
            break
        except (KeyboardInterrupt, OutputError):
            assert contents(folder) == BEFORE
        recover(killed, last="last")
        assert {name: (killed / name).read_text() for name in BEFORE} == BEFORE
        assert not (killed / "added").exists()
    assert step == 7 and contents(folder) == AFTER


@posix_only
def test_a_replaced_file_keeps_its_mode_and_a_link_its_target(tmp_path):
    folder = fill(tmp_path / "folder")
    (tmp_path / "link").symlink_to(folder / "mine")
    for name in ("mine", "both"):
        (folder / name).chmod(0o640)
    write_text(tmp_path / "link", "through")
    replace_all(folder)
    assert (tmp_path / "link").is_symlink() and (folder / "mine").read_text() == "through"
    assert [stat.S_IMODE((folder / name).stat().st_mode) for name in ("mine", "both")] == [0o640] * 2


@posix_only
def test_drafts_are_made_in_an_ordinary_folder(tmp_path):
    """On Windows, a file keeps the access list of the folder in which it was made."""
    with replacing(tmp_path / "new", last="last") as draft:
        assert draft.stat().st_mode == draft.parent.stat().st_mode == (tmp_path / "new").stat().st_mode


@posix_only
def test_a_pipe_is_not_replaced(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    with pytest.raises(OutputError, match="Name a file"):
        write_text(tmp_path / "pipe", "text")
    assert (tmp_path / "pipe").is_fifo()


def test_a_lock_admits_one_at_a_time_and_leaves_no_file(tmp_path):
    counter = tmp_path / "counter"
    counter.write_text("0")

    def count(_):
        with locked(counter):
            write_text(counter, str(int(counter.read_text()) + 1))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(count, range(60)))
    assert contents(tmp_path) == {"counter": "60"}


def test_formulas_are_disarmed_but_negative_numbers_are_not(tmp_path):
    write_csv(tmp_path / "table", pd.DataFrame({"cell": ["-1.5", "-1+1", "=A1", "-2\n=A1"]}))
    assert pd.read_csv(tmp_path / "table")["cell"].tolist() == ["-1.5", "'-1+1", "'=A1", "'-2\n=A1"]
