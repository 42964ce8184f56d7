import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from kinegait import InputError, display, export
from kinegait.cli import main
from kinegait.display.rows import ROWS
from kinegait.export.drawing import BGR, draw_fit
from kinegait.export.overlay import overlay_frames
from kinegait.export.pictures import MOST_PICTURES
from kinegait.simulate import simulate
from kinegait.sources import Frame, Recording, open_recording


def report(analysis, folder, **options):
    export.write_report(analysis, folder / "report.html", **options)
    return (folder / "report.html").read_text(encoding="utf-8")


def words(page):
    """What a reader sees, roughly."""
    return " ".join(re.sub("<(script|style).*?</\\1>|<.*?>", " ", page, flags=re.S).split())


def test_a_report_is_self_contained_and_names_no_folder(clip, clip_video, true_analysis, tmp_path):
    page = report(replace(true_analysis(clip, height_m=1.75), source=str(clip_video)), tmp_path)
    assert str(clip_video.parent) not in page
    assert set(re.findall('(?:src|href)="(.{5})', page)) == {"data:"}
    assert "not a diagnosis" in page
    assert "Speed 1.25 m/s healthy" in words(page)


def test_the_pictures_can_be_left_out(clip, clip_video, true_analysis, tmp_path):
    analysis = replace(true_analysis(clip), source=str(clip_video))
    assert report(analysis, tmp_path).count("data:image") >= len(clip.angles)
    assert "data:image" not in report(analysis, tmp_path, pictures=False)


def test_a_long_walk_has_only_so_many_pictures(true_analysis, tmp_path):
    clip = simulate(treadmill=True, duration_s=60, size=(64, 48))
    page = report(true_analysis(clip, fps=30), tmp_path, source=np.ones((len(clip.times), 48, 64), bool))
    assert MOST_PICTURES <= page.count("data:image") <= MOST_PICTURES + 10


def test_a_difference_is_that_of_the_figures_shown():
    row = ROWS["knee_max_deg"]
    assert row.difference(row.shown(58.6), row.shown(59.4)) == "0"


@pytest.mark.parametrize(
    "scenario",
    [
        {"backwards": True, "duration_s": 1.4},
        {"running": True},
        {"duration_s": 0.5, "start_phase": 0.55},
        {"duration_s": 0.4},
    ],
)
def test_pages_of_the_barest_walks(scenario, true_analysis, tmp_path):
    """A gap, no frame rate, no height, the recording gone, and as little as one contact."""
    analysis = true_analysis(simulate(**scenario))
    analysis.angles.loc[5:7, analysis.angles.filter(regex="_deg|_px").columns] = np.nan
    analysis.angles["time_s"] = analysis.events["time_s"] = np.nan
    analysis = replace(analysis, source=str(tmp_path / "gone.mp4")).corrected()
    page = report(analysis, tmp_path)
    assert "Cadence \N{EN DASH} not measured" in words(page)
    export.write_comparison(analysis, analysis, tmp_path / "change.html")
    for text in (page, (tmp_path / "change.html").read_text("utf-8"), analysis._repr_html_()):
        assert not re.search(r"\b(nan|NaN|None)\b", text)


def test_what_was_not_measured_is_not_called_normal(clip, true_analysis, tmp_path):
    analysis = true_analysis(clip)
    analysis.angles[analysis.angles.filter(regex="(hip|knee).*_deg|knee.*_px|left_ankle_deg").columns] = (
        np.nan
    )
    said = words(report(analysis, tmp_path)).split("not judged:")[1].split(".")[0]
    assert "crouch" in said and "on the left, foot drop" in said and "slow" not in said


def test_running_is_not_held_against_walking(true_analysis, tmp_path):
    page = report(true_analysis(simulate(running=True)), tmp_path)
    assert "Flight time" in page and "Nothing was judged" in page
    assert 'class="band"' not in page and "<th>Healthy" not in page


def test_plots_draw_the_measurements_on_the_given_axes(clip, true_analysis):
    analysis = true_analysis(clip, height_m=1.75)
    axes = Figure().subplots(3)
    assert display.plot_cycle(analysis, "knee", axes[0]) is axes[0]
    (left,) = (line for line in axes[0].lines if line.get_label() == "Left")
    assert max(left.get_ydata()) == pytest.approx(clip.angles["left_knee_deg"].max(), abs=0.5)
    labels = {text.get_text() for text in display.plot_footprints(analysis, ax=axes[1]).texts}
    assert labels == {f"{clip.stride_length_m / 2:.2f}"}
    with pytest.raises(InputError, match="hip, knee, ankle"):
        display.plot_angles(analysis, "elbow", axes[2])


