"""index.csv and walks.csv, which are written afresh but keep what the user has typed in them."""

import itertools
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pandas as pd

from kinegait.errors import InputError, OutputError
from kinegait.export.tables import WALK_COLUMNS
from kinegait.files import ROWS_AT_ONCE, write_csv, writing
from kinegait.sources import read_table

Row = dict[Any, Any]

# Goes before a manifest's column that is named like one of ours.
GIVEN = "given_"


@dataclass(frozen=True)
class Table:
    """key: the columns that tell rows apart. first: those that it starts with. own: all that kinegait fills.

    required: the columns without which a file is not this table.
    """

    file: str
    key: tuple[str, ...]
    first: tuple[str, ...]
    own: Collection[str]
    required: tuple[str, ...]

    def read(self, folder: Path) -> pd.DataFrame:
        path = folder / self.file
        with writing(path):
            if not path.exists():
                return pd.DataFrame(columns=self.first)
        try:
            table = read_table(path, self.required, as_typed=True)
        except InputError as error:
            raise OutputError(f"{error} If it is not kinegait's, choose another output folder.") from None
        if not set(self.required) <= set(table):
            raise OutputError(f"{path} was not written by kinegait. Choose another output folder.")
        return table

    def write(self, folder: Path, rows: Iterable[Row], labels: Mapping[str, Collection[str] | None]) -> None:
        """Replace the file by `rows`, with the user's cells wherever those have none.

        labels: by each result's name, the further columns that kinegait has filled for it; None for a
            result that has been deleted, whose rows go. The user's cells in any other row stay, even if
            nothing measured does, and so do whole rows under other names.
        """
        earlier = self.read(folder)
        typed = [column for column in earlier if column not in self.own]
        # A spreadsheet takes 007 for a number.
        names = {name.lstrip("0") or "0": name for name in labels if name.isdigit()} | {n: n for n in labels}
        ours = earlier["name"].isin(names)
        notes: dict[tuple[str, ...], Row] = {}
        for row in earlier.loc[ours, [*self.key, *typed]].to_dict("records"):
            row["name"] = names[row["name"]]
            if (filled := labels[row["name"]]) is not None:
                cells = {column: row[column] for column in typed if row[column] and column not in filled}
                notes.setdefault(self._key(row), {}).update(cells)
        users = [
            column for column in typed if not any(column in (filled or ()) for filled in labels.values())
        ]

        def with_notes(row: Row) -> Row:
            return dict.fromkeys(self.first) | notes.pop(self._key(row), {}) | row

        # As dictionaries, the rows of a large data set would take gigabytes.
        noted = map(with_notes, rows)
        parts = list(map(pd.DataFrame, iter(lambda: list(itertools.islice(noted, ROWS_AT_ONCE)), [])))
        table = pd.concat(parts) if parts else pd.DataFrame(columns=self.first)
        rest = [dict(zip(self.key, key, strict=True)) | cells for key, cells in notes.items() if cells]
        rest += [
            {column: cell for column, cell in row.items() if cell} for _, row in earlier[~ours].iterrows()
        ]
        if rest:
            table = pd.concat([table.astype(object), pd.DataFrame(rest, dtype=object)])
        last = [column for column in users if column not in self.first]
        write_csv(folder / self.file, table.reindex(columns=[*table.columns.difference(last, False), *last]))

    def _key(self, row: Row) -> tuple[str, ...]:
        """pandas writes walk 1 back as 1.0 if the column has an empty cell."""
        return row["name"], *(str(row[column]).removesuffix(".0") for column in self.key[1:])


INDEX_COLUMNS = ("name", "path", "status", "reason", "cause")
INDEX = Table("index.csv", ("name",), INDEX_COLUMNS, INDEX_COLUMNS, required=INDEX_COLUMNS[:4])
WALKS = Table(
    "walks.csv",
    key=("name", "walk"),
    first=("name", "subject", "condition", "walk", "first_frame"),
    own=frozenset(WALK_COLUMNS),
    required=("name", "walk", "first_frame"),
)


def label_columns(labels: dict[str, str]) -> dict[str, str]:
    """A result's labels as walks.csv heads them."""
    return {GIVEN + column if column in WALKS.own else column: cell for column, cell in labels.items()}
