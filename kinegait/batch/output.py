"""The output folder of `kinegait extract`: a folder per input, and two tables over them all."""

import itertools
import secrets
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Self

from kinegait.batch.extras import Extras
from kinegait.batch.fingerprints import file_state
from kinegait.batch.names import is_in_place, name_inputs, result_folder
from kinegait.batch.outcome import Outcome
from kinegait.batch.receipts import Receipt
from kinegait.batch.results import labels_of, update_result
from kinegait.batch.settings import for_measuring
from kinegait.batch.tables import INDEX, WALKS, Row, label_columns
from kinegait.batch.workers import as_finished
from kinegait.errors import OutputError
from kinegait.files import locked, tidy, write_text, writing
from kinegait.sources import Input
from kinegait.sources.saved import ANGLES

STOPPED = "The run stopped before this input was done. Run the command again to resume."
# Starts the name of a file by which a worker knows that it sees the same folder.
PROBE = ".kinegait-run-"


class OutputFolder:
    """Get one from `open`, which checks the folder and names the results. `fill` does the work."""

    @classmethod
    @contextmanager
    def open(cls, folder: Path, inputs: list[Input]) -> Iterator[Self]:
        """Another run into the same folder waits until the block has ended."""
        with locked(folder / INDEX.file):
            with writing(folder):
                opened = cls(folder.absolute(), inputs)
            yield opened

    def __init__(self, folder: Path, inputs: list[Input]) -> None:
        self.folder = folder
        rows = INDEX.read(folder).to_dict("records")
        self.earlier = {row["name"]: row for row in rows if row["status"] in ("ok", "failed")}
        self._tidy(self.earlier)
        self.inputs = name_inputs(inputs, folder, reserved=(INDEX.file, WALKS.file))
        # What walks.csv holds of these is no note of the user's, even once the receipt says otherwise.
        self.earlier_columns = {
            item.name: _columns_of(self._receipt(item.name)).union(label_columns(labels_of(item)))
            for item in self.inputs
        }
        self.still_true = {item.name for item in self.inputs if self._check_earlier_result(item)}
        self._write_tables({})

    def fill(
        self, extras: Extras, *, reset: bool = False, jobs: int | None = -1, scheduler: str | None = None
    ) -> list[Outcome]:
        """Write every result that is not up to date."""
        outcomes: dict[int, Outcome] = {}
        probe = self.folder / f"{PROBE}{secrets.token_hex(4)}"
        work = partial(_update_if_shared, probe=probe, extras=extras, reset=reset)
        try:
            write_text(probe, "")
            with closing(as_finished(work, self.inputs, jobs, scheduler, progress=True)) as finished:
                for position, outcome in finished:
                    outcomes[position] = self._explained(outcome)
        finally:
            for file in self.folder.glob(f"{PROBE}*"):
                file.unlink()
            self._tidy(item.name for item in self.inputs)
            self._write_tables(outcomes)
        return [outcomes[position] for position in range(len(self.inputs))]

    def _tidy(self, names: Iterable[str]) -> None:
        for name in names:
            tidy(result_folder(self.folder, name), last=ANGLES)

    def _receipt(self, name: str) -> Receipt | None:
        """None unless the result is there too."""
        folder = result_folder(self.folder, name)
        return receipt if (receipt := Receipt.read(folder)).files and (folder / ANGLES).exists() else None

    def _check_earlier_result(self, item: Input) -> bool:
        """Whether there is one of this recording with these settings. A changed recording is noted."""
        folder, receipt = result_folder(self.folder, item.name), self._receipt(item.name)
        if not receipt:
            return False
        if is_in_place(item, folder) or not (recording := file_state(item.path)):
            return not receipt.superseded
        if (changed := not receipt.is_of(recording)) != receipt.superseded:
            replace(receipt, superseded=changed).write(folder)
        same_settings = for_measuring(item.settings) == for_measuring(receipt.settings or {})
        return recording == receipt.recording and same_settings

    def _explained(self, outcome: Outcome) -> Outcome:
        name = outcome.input.name
        if outcome.ok:
            return replace(outcome, value=None, warnings=outcome.value)
        if not self._receipt(name):
            return outcome
        which = "The earlier result" if name in self.still_true else "An earlier result, which may differ,"
        return replace(outcome, reason=f"{outcome.reason} {which} is kept in its folder, {name}.")

    def _write_tables(self, outcomes: dict[int, Outcome]) -> None:
        index = {
            item.name: self._index_row(outcomes.get(position) or Outcome(item, None, STOPPED, "stopped"))
            for position, item in enumerate(self.inputs)
        }
        filled: dict[str, set[str] | None] = dict.fromkeys(self.earlier)
        for name, columns in self.earlier_columns.items():
            filled[name] = columns | _columns_of(self._receipt(name))
        for name, row in self.earlier.items():
            if name not in index and (receipt := self._receipt(name)):
                filled[name] = _columns_of(receipt)
                as_it_was = {column: row.get(column) for column in INDEX.own}
                index[name] = (
                    as_it_was if receipt.superseded else {"name": name, "path": row["path"], "status": "ok"}
                )
        listed = [name for name, row in index.items() if row["status"] == "ok" or name in self.still_true]
        WALKS.write(self.folder, (row for name in listed for row in self._walk_rows(name)), filled)
        INDEX.write(self.folder, index.values(), {name: () if name in index else None for name in filled})

    def _index_row(self, outcome: Outcome) -> Row:
        item, path = outcome.input, outcome.input.written
        if is_in_place(item, result_folder(self.folder, item.name)) and item.name in self.still_true:
            path = self.earlier.get(item.name, {}).get("path", path)  # that of the recording
        status = "ok" if outcome.ok else "failed"
        return {
            "name": item.name,
            "path": path,
            "status": status,
            "reason": outcome.reason,
            "cause": outcome.cause,
        }

    def _walk_rows(self, name: str) -> list[Row]:
        receipt = self._receipt(name) or Receipt()
        return [label_columns(receipt.labels) | walk | {"name": name} for walk in receipt.walks]


def _columns_of(receipt: Receipt | None) -> set[str]:
    """Those that a result fills in walks.csv, apart from the ones that this version measures."""
    if receipt is None:
        return set()
    return {*label_columns(receipt.labels), *itertools.chain(*receipt.walks)}.difference(WALKS.own)


def _update_if_shared(item: Input, probe: Path, extras: Extras, reset: bool) -> list[str]:
    if not probe.exists():
        raise OutputError(f"The worker does not see {probe.parent}. Choose a folder that all machines share.")
    return update_result(item, probe.parent, extras, reset)
