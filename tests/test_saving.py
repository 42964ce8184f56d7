"""A saved result comes back as it was, or says why not."""

import json
import math

import pandas as pd
import pytest

import kinegait
from kinegait import Analysis, InputError, OutputError, Settings, Walk


@pytest.fixture
def analysis(clip, tmp_path):
    angles = clip.angles.astype({"trunk_x": "float32"}).assign(time_s=math.nan)
    angles.loc[:3, ["walk", "left_knee_deg"]] = None
    body = {f"width_{i}": i / 7 for i in range(3000)}
    walk = Walk(1, 4, len(angles) - 1, "right", 0.9, ["é"], {"stride_time_s": None, "x": 1 / 3}, body)
    settings = Settings(height_m=1.7, background=tmp_path / "empty.png")
    return Analysis(angles, clip.events, [walk], settings, "pasó.mp4")


def test_exact_round_trip(analysis, tmp_path):
    analysis.save(tmp_path / "new/out")
    analysis.save(tmp_path / "new/out")
    loaded = kinegait.load(tmp_path / "new/out")
    pd.testing.assert_frame_equal(loaded.angles, analysis.angles, check_exact=True)
    pd.testing.assert_frame_equal(loaded.events, analysis.events, check_exact=True)
    assert (loaded.walks, loaded.settings, loaded.source) == (analysis.walks, analysis.settings, "pasó.mp4")


@pytest.mark.parametrize("name", ["angles.csv", "events.csv", "summary.json"])
def test_the_users_own_files_are_not_overwritten(name, analysis, tmp_path):
    (tmp_path / name).write_text("mine")
    with pytest.raises(OutputError, match=name):
        analysis.save(tmp_path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def test_a_later_format_is_refused(analysis, tmp_path):
    analysis.save(tmp_path)
    summary = json.loads((tmp_path / "summary.json").read_text())
    (tmp_path / "summary.json").write_text(json.dumps(summary | {"format_version": 99}))
    with pytest.raises(InputError, match="later version"):
        kinegait.load(tmp_path)


@pytest.mark.parametrize(
    ("name", "damage"),
    [
        ("summary.json", lambda text: text[:100]),
        ("angles.csv", lambda text: text[: len(text) // 2]),
        ("angles.csv", lambda text: text.replace(",", ";")),
        ("events.csv", lambda text: ""),
    ],
)
def test_a_damaged_result_is_refused(name, damage, analysis, tmp_path):
    analysis.save(tmp_path)
    (tmp_path / name).write_text(damage((tmp_path / name).read_text()))
    with pytest.raises(InputError, match="changed or damaged"):
        kinegait.load(tmp_path)
