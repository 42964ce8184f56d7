"""The pages in headless Chromium: on a desk, on a phone and on paper."""

import os
import re
import shlex
import shutil
from dataclasses import replace

import pytest
from click.testing import CliRunner
from playwright.sync_api import expect, sync_playwright

import kinegait
from kinegait import export
from kinegait.cli import main
from kinegait.simulate import simulate

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
AWKWARD = '</script><img src=x onerror=alert(1)> Zoë\'s "$HOME" & {{ 7 }}'


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        # Chromium's sandbox does not run as root.
        is_root = hasattr(os, "geteuid") and os.geteuid() == 0
        yield playwright.chromium.launch(executable_path=CHROMIUM, chromium_sandbox=not is_root)


@pytest.fixture
def show(browser):
    """show(path, width) opens a page, which may then raise no error and fetch nothing."""
    page, faults = browser.new_page(), []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.endswith(".html") or faults.append(request.url))

    def open_page(path, width=1100):
        page.set_viewport_size({"width": width, "height": 800})
        page.goto(path.as_uri())
        return page

    yield open_page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def pages(clip, clip_video, true_analysis, tmp_path_factory):
    """A plain report, one with much to say, and a comparison of five visits."""
    folder = tmp_path_factory.mktemp("pages")
    plain = replace(true_analysis(clip, height_m=1.75), source=str(clip_video))
    odd = true_analysis(*[simulate(stiff_knee="left", limp="right", speed_m_s=0.6)] * 8)
    odd.angles[["left_knee_deg", "right_knee_deg"]] += 25
    odd.walks[0].warnings.append(AWKWARD)
    export.write_report(plain, folder / "plain.html")
    heading = {"title": AWKWARD, "date": "2 May", "notes": AWKWARD * 4, "affected_side": "both"}
    export.write_report(odd, folder / "odd.html", name=AWKWARD, **heading)
    export.write_visits([odd, plain, odd, plain, plain], folder / "visits.html", [AWKWARD] * 5)
    return folder


@pytest.mark.parametrize("name", ["plain", "odd", "visits"])
@pytest.mark.parametrize("width", [390, 1100])
def test_a_page_fits_and_its_charts_can_be_read(name, width, pages, show):
    page = show(pages / f"{name}.html", width)
    assert page.evaluate("document.documentElement.scrollWidth") == width
    assert page.locator("#strides").evaluate_all(
        "all => all.every(one => one.scrollWidth <= one.clientWidth)"
    )
    assert all(chart.bounding_box()["width"] >= 300 for chart in page.locator(".charts svg").all())
    assert (AWKWARD in page.inner_text("body")) == (name != "plain")


@pytest.mark.parametrize("name", ["plain", "odd"])
@pytest.mark.parametrize("paper", ["A4", "Letter"])
def test_a_report_prints_on_two_pages(name, paper, pages, show):
    page = show(pages / f"{name}.html")
    assert len(re.findall(rb"/Type /Page\b", page.pdf(format=paper))) == 2
    page.emulate_media(media="print")
    expect(page.locator(".stills")).to_be_visible()
    expect(page.locator("#player")).to_be_hidden()


def test_the_walk_plays_and_a_click_on_a_stride_goes_there(clip, pages, show):
    page = show(pages / "plain.html")

    def state():
        parts = [("#scene image", "href"), ("#scene .left path", "d"), ("#cursor", "transform")]
        return [page.get_attribute(*part) for part in parts]

    before, moment = state(), page.text_content("#moment")
    page.click("#play")
    expect(page.locator("#moment")).not_to_have_text(moment)
    strike = clip.events.query("event == 'heel_strike'").iloc[2]
    page.locator("#strides tbody button").nth(2).click()
    frame = round(strike["frame"])
    expect(page.locator("#moment")).to_contain_text(f"frame {frame}")
    assert all(first != second for first, second in zip(before, state(), strict=True))
    expect(page.locator("#course .reading").first).to_have_text(
        f"left {clip.angles['left_hip_deg'][frame]:.0f}°"
    )
    cursor = page.locator(f".cursor[data-side={strike['side']}]").first.get_attribute("transform")
    assert float(re.search(r"[\d.]+", cursor)[0]) < 8


@pytest.mark.skipif(os.name == "nt", reason="splits the command as a POSIX shell does")
def test_the_command_that_a_report_shows_makes_it_so(clip, true_analysis, show, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    true_analysis(clip, clip, clip, height_m=1.75).save("saved/first visit")
    report = tmp_path / "out/first visit/report.html"

    def run(words):
        result = CliRunner().invoke(main, words)
        assert result.exit_code == 0, result.output
        return kinegait.load(report.parent).settings.given()

    run(["extract", "saved/first visit", "-o", "out", "--report", "--title", AWKWARD, "--no-pictures"])
    monkeypatch.chdir("out")
    page = show(report)
    expect(page.locator("#correction")).to_be_hidden()
    for box in (
        page.locator("#strides input").nth(1),
        page.locator(".swap").nth(1),
        page.locator(".use").nth(2),
    ):
        box.click()
    page.click("#start")
    first, second = clip.events.query("event == 'heel_strike'")["frame"][:2]
    start = pytest.approx(first / 30, abs=0.04)
    given = run(shlex.split(page.inner_text("#command"))[1:])
    assert given == {
        "height_m": 1.75,
        "start": start,
        "swap_walks": (2,),
        "walks": (1, 2),
        "drop_strides": (round(second),),
    }

    page = show(report)
    expect(page.locator("h1")).to_have_text(AWKWARD)
    for box in (
        page.locator("#strides input:enabled:not(:checked)"),
        page.locator(".swap").nth(1),
        page.locator(".use").nth(2),
    ):
        box.click()
    assert run(shlex.split(page.inner_text("#command"))[1:]) == {
        "height_m": 1.75,
        "start": start,
        "walks": (1, 2, 3),
    }
