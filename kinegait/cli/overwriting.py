"""What `-o` may replace: nothing but an earlier output of the same kind."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

import click

# How each kind of output starts. One that a spreadsheet has saved again may not match, and is the user's.
OPENINGS = {
    "a table of signatures": rb"path,walk,subject,condition(,\w+){12}",
    "a table of matches": rb"path,walk,rank,subject,score,",
    "a comparison": rb'parameter,before,after,|<!doctype html>.*content="kinegait .*<title>Gait comparison',
    "a template": rb'\{(?=.*"format_version")(?=.*"people")(?=.*"cycles")',
    "an evaluation": rb'\{(?=.*"format_version")(?=.*"kinegait")(?=.*"protocol")',
    "a picture from inspect": rb"\x89PNG.*Software\0kinegait",
}
OPENING_BYTES = 1000


def refuse_to_overwrite(
    output: Path, kind: str, inputs: Iterable[str | Path | None], *, known_by: Path | None = None
) -> None:
    """End the command if `output` is an input, or holds anything but a `kind` of file.

    known_by: for one of several files that are written together, the one that shows their kind.
    """
    if not os.path.exists(output):  # noqa: PTH110 - Path.exists raises for a path that is merely wrong
        return
    if any(given and os.path.exists(given) and output.samefile(given) for given in inputs):  # noqa: PTH110
        raise click.UsageError(f"{output} is an input, and would be overwritten. Choose another -o.")
    if not output.is_file() or (output.stat().st_size and not _is_of_kind(known_by or output, kind)):
        raise click.UsageError(f"{output} is not {kind}, and would be overwritten. Choose another -o.")


def _is_of_kind(path: Path, kind: str) -> bool:
    try:
        with path.open("rb") as file:
            return bool(re.match(OPENINGS[kind], file.read(OPENING_BYTES), re.DOTALL))
    except OSError:
        return False
