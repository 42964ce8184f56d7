"""The output folder of `kinegait extract`: a folder per input, and two tables over them all."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.batch.names import choose_names
from kinegait.batch.outcome import Outcome
from kinegait.batch.results import write_result
from kinegait.batch.workers import as_finished
from kinegait.errors import InputError, OutputError
from kinegait.files import ROWS_AT_ONCE, write_csv, writing
from kinegait.sources import Input, read_table
from kinegait.sources.saved import ANGLES, read_receipt

INDEX, WALKS = "index.csv", "walks.csv"
INDEX_COLUMNS = ["name", "path", "status", "reason"]
WALK_COLUMNS = ["name", "subject", "condition", "walk", "first_frame"]
NOT_REACHED = "The run stopped before this input was done. Run the command again to resume."


class OutputFolder:
    """Checks the folder and names the results on creation; `fill` does the work."""

    def __init__(self, folder: Path, inputs: list[Input]) -> None:
        self.folder = folder.absolute()
        with writing(folder):
            names = choose_names(inputs, self.folder, reserved=(INDEX, WALKS))
        self.inputs = [replace(item, name=name) for item, name in zip(inputs, names, strict=True)]
        self._own_table(WALKS, WALK_COLUMNS)
        self.earlier = self._earlier_results()
        self._write_tables({})

    def fill(
        self, extras: dict[str, Any], jobs: int | None = None, scheduler: str | None = None
    ) -> list[Outcome]:
        """Write every result that is not up to date. Each outcome's value is its warnings."""
        outcomes: dict[int, Outcome] = {}
        work = partial(write_result, output=self.folder, extras=extras)
        try:
            for place, outcome in as_finished(work, self.inputs, jobs, scheduler, progress=True):
                outcomes[place] = replace(outcome, warnings=outcome.value or ())
        finally:
            self._write_tables(outcomes)
        return [outcomes[place] for place in range(len(self.inputs))]

    def _earlier_results(self) -> list[tuple[str, str]]:
        """Name and path of what other runs have put here, which stay in the tables."""
        ours = {item.name for item in self.inputs}
        index = self._own_table(INDEX, INDEX_COLUMNS)
        return [
            (name, path)
            for name, path in zip(index["name"], index["path"], strict=True)
            if name not in ours
            and read_receipt(self.folder / name)
            and (self.folder / name / ANGLES).exists()
        ]

    def _own_table(self, name: str, columns: list[str]) -> pd.DataFrame:
        path = self.folder / name
        with writing(path):
            if not path.exists():
                return pd.DataFrame(columns=columns)
        try:
            return read_table(path, columns)
        except InputError:
            raise OutputError(f"{path} was not written by kinegait. Choose another output folder.") from None

    def _write_tables(self, outcomes: dict[int, Outcome]) -> None:
        reasons = (outcomes[p].reason if p in outcomes else NOT_REACHED for p in range(len(self.inputs)))
        index = [
            (item.name, item.written, "failed" if reason else "ok", reason)
            for item, reason in zip(self.inputs, reasons, strict=True)
        ]
        index += [(name, path, "ok", None) for name, path in self.earlier]
        write_csv(self.folder / INDEX, pd.DataFrame(index, columns=INDEX_COLUMNS))
        names = [name for name, _, status, _ in index if status == "ok"]
        # As dictionaries, the rows of a large data set would take gigabytes.
        parts = [
            self._walks(names[start : start + ROWS_AT_ONCE]) for start in range(0, len(names), ROWS_AT_ONCE)
        ]
        write_csv(self.folder / WALKS, pd.concat(parts) if parts else pd.DataFrame(columns=WALK_COLUMNS))

    def _walks(self, names: list[str]) -> pd.DataFrame:
        receipts = (read_receipt(self.folder / name) for name in names)
        return pd.DataFrame(
            dict.fromkeys(WALK_COLUMNS) | receipt["labels"] | walk
            for receipt in receipts
            for walk in receipt.get("walks", [])
        )
