"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import csv
import json
import logging
import os
import re
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import filelock
import pandas as pd

from kinegait.errors import OutputError

UNFINISHED = ".unfinished-"
# Where `replacing` works, inside the folder that it changes, and its list of the renames under way.
STAGING = f"{UNFINISHED}files"
JOURNAL = f"{STAGING}/renames.json"
# A wait for a lock goes unmentioned for this long.
PATIENCE_S = 1
ROWS_AT_ONCE = 1000
# A spreadsheet runs a cell that starts like this and is no plain number, unless an apostrophe goes first.
FORMULA = re.compile(r"(?!-\d+([.,]\d+)?\Z)'*\s*[=+\-@]")


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Report what the system refuses as an OutputError that names `path`."""
    try:
        yield
    except OSError as error:
        raise OutputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Choose a place that you may write to and that has room."
        ) from error


@contextmanager
def locked(path: Path) -> Iterator[None]:
    """Wait until no other thread or process is changing `path`, under this name or a link's."""
    real = Path(os.path.realpath(path))
    lock = filelock.FileLock(real.parent / f".{real.name}.lock")
    with writing(path):
        try:
            lock.acquire(PATIENCE_S)
        except filelock.Timeout:
            logging.getLogger(__name__).warning("Waiting for another run that is changing %s ...", path)
            lock.acquire()
    try:
        yield
    finally:
        with suppress(OSError):  # filelock tries afresh if it finds that it has locked a removed file
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def atomic_path(path: str | Path, *, private: bool = False) -> Iterator[Path]:
    """A hidden file to write, with the same suffix, that becomes `path` once the block has succeeded.

    A file that is there keeps its permissions, and a link its target. A new `private` one is for its owner.
    """
    path, real = Path(path), Path(os.path.realpath(path))
    draft = real.parent / f"{UNFINISHED}{secrets.token_hex(4)}{path.suffix}"
    with writing(path):
        if path.exists() and not path.is_file():
            raise OutputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
        real.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.touch(0o600 if private or real.exists() else 0o666)
            yield draft
            _prepare_to_replace(draft, real)
            draft.replace(real)
        finally:
            with suppress(OSError):
                draft.unlink()


@contextmanager
def replacing(folder: Path, *, last: str, stale: Iterable[str] = ()) -> Iterator[Path]:
    """An empty folder to write in. Once the block has succeeded, all its files go into `folder`, or none.

    The `stale` files are removed in the same step, and all others stay. The file named `last` leaves
    first and arrives last, so whoever finds it finds a whole set.
    """
    # Not a tempfile: on Windows, what is made in one of its folders stays readable by its owner alone.
    new, old = folder / STAGING / "new", folder / STAGING / "old"
    with writing(folder), locked(folder / last):
        try:
            _roll_back(folder)
            new.mkdir(parents=True)
            old.mkdir()
            yield new
            arriving = sorted((file.name for file in new.iterdir()), key=lambda name: name == last)
            leaving = sorted({*arriving, *stale}, key=lambda name: name != last)
            journal = {
                "leaving": [name for name in leaving if (folder / name).is_file()],
                "arriving": arriving,
            }
            for name in arriving:
                _prepare_to_replace(new / name, folder / name)
            write_json(folder / JOURNAL, journal)
            for source, target in _renames(folder, **journal):
                source.replace(target)
            (folder / JOURNAL).unlink()
        finally:
            _roll_back(folder)


def recover(folder: Path, *, last: str) -> None:
    """Put back the files of `folder` if a process was killed in the middle of `replacing` them."""
    if os.path.exists(folder / JOURNAL):  # noqa: PTH110 - Path.exists raises for a path that is merely wrong
        tidy(folder, last=last)


def tidy(folder: Path, *, last: str) -> None:
    """As `recover`, but also remove the drafts that a killed process left."""
    with writing(folder):
        if (folder / STAGING).exists():
            with locked(folder / last):
                _roll_back(folder)


def _roll_back(folder: Path) -> None:
    if (folder / JOURNAL).exists():
        for source, target in reversed(_renames(folder, **json.loads((folder / JOURNAL).read_bytes()))):
            if target.exists() and not source.exists():
                target.replace(source)
        (folder / JOURNAL).unlink()
    shutil.rmtree(folder / STAGING, ignore_errors=True)


def _renames(folder: Path, leaving: list[str], arriving: list[str]) -> list[tuple[Path, Path]]:
    # Names come from files that may have been edited, and must lead nowhere else.
    leaving, arriving = ([Path(name).name for name in names] for names in (leaving, arriving))
    return [(folder / name, folder / STAGING / "old" / name) for name in leaving] + [
        (folder / STAGING / "new" / name, folder / name) for name in arriving
    ]


def _prepare_to_replace(draft: Path, target: Path) -> None:
    """Get the draft onto the disk, lest a power cut cost both, and give it the target's permissions."""
    if not target.is_file():
        return
    with draft.open("r+b") as file:
        os.fsync(file)
    status = target.stat()
    for owner in ((-1, status.st_gid), (status.st_uid, -1)) if hasattr(os, "chown") else ():
        with suppress(OSError):  # only a member may give a file to a group, and only root to a user
            os.chown(draft, *owner)
    with suppress(OSError):  # a memory card has no permissions
        shutil.copymode(target, draft)


def as_file_name(text: str) -> str:
    """The name that `text` has on disk: in UTF-8, also under a locale that knows only ASCII."""
    return os.fsdecode(text.encode(errors="surrogateescape"))


def as_text(file_name: str) -> str:
    """The reverse of `as_file_name`. Bytes that are not UTF-8 are spelt out."""
    return file_name.encode(errors="surrogateescape").decode(errors="backslashreplace")


def write_text(path: str | Path, text: str) -> None:
    with _text_file(path) as file:
        file.write(text)


def write_json(path: str | Path, content: Any) -> None:
    """NumPy's numbers and arrays are written as plain ones, and NaN, which JSON lacks, as null."""
    loose = json.dumps(content, default=lambda value: value.tolist())
    strict = json.loads(loose, parse_constant=lambda _: None)
    write_text(path, json.dumps(strict, indent=1, ensure_ascii=False) + "\n")


def write_csv(path: str | Path, table: pd.DataFrame) -> None:
    """Write a table without its index. Numbers keep every digit."""
    with _text_file(path) as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(map(_cell, table.columns))
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = table[start : start + ROWS_AT_ONCE].to_numpy(object, na_value="").tolist()
            writer.writerows(map(_cell, row) for row in rows)


@contextmanager
def _text_file(path: str | Path) -> Iterator[TextIO]:
    with (
        atomic_path(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def _cell(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = as_text(cell).replace("\r", "\n")  # the csv module would leave it unquoted, to start a new row
    return f"'{cell}" if FORMULA.match(cell) else cell
