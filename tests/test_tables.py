"""CSV files as people save them, and as kinegait writes them."""

import json

import numpy as np
import pandas as pd
import pytest

from kinegait import InputError, OutputError
from kinegait.files import atomic_path, write_csv, write_json
from kinegait.sources import number_column, read_table

SAVED_AS = {
    "clean": "path,subject,height_m\na b.mp4,007,1.72\né.mp4,NA,\n",
    "Excel, continental": "\ufeffpath;subject;height_m\r\na b.mp4;007;1,72\r\né.mp4;NA;\r\n;;\r\n",
    "separator line": "sep=;\npath;subject;height_m\na b.mp4;007;1,72\né.mp4;NA;\n",
    "tabs, old Mac": "path\tsubject\theight_m\ra b.mp4\t007\t1.72\ré.mp4\tNA\r",
    "typed": ' Path , SUBJECT, Height (m)\n\n"a b.mp4", 007 , "1,72"\n\né.mp4, NA, n/a',
    "title": "Walks, spring; path 2\n,,\n,path,subject,Height m,\n,a b.mp4,007,1.72,\n,é.mp4,NA,,\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_the_same_table_however_it_was_saved(way, tmp_path):
    (tmp_path / "t.csv").write_bytes(SAVED_AS[way].encode())
    table = read_table(tmp_path / "t.csv", ["path"])
    assert table[["path", "subject"]].to_numpy().tolist() == [["a b.mp4", "007"], ["é.mp4", "NA"]]
    np.testing.assert_array_equal(number_column(table, "height_m"), [1.72, np.nan])


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "no column named path, x"),
        (b"file,x\na,1\n", "no column named path"),
        (b"path,x,X\na,1,2\n", "two columns named 'x'"),
        (b"path,x\na,1,72\n", "line 2, has more cells"),
        (b"path,x\n\na,172 cm\n", "line 3: x is '172 cm'"),
        (b'path,x\na,999.5\nb,"1,234"\n', "line 3: x is '1,234'"),
        (b'path,x\n"a,1\nb,2\n', "quotation mark"),
        ("path,x\né,1\n".encode("cp1252"), "CSV UTF-8"),
    ],
)
def test_what_is_unclear_is_named(content, message, tmp_path):
    (tmp_path / "t.csv").write_bytes(content)
    with pytest.raises(InputError, match=message):
        number_column(read_table(tmp_path / "t.csv", ["path", "x"]), "x")


def test_text_stays_text_in_a_spreadsheet_and_reads_back(tmp_path):
    names = ["=1+1", "@home", "-a", "+44", "'=quoted", "plain"]
    write_csv(tmp_path / "t.csv", pd.DataFrame({"name": names, "=x": -1.5}))
    lines = (tmp_path / "t.csv").read_text().splitlines()
    assert lines == ["name,'=x", *(f"'{name},-1.5" for name in names[:-1]), "plain,-1.5"]
    assert read_table(tmp_path / "t.csv", ["name"])["name"].tolist() == names


def test_json_is_strict(tmp_path):
    write_json(tmp_path / "a.json", {"a": np.array([1.5, np.nan]), "b": np.int64(2), "c": float("inf")})
    assert json.loads((tmp_path / "a.json").read_text()) == {"a": [1.5, None], "b": 2, "c": None}


@pytest.mark.parametrize(
    ("fault", "raised"),
    [(KeyboardInterrupt(), KeyboardInterrupt), (OSError(28, "No space left"), OutputError)],
)
def test_a_write_that_fails_leaves_the_earlier_file(fault, raised, tmp_path):
    (tmp_path / "a.txt").write_text("earlier")
    with pytest.raises(raised), atomic_path(tmp_path / "a.txt") as draft:
        draft.write_text("half")
        raise fault
    assert [file.read_text() for file in tmp_path.iterdir()] == ["earlier"]
