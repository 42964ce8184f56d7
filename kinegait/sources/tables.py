"""Users' CSV files, as spreadsheets and people save them."""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from kinegait.conventions import Floats
from kinegait.errors import InputError
from kinegait.files import FORMULA
from kinegait.sources import storage

DELIMITERS = ",;\t|"
MAX_TITLE_LINES = 50
NO_NUMBER = ("", "-", "na", "n/a", "#n/a", "nan", "null", "none")
FLAGS = dict.fromkeys(NO_NUMBER, None) | {
    **dict.fromkeys(("yes", "y", "true", "x", "1", "1.0"), True),
    **dict.fromkeys(("no", "n", "false", "0", "0.0"), False),
}


def read_table(path: str | Path, required_columns: Sequence[str], *, as_typed: bool = False) -> pd.DataFrame:
    r"""Every cell as trimmed text, "" where empty, indexed by line number.

    Parameters
    ----------
    path : path
    required_columns : sequence of str
        The header is the first line with all of these. Names are put in lower case with underscores.
    as_typed : bool
        Keep the names as they are, and give one to cells under none, for a table that will be written back.

    Examples
    --------
    >>> _ = Path("people.csv").write_text("Spring term\nSubject;Height (m)\n007;1,68")
    >>> read_table("people.csv", ["subject"]).to_dict("index")
    {3: {'subject': '007', 'height_m': '1,68'}}
    """
    path = Path(path)
    try:
        text = storage.read_file(path).decode("utf-8-sig")
        delimiter, header_line, header = _find_header(path, text, required_columns)
        if text.count('"') % 2 and any("\n" in cell for _, cells in _rows(text, delimiter) for cell in cells):
            raise csv.Error("a quotation is not closed")
        rows = {line: cells for line, cells in _rows(text, delimiter) if line > header_line and any(cells)}
    except UnicodeDecodeError:
        raise InputError(f'{path} is not UTF-8 text. Save it as "CSV UTF-8".') from None
    except csv.Error as error:
        raise InputError(f"{path} cannot be read as CSV: {error}. Check its quotation marks.") from None
    if as_typed:
        typed = next(cells for line, cells in _rows(text, delimiter) if line == header_line)
        down = zip_longest(typed, *rows.values(), fillvalue="")
        header = [cells[0] or (f"column {n}" if any(cells) else "") for n, cells in enumerate(down, 1)]
    named = {name: place for place, name in enumerate(header) if name}
    if twice := [name for name in named if header.count(name) > 1]:
        raise InputError(f"{path} has two columns named '{twice[0]}'. Keep one.")
    for line, cells in rows.items():
        if any(cells[len(header) :]):
            raise InputError(
                f"{path}, line {line}, has more cells than the header. "
                f"Put quotation marks around a value with {delimiter!r} in it."
            )
        cells += [""] * (len(header) - len(cells))
    columns = {name: [cells[place] for cells in rows.values()] for name, place in named.items()}
    table = pd.DataFrame(columns, index=list(rows), dtype=str)
    table.attrs["path"] = path
    return table


def number_column(table: pd.DataFrame, column: str) -> Floats:
    r"""A column as numbers, with a decimal point or comma; NaN where empty.

    Parameters
    ----------
    table : DataFrame
        From `read_table`.
    column : str

    Examples
    --------
    >>> _ = Path("people.csv").write_text("subject;height\nana;1,68\nbo;n/a")
    >>> number_column(read_table("people.csv", ["height"]), "height").tolist()
    [1.68, nan]
    """
    cells = table[column]
    plain = cells.str.replace(",", ".").str.replace("\N{MINUS SIGN}", "-")
    numbers = pd.to_numeric(plain, errors="coerce").to_numpy(float)
    wrong = ~np.isfinite(numbers) & ~cells.str.lower().isin(NO_NUMBER)
    # Among numbers with a decimal point, 1,234 may be a thousand times larger than it looks.
    if cells.str.contains(".", regex=False).any():
        wrong |= cells.str.fullmatch(r"-?[1-9]\d{0,2},\d{3}")
    _refuse(table, column, wrong, "Write a plain number, without a unit or a thousands separator.")
    return numbers


def flag_column(table: pd.DataFrame, column: str) -> list[bool | None]:
    """A column of `read_table` as yes or no; None where empty."""
    cells = table[column].str.lower()
    _refuse(table, column, ~cells.isin(FLAGS), "Write yes or no.")
    return [FLAGS[cell] for cell in cells]


def _refuse(table: pd.DataFrame, column: str, wrong: Any, advice: str) -> None:
    for line, cell in table[column][wrong].items():
        raise InputError(f"{table.attrs['path']}, line {line}: {column} is '{cell}'. {advice}")


def _find_header(path: Path, text: str, required: Sequence[str]) -> tuple[str, int, list[str]]:
    top = "".join(text.splitlines(keepends=True)[:MAX_TITLE_LINES])
    lines = [
        (delimiter, line, [re.sub(r"[\W_]+", "_", cell.lower()).strip("_") for cell in cells])
        for delimiter in DELIMITERS
        for line, cells in _rows(top, delimiter)
    ]
    best = max(lines, key=lambda row: (len(set(required) & set(row[2])), -row[1], len(row[2])), default=None)
    missing = [name for name in required if best is None or name not in best[2]]
    if best is None or missing:
        raise InputError(f"{path} has no column named {', '.join(missing)}. Check its header line.")
    return best


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        yield reader.line_num, [_plain(cell.strip()) for cell in cells]


def _plain(cell: str) -> str:
    """Without the apostrophe that `write_csv` puts before what looks like a formula."""
    return cell[1:] if cell.startswith("'") and FORMULA.match(cell) else cell
