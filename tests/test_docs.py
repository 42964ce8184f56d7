"""The tutorial and the page on the stages, followed as a reader follows them."""

import re
import runpy
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import kinegait
from kinegait.cli import main
from kinegait.simulate import simulate

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def follow(page):
    """Run its commands and its Python in order, and give the variables that are left."""
    variables = {}
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    for command, code in re.findall(r"^    kinegait ([^\n]*)|^```python\n(.*?)^```", text, re.M | re.S):
        if command:
            result = CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)
            assert result.exit_code == 0, result.output
        exec(code, variables)
    return variables


def test_the_tutorial_finds_the_stiff_knee():
    parameters = follow("tutorial.md")["parameters"]
    assert parameters["left_knee_max_deg"] < 45 and 55 < parameters["right_knee_max_deg"] < 65
    assert "Stiff knee, left" in Path("out/simulated_walk/report.html").read_text(encoding="utf-8")
    assert kinegait.load("out/simulated_walk").walks[0].parameters == pytest.approx(parameters, nan_ok=True)


def test_the_stages_give_what_extract_gives(clip, clip_video, write_video):
    shutil.copy(clip_video, "walk.mp4")
    in_blue = simulate(seed=2)
    write_video(Path("green_screen.mp4"), in_blue.frames((clip.background * (0.1, 1, 0.1)).astype(np.uint8)))
    left = follow("stages.md")
    (whole,) = kinegait.extract("walk.mp4").trajectories
    assert left["walk"].angles_deg[whole.frames] == pytest.approx(whole.angles_deg, abs=0.01, nan_ok=True)
    assert left["analysis"].walks[0].parameters["stride_time_s"] == pytest.approx(
        in_blue.stride_time_s, rel=0.02
    )
    assert left["again"].fit.pose == pytest.approx(left["fitted"].fit.pose, abs=0.2)
    assert [item.subject for item in kinegait.sources.find_inputs("opengait")] == ["001"]


def test_the_tutorials_pictures_can_be_drawn_again(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.argv", ["redraw.py", str(tmp_path)])
    runpy.run_path(ROOT / "docs/tutorial/redraw.py")
    kept = {file.name for file in (ROOT / "docs/tutorial").glob("*.??g")}
    assert {file.name for file in tmp_path.iterdir()} == kept


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    def anchors(file):
        headings = re.findall(r"^#+ (.*)", file.read_text(encoding="utf-8"), re.M)
        return [re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings]

    broken = []
    for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / name if name else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            broken.append(f"{name}#{anchor}")
    assert broken == []
