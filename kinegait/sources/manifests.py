"""Manifests: a CSV with a row per recording, and a column for any field of `Settings`."""

import math
from pathlib import Path
from types import UnionType
from typing import Any, NamedTuple, get_args, get_type_hints

import pandas as pd

from kinegait.errors import InputError
from kinegait.files import as_file_name
from kinegait.settings import FILE_SETTINGS, Settings
from kinegait.sources.tables import flag_column, number_column, read_table

# Workbooks are here to be told "save it as CSV" rather than "not a video".
MANIFEST_SUFFIXES = {".csv", ".tsv", ".txt", ".ods", ".xls", ".xlsx"}


class Row(NamedTuple):
    """`cells` are those of the columns that are neither the path nor a setting."""

    path: Path
    written: str
    settings: dict[str, Any]
    cells: dict[str, str]


def read_manifest(manifest: Path) -> list[Row]:
    table = read_table(manifest, ["path"])
    if table.empty:
        raise InputError(f"{manifest} lists no recordings. Add a row for each.")
    given = {}
    for name, hint in get_type_hints(Settings).items():
        # "Start (s)" is `start`.
        if column := next((column for column in (name, f"{name}_s") if column in table), None):
            types = get_args(hint) if isinstance(hint, UnionType) else (hint,)
            given[name] = _setting(table, column, set(types), manifest.parent)
            del table[column]
    rows = []
    for place, (line, values) in enumerate(zip(table.index, table.to_numpy(), strict=True)):
        cells = dict(zip(table.columns, values, strict=True))
        settings = {name: column[place] for name, column in given.items() if column[place] is not None}
        try:
            if not (written := cells.pop("path")):
                raise InputError("the path is empty. Fill it in or delete the row.")
            Settings(**settings)
        except InputError as error:
            raise InputError(f"{manifest}, line {line}: {error}") from None
        rows.append(Row(_locate(manifest.parent, written), written, settings, cells))
    return rows


def _setting(table: pd.DataFrame, column: str, types: set[Any], folder: Path) -> list[Any]:
    """None where the cell is empty."""
    if bool in types:
        return flag_column(table, column)
    if types & {int, float}:
        return [None if math.isnan(number) else number for number in number_column(table, column).tolist()]
    if column in FILE_SETTINGS:
        return [str(_locate(folder, text)) if text else None for text in table[column]]
    return [text.lower() or None for text in table[column]]


def _locate(folder: Path, written: str) -> Path:
    path = as_file_name(written.replace("\\", "/"))
    return (folder / (Path(path).expanduser() if path.startswith("~/") else path)).absolute()
