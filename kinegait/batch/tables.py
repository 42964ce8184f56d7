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
Key = tuple[str, ...]
# By each result's name, the columns that kinegait has filled for it besides its own, such as a manifest's.
# None for a result that has been deleted, whose rows go.
Filled = Mapping[str, Collection[str] | None]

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

    def write(self, folder: Path, rows: Iterable[Row], filled: Filled) -> None:
        """Replace the file by `rows`, with the user's cells wherever those have none.

        The user's cells stay even if their row has gone, and so do whole rows under other names.
        """
        earlier = self.read(folder)
        notes, users_rows = self._users_cells(earlier, filled)
        noted = (dict.fromkeys(self.first) | notes.pop(self._key(row), {}) | row for row in rows)
        parts = []
        # As dictionaries, the rows of a large data set would take gigabytes.
        while part := list(itertools.islice(noted, ROWS_AT_ONCE)):
            parts.append(pd.DataFrame(part))
        table = pd.concat(parts) if parts else pd.DataFrame(columns=self.first)
        left_over = [dict(zip(self.key, key, strict=True)) | cells for key, cells in notes.items() if cells]
        if rest := left_over + users_rows:
            table = pd.concat([table.astype(object), pd.DataFrame(rest, dtype=object)])
        ours = {*self.first, *self.own}.union(*filter(None, filled.values()))
        users = [column for column in earlier if column not in ours]
        columns = [*(column for column in table if column not in users), *users]
        write_csv(folder / self.file, table.reindex(columns=columns))

    def _users_cells(self, table: pd.DataFrame, filled: Filled) -> tuple[dict[Key, Row], list[Row]]:
        """Those in the rows of results, by the row's key, and the rows that the user has added."""
        # A spreadsheet takes 007 for a number.
        names = {name.lstrip("0") or "0": name for name in filled if name.isdigit()} | {n: n for n in filled}
        of_results = table["name"].isin(names)
        others = [column for column in table if column not in self.own]
        notes: dict[Key, Row] = {}
        for row in table.loc[of_results, [*self.key, *others]].to_dict("records"):
            row["name"] = names[row["name"]]
            if (ours := filled[row["name"]]) is not None:
                cells = {column: row[column] for column in others if row[column] and column not in ours}
                notes.setdefault(self._key(row), {}).update(cells)
        added = (row for _, row in table[~of_results].iterrows())
        return notes, [{column: cell for column, cell in row.items() if cell} for row in added]

    def _key(self, row: Row) -> Key:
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
