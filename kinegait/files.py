"""Writing files: whole or not at all, and safe to open in a spreadsheet."""

import json
import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.errors import OutputError

UNFINISHED = ".unfinished-"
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
    with atomic_path(path) as draft:
        draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="")


def write_json(path: str | Path, content: Any) -> None:
    """NumPy's numbers and arrays are written as plain ones, and NaN, which JSON lacks, as null."""
    loose = json.dumps(content, default=lambda value: value.tolist())
    strict = json.loads(loose, parse_constant=lambda _: None)
    write_text(path, json.dumps(strict, indent=1, ensure_ascii=False) + "\n")


def write_csv(path: str | Path, table: pd.DataFrame, float_format: str | None = None) -> None:
    """Write a table without its index. Numbers keep every digit unless `float_format` says otherwise."""
    safe = table.rename(columns=_as_text)
    for column in safe.select_dtypes(exclude=["number", "bool"]):
        safe[column] = safe[column].map(_as_text)
    write_text(path, safe.to_csv(index=False, float_format=float_format, lineterminator="\n"))


def _as_text(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell
