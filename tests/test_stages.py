import numpy as np
from click.testing import CliRunner

from kinegait.cli import main
from kinegait.export import stage_figures
from kinegait.simulate import simulate


def test_inspect_draws_each_pass(clip_video, tmp_path):
    result = CliRunner().invoke(
        main, ["inspect", str(clip_video), "-o", str(tmp_path)], catch_exceptions=False
    )
    assert result.exit_code == 0
    assert [path.name for path in tmp_path.iterdir()] == ["pass1.png"]


def test_the_marked_heels_are_a_step_apart(clip):
    (figure,) = stage_figures(clip.masks)
    (heels,) = figure.subfigs[1].axes[0].collections
    steps = np.diff([line[0, 0] for line in heels.get_segments()])
    assert abs(np.median(steps) * 1.75 - clip.stride_length_m / 2) < 0.05


def test_a_refused_pass_shows_its_silhouettes_and_the_reason():
    (figure,) = stage_figures(simulate(duration_s=0.8, start_phase=0.15).masks)
    assert "Refused" in figure.get_suptitle()
    assert figure.axes[0].images[0].get_array().max() > 0
