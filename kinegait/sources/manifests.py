"""Manifests: a CSV with a row per recording."""

import math
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any

from kinegait.errors import InputError
from kinegait.settings import FILE_SETTINGS, Settings
from kinegait.sources.tables import number_column, read_table

# Workbooks are here to be told "save it as CSV" rather than "not a video".
MANIFEST_SUFFIXES = {".csv", ".tsv", ".txt", ".ods", ".xls", ".xlsx"}
NUMBER_SETTINGS = ("fps", "height_m", "person")


@dataclass(frozen=True)
class Row:
    path: Path
    written: str
    name: str | None
    subject: str | None
    condition: str | None
    settings: dict[str, Any]
    columns: dict[str, str]


def read_manifest(manifest: Path) -> list[Row]:
    table = read_table(manifest, ["path"])
    if table.empty:
        raise InputError(f"{manifest} lists no recordings. Add a row for each.")
    numbers = {name: number_column(table, name) for name in NUMBER_SETTINGS if name in table}
    rows = []
    for place, (line, values) in enumerate(zip(table.index, table.to_numpy(), strict=True)):
        cells = dict(zip(table.columns, values, strict=True))
        try:
            rows.append(_row(manifest.parent, cells, {name: float(n[place]) for name, n in numbers.items()}))
        except InputError as error:
            raise InputError(f"{manifest}, line {line}: {error}") from None
    return rows


def _row(folder: Path, cells: dict[str, str], numbers: dict[str, float]) -> Row:
    written = cells.pop("path")
    if not written:
        raise InputError("the path is empty. Fill it in or delete the row.")
    settings: dict[str, Any] = {}
    for name in (setting.name for setting in fields(Settings)):
        text = cells.pop(name, "")
        if name in numbers:
            if not math.isnan(numbers[name]):
                settings[name] = numbers[name]
        elif text:
            settings[name] = str(_locate(folder, text)) if name in FILE_SETTINGS else text.lower()
    Settings(**settings)
    labels = {label: cells.pop(label, "") or None for label in ("name", "subject", "condition")}
    return Row(_locate(folder, written), written, **labels, settings=settings, columns=cells)


def _locate(folder: Path, written: str) -> Path:
    path = written.replace("\\", "/")
    return (folder / (Path(path).expanduser() if path.startswith("~/") else path)).absolute()
