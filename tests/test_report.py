import base64
import re
from dataclasses import replace

import cv2
import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

from kinegait import InputError, display, export
from kinegait.cli import main
from kinegait.export.drawing import BGR, draw_legs
from kinegait.export.overlay import overlay_frames
from kinegait.simulate import simulate
from kinegait.sources import Frame, Recording, open_recording


def report(analysis, folder, **options):
    export.write_report(analysis, folder / "report.html", **options)
    return (folder / "report.html").read_text(encoding="utf-8")


def standing_out(page):
    return re.findall("<li>(.*?)</li>", page.split("What stands out")[1].split("<h2>")[0])


def test_a_report_is_self_contained_and_keeps_names_as_text(clip, clip_video, true_analysis, tmp_path):
    analysis = replace(true_analysis(clip, height_m=1.75), source=str(clip_video))
    analysis.walks[0].warnings.append("<b>dim</b> light")
    page = report(analysis, tmp_path, name="<script>Zoë & $x$")
    assert "&lt;script&gt;Zoë &amp; $x$" in page
    assert "&lt;b&gt;dim" in page
    assert "<script" not in page
    assert str(clip_video.parent) not in page
    assert set(re.findall('(?:src|href)="(.{5})', page)) == {"data:"}
    assert "not a diagnosis" in page
    assert "<b>1.25</b><small>m/s" in page
    assert standing_out(page) == []
    pictures = [base64.b64decode(text) for text in re.findall('image/jpeg;base64,(.*?)"', page)]
    assert len(pictures) == 8
    assert (
        cv2.imdecode(np.frombuffer(pictures[0], np.uint8), 0)[:150].std() > 20
    )  # the trunk, above the lines


@pytest.mark.parametrize(
    ("gait", "finding"),
    [
        ({"stiff_knee": "left"}, r"Peak knee flexion differs: left 3\d°, right 6\d°"),
        ({"limp": "right"}, "Hip range"),
    ],
)
def test_odd_gait_stands_out(true_analysis, tmp_path, gait, finding):
    assert re.search(finding, " ".join(standing_out(report(true_analysis(simulate(**gait)), tmp_path))))


def test_a_crouch_on_both_sides_stands_out(clip, true_analysis, tmp_path):
    analysis = true_analysis(clip)
    analysis.angles[["left_knee_deg", "right_knee_deg"]] += 20
    said = " ".join(standing_out(report(analysis, tmp_path)))
    assert re.search(r"Minimum knee flexion is unusual: left 2\d°, right 2\d° \(healthy mean 0°\)", said)


def test_a_report_of_the_barest_walk(true_analysis, tmp_path):
    """Backwards, three strikes, a gap, no frame rate, no height, and the recording gone."""
    analysis = true_analysis(simulate(backwards=True, start_phase=0.6, duration_s=1.4))
    analysis.angles.loc[20:22, analysis.angles.filter(regex="_deg|_px").columns] = np.nan
    analysis.angles["time_s"] = analysis.events["time_s"] = np.nan
    text = re.sub('"data:.*?"', "", report(replace(analysis, source=str(tmp_path / "gone.mp4")), tmp_path))
    assert "backwards" in text
    assert "<small>Cadence</small><b>\N{EN DASH}</b>" in text
    assert not re.search(r"\b(nan|None)\b", text)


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
    assert "image/svg+xml" in page


def test_compare_command_on_saved_results(clip, true_analysis, tmp_path):
    true_analysis(simulate(stiff_knee="left"), height_m=1.75).save(tmp_path / "before")
    true_analysis(clip, height_m=1.75).save(tmp_path / "after")

    def run(output):
        arguments = ["compare", tmp_path / "before", tmp_path / "after", "-o", tmp_path / output, "-j", 1]
        return CliRunner().invoke(main, list(map(str, arguments))).exit_code

    assert (run("a.html"), run("a.csv"), run("a.pdf")) == (0, 0, 2)
    change = pd.read_csv(tmp_path / "a.csv", index_col="parameter")["change"]
    assert change["left_knee_max_deg"] > 20
    assert f'class="notable">+{change["left_knee_max_deg"]:.0f}<' in (tmp_path / "a.html").read_text("utf-8")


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
        assert tuple(pictures[4][round(y), round(x)]) == colour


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
    draw_legs(picture, legs, "left")
    assert tuple(picture[50, 50]) == tuple(picture[130, 50]) == BGR["left"]
    assert not picture[:, 65:].any()
    assert not picture[:, :30].any()
