"""The output folder of `kinegait extract`: a folder per input, and two tables over them all."""

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.batch.names import choose_names
from kinegait.batch.outcome import Outcome
from kinegait.batch.results import Receipt, write_result
from kinegait.batch.workers import run
from kinegait.errors import InputError, OutputError
from kinegait.files import write_csv, writing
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
        """Write every result that is not up to date. Each outcome's value is its receipt."""
        outcomes: dict[int, Outcome] = {}
        work = partial(write_result, output=self.folder, extras=extras)
        try:
            for place, outcome in run(work, self.inputs, jobs, scheduler, progress=True):
                outcomes[place] = outcome
        finally:
            self._write_tables(outcomes)
        return [outcomes[place] for place in range(len(self.inputs))]

    def _earlier_results(self) -> list[tuple[str, str, Receipt]]:
        """Name, path and receipt of what other runs have put here, which stay in the tables."""
        ours = {item.name for item in self.inputs}
        index = self._own_table(INDEX, INDEX_COLUMNS)
        return [
            (name, path, receipt)
            for name, path in zip(index["name"], index["path"], strict=True)
            if name not in ours
            and (receipt := read_receipt(self.folder / name))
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
        index, receipts = [], []
        for place, item in enumerate(self.inputs):
            outcome = outcomes.get(place) or Outcome(item, reason=NOT_REACHED)
            index.append((item.name, item.written, "ok" if outcome.ok else "failed", outcome.reason))
            if outcome.ok:
                receipts.append(outcome.value)
        index += [(name, path, "ok", None) for name, path, _ in self.earlier]
        receipts += [receipt for _, _, receipt in self.earlier]
        walks = [
            dict.fromkeys(WALK_COLUMNS) | receipt["labels"] | walk
            for receipt in receipts
            for walk in receipt["walks"]
        ]
        write_csv(self.folder / INDEX, pd.DataFrame(index, columns=INDEX_COLUMNS))
        write_csv(self.folder / WALKS, pd.DataFrame(walks, columns=None if walks else WALK_COLUMNS))
