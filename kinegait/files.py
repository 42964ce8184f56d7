"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import csv
import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, TextIO

import pandas as pd

from kinegait.errors import OutputError

UNFINISHED = ".unfinished-"
ROWS_AT_ONCE = 1000
# A spreadsheet runs a cell that starts like this, unless an apostrophe goes first.
FORMULA = re.compile(r"'*\s*[=+\-@]")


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
def atomic_path(path: str | Path) -> Iterator[Path]:
    """A hidden file to write, with the same suffix, that becomes `path` once the block has succeeded."""
    path = Path(path)
    draft = path.parent / f"{UNFINISHED}{secrets.token_hex(4)}{path.suffix}"
    with writing(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            yield draft
            draft.replace(path)
        finally:
            with suppress(OSError):
                draft.unlink()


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
        writer.writerow(map(_as_text, table.columns))
        for start in range(0, len(table), ROWS_AT_ONCE):
            rows = table[start : start + ROWS_AT_ONCE].to_numpy(object, na_value="").tolist()
            writer.writerows(map(_as_text, row) for row in rows)


@contextmanager
def _text_file(path: str | Path) -> Iterator[TextIO]:
    with (
        atomic_path(path) as draft,
        draft.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file,
    ):
        yield file


def _as_text(cell: Any) -> Any:
    if not isinstance(cell, str):
        return cell
    cell = cell.replace("\r", "\n")  # the csv module would leave it unquoted, to start a new row
    return f"'{cell}" if FORMULA.match(cell) else cell
