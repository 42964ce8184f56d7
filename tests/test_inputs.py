"""From what the user names to single recordings, with their labels and settings."""

import dataclasses
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import PIL.Image
import pytest

from kinegait import InputError, Settings
from kinegait.sources import find_inputs


def make(root, *paths):
    """Empty files, and for a path without a suffix a folder of them: finding reads only names."""
    for path in paths:
        files = [root / path] if (root / path).suffix else [root / path / f"{n}.png" for n in range(20)]
        for file in files:
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()


def labels(inputs):
    return [
        (item.name, item.subject, item.condition, item.columns.get("view")) for item in find_inputs(inputs)
    ]


def test_a_manifest(tmp_path):
    (tmp_path / "m.csv").write_text(
        "Path;Name;Subject;FPS;Height (m);Background;First strike;Shoes\n"
        "clips\\a.mp4;;007;29,97;1,72;clips\\empty.png;Left;boots\n"
        "b;second\n"
    )
    first, second = find_inputs(tmp_path / "m.csv")
    assert (first.path, first.written, first.name) == (tmp_path / "clips/a.mp4", "clips\\a.mp4", "a")
    assert (first.subject, first.condition, first.columns) == ("007", None, {"shoes": "boots"})
    background = str(tmp_path / "clips/empty.png")
    assert first.settings == {
        "fps": 29.97,
        "height_m": 1.72,
        "background": background,
        "first_strike": "left",
    }
    assert (second.name, second.subject, second.settings) == ("second", None, {})


def test_every_setting_is_a_column(tmp_path):
    names = [setting.name for setting in dataclasses.fields(Settings)]
    (tmp_path / "m.csv").write_text(",".join(["path", *names]) + "\na.mp4\n")
    assert [(item.settings, item.columns) for item in find_inputs(tmp_path / "m.csv")] == [({}, {})]


def test_yes_and_no(tmp_path):
    (tmp_path / "m.csv").write_text("path,Mirrored,Shows masks\na,Yes,\nb,FALSE,0\n")
    settings = [item.settings for item in find_inputs(tmp_path / "m.csv")]
    assert settings == [{"mirrored": True}, {"mirrored": False, "shows_masks": False}]
    (tmp_path / "m.csv").write_text("path,mirrored\na,maybe\n")
    with pytest.raises(InputError, match="line 2: mirrored is 'maybe'"):
        find_inputs(tmp_path / "m.csv")


def test_accented_names_under_an_ascii_locale(write_video, tmp_path):
    video = write_video(tmp_path / "pasó.avi", np.zeros((3, 16, 16, 3), np.uint8))
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.write(video, "niño/pasó.avi")
    (tmp_path / "m.csv").write_text("path\npasó.avi\na.zip/niño/pasó.avi\n", "utf-8")
    script = (
        "import sys; from kinegait.sources import *;"
        "print([next(open_recording(item.path).frames()).image.shape for item in find_inputs(sys.argv[1])])"
    )
    in_ascii = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    shapes = subprocess.check_output([sys.executable, "-c", script, tmp_path / "m.csv"], env=in_ascii)
    assert shapes.strip() == b"[(16, 16), (16, 16)]"


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("", "lists no recordings"),
        ("a,172\n", "line 2: height_m is 172"),
        ("a,1.7\n,1.8\n", "line 3: the path"),
    ],
)
def test_a_faulty_manifest_names_the_line(rows, message, tmp_path):
    (tmp_path / "m.csv").write_text("path,height_m\n" + rows)
    with pytest.raises(InputError, match=message):
        find_inputs(tmp_path / "m.csv")


@pytest.mark.parametrize(
    ("path", "expected"),
    [
        ("fyc/00_1", ("fyc/00_1", "fyc", None, "090")),
        ("fyc/90_2", ("fyc/90_2", "fyc", None, "000")),
        ("007/cl-02/090", ("007/cl-02/090", "007", "coat", "090")),
        ("007/bg-01/072/072.pkl", ("007/bg-01/072/072", "007", "bag", "072")),
        ("007-nm-01-090.avi", ("007-nm-01-090", "007", "normal", "090")),
        ("012/fq00", ("012/fq00", "012", "fast", None)),
        ("Silhouette_090-01/00123", ("Silhouette_090-01/00123", "00123", None, "090")),
        ("Ana/monday.MOV", ("Ana/monday", "Ana", None, None)),
    ],
)
def test_data_set_layouts(path, expected, tmp_path):
    make(tmp_path, path, "007-bkgrd-090.avi", "README.txt")
    assert labels(tmp_path) == [expected]


def test_an_archive_is_a_data_set_too(tmp_path):
    make(tmp_path / "set", "001/fn00", "002/fb01")
    archive = shutil.make_archive(tmp_path / "set", "zip", tmp_path / "set")
    assert sorted(labels(archive)) == labels(tmp_path / "set")
    one_walk = shutil.make_archive(tmp_path / "monday", "gztar", tmp_path / "set/001")
    assert [item.name for item in find_inputs(one_walk)] == ["monday"]


def test_frames_are_told_from_collections(tmp_path):
    make(
        tmp_path,
        "walk.1/a",
        "walk.1/a/preview.mp4",
        "videos/1.mp4",
        "videos/1.jpg",
        "videos/2.mp4",
        "videos/2.jpg",
    )
    (tmp_path / "stacks").mkdir()
    page = PIL.Image.new("L", (9, 9))
    for name in ("1.tif", "2.tif"):
        page.save(tmp_path / "stacks" / name, save_all=True, append_images=[page])
    (tmp_path / "videos/loop").symlink_to(tmp_path)
    names = [item.name for item in find_inputs(tmp_path)]
    assert names == ["stacks/1", "stacks/2", "videos/1", "videos/2", "walk.1/a"]


def test_saved_results_count_only_where_there_are_no_recordings(tmp_path):
    make(
        tmp_path,
        "a.mp4",
        "summary.json",
        *(f"out/a/{name}" for name in ("summary.json", "angles.csv", "overlay.webm")),
    )
    assert [(item.name, item.is_saved) for item in find_inputs(tmp_path)] == [("a", False)]
    assert [(item.name, item.is_saved) for item in find_inputs(tmp_path / "out")] == [("a", True)]


def test_one_or_many(tmp_path):
    array = np.zeros((3, 9, 9))
    assert [item.data is array for item in find_inputs(array)] == [True]
    assert [item.written for item in find_inputs(["./no such.mp4", array])] == ["./no such.mp4", "input_1"]
    assert [item.name for item in find_inputs(np.array(["a.mp4", "b.mp4"]))] == ["a", "b"]


@pytest.mark.parametrize(
    "wrong",
    [
        {"fps": 0},
        {"fps": np.nan},
        {"fps": "25"},
        {"height_m": 172},
        {"person": 0},
        {"person": 1.5},
        {"first_strike": "L"},
        {"background": 1},
        {"mirrored": "perhaps"},
    ],
)
def test_wrong_settings_are_named(wrong):
    with pytest.raises(InputError, match=next(iter(wrong))):
        Settings(**wrong)
