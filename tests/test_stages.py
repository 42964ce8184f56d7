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
    assert sorted(path.name for path in tmp_path.iterdir()) == ["overview.png", "pass1.png"]


def test_the_votes_of_rival_readings_are_drawn(clip):
    (figure,) = stage_figures(clip.masks)
    cycles = [float(axes.get_title().split(", ")[1].split()[0]) for axes in figure.subfigs[1].axes]
    assert len(cycles) > 1
    assert abs(cycles[0] - clip.times[-1] / clip.stride_time_s) < 0.15


def test_a_refused_pass_shows_its_silhouettes_and_the_reason():
    (figure,) = stage_figures(simulate(duration_s=0.6, start_phase=0.15).masks)
    assert "Refused" in figure.get_suptitle()
    assert figure.axes[0].images[0].get_array().max() > 0


def test_inspect_draws_what_it_saw_when_there_is_no_pass(clip, tmp_path):
    np.save(tmp_path / "empty.npy", [clip.background] * 12)
    result = CliRunner().invoke(main, ["inspect", str(tmp_path / "empty.npy"), "-o", str(tmp_path / "out")])
    assert result.exit_code == 1 and "empty room" in result.output
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["overview.png"]