def test_a_notebook_shows_walks_and_curves(clip, true_analysis):
    page = true_analysis(clip, clip, height_m=1.75)._repr_html_()
    assert "2 walks" in page
    assert page.count("<td>1.25</td>") == 2
    assert page.count("<svg") == 3


def test_compare_command_on_saved_results(clip, true_analysis, tmp_path):
    true_analysis(simulate(stiff_knee="left"), height_m=1.75).save(tmp_path / "before")
    true_analysis(clip, height_m=1.75).save(tmp_path / "after")

    def run(output, *names):
        arguments = ["compare", *(tmp_path / name for name in names), "-o", tmp_path / output, "-j", 1]
        return CliRunner().invoke(main, list(map(str, arguments))).exit_code

    three = ("before", "before", "after")
    assert (run("a.html", *three), run("a.csv", *three), run("a.pdf", *three), run("b.csv", "after")) == (
        0,
        0,
        2,
        2,
    )
    table = pd.read_csv(tmp_path / "a.csv", index_col="parameter")
    assert table.loc["left_knee_max_deg", "change"] > 20
    assert table.loc[["left_knee_max_deg", "right_knee_max_deg", "speed_m_s"], "changed"].tolist() == [
        True,
        False,
        False,
    ]
    assert table["visit_2"].equals(table["before"].rename("visit_2"))
    said = words((tmp_path / "a.html").read_text("utf-8"))
    assert "From visit 1 to visit 2 Nothing" in said
    assert "From visit 2 to visit 3 No longer stands out: stiff knee, left" in said


def test_a_difference_between_models_is_no_change(clip, true_analysis, tmp_path):
    visits = [replace(true_analysis(simulate(stiff_knee="left")), model="0.1.0"), true_analysis(clip)]
    assert export.compare(*visits)[["change", "changed"]].isna().all(axis=None)
    export.write_visits(visits, tmp_path / "change.html")
    page = (tmp_path / "change.html").read_text("utf-8")
    assert "different models" in page and 'class="notable"' not in page and " rose " not in page


def test_legs_that_may_be_exchanged_show_no_change(true_analysis):
    before, after = (true_analysis(simulate(stiff_knee=side)) for side in ("left", "right"))
    assert export.compare(before, after)["changed"].any()
    doubtful = replace(after, walks=[replace(after.walks[0], side_confidence=0.6)])
    assert not export.compare(before, doubtful)["changed"].any()


@pytest.mark.parametrize(("size", "pixel_aspect"), [((320, 180), 1), ((1280, 720), 1), ((320, 360), 2)])
def test_the_overlay_draws_each_leg_where_it_is(true_analysis, size, pixel_aspect):
    analysis = true_analysis(simulate(size=size, duration_s=0.3, start_phase=0))
    black = np.zeros(size[::-1], np.uint8)
    recording = Recording(lambda: (Frame(i, i / 30, black) for i in (0, 1, 4)), True, pixel_aspect)
    pictures = list(overlay_frames(analysis, recording))
    assert len(pictures) == len(analysis.angles)
    height, width = pictures[4].shape[:2]
    assert width / height == pytest.approx(16 / 9, rel=0.01)
    for side, colour in BGR.items():
        x, y = analysis.angles.loc[4, [f"{side}_ankle_x_px", f"{side}_ankle_y_px"]] * np.divide(
            (width, height), size
        )
        near = pictures[4][round(y) - 3 : round(y) + 4, round(x) - 3 : round(x) + 4].astype(int)
        assert ((near[..., 0] - near[..., 2]) * np.sign(colour[0] - colour[2])).max() > 80


def test_the_overlay_is_a_webm_of_the_same_length(true_analysis, tmp_path, capfd):
    clip = simulate(duration_s=0.5, fps=24)
    export.write_overlay(true_analysis(clip, fps=24), tmp_path / "övérlay.webm", clip.masks)
    assert b"V_VP8" in (tmp_path / "övérlay.webm").read_bytes()[:1000]
    times = [frame.time_s for frame in open_recording(tmp_path / "övérlay.webm").frames()]
    assert times == pytest.approx(clip.times, abs=0.002)
    assert capfd.readouterr().err == ""


def test_a_leg_whose_foot_was_lost_is_drawn_without_its_toe():
    picture = np.zeros((200, 100, 3), np.uint8)
    legs = np.full((2, 5, 2), np.nan)
    legs[0, :4] = [(50, 10), (50, 90), (50, 170), (40, 185)]
    draw_fit(picture, legs, np.full((2, 2), np.nan), "left")
    assert picture[50, 50].argmax() == picture[130, 50].argmax() == np.argmax(BGR["left"])
    assert not picture[:, 65:].any()
    assert not picture[:, :30].any()
