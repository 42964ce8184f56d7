"""No enrolled person is lost, and no removed one stays."""

import os
import stat
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

import kinegait
from kinegait import OutputError
from kinegait.cli import main
from kinegait.cli.enroll import enroll as command
from kinegait.recognition import Gallery


@pytest.fixture(scope="module")
def analysis(clip):
    return kinegait.extract(clip.masks, fps=clip.scenario.fps)


@pytest.fixture(autouse=True)
def gallery_of_ana(analysis, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    analysis.save("walk")
    enroll("walk", "--subject", "ana", "--features", "dynamic")


def enroll(*arguments, output="gallery", status=0):
    result = CliRunner().invoke(main, ["enroll", *arguments, "-o", output, "-j", "1"], catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


@pytest.mark.parametrize("inputs", [["typo.mp4"], ["walk", "typo.mp4"]])
def test_a_failed_replacement_removes_nobody(inputs, tmp_path):
    before = (tmp_path / "gallery").read_bytes()
    assert "Left as it was" in enroll("--remove", "ana", *inputs, "--subject", "ana", status=1).stderr
    assert (tmp_path / "gallery").read_bytes() == before


def test_enrolling_at_once_loses_nobody(monkeypatch):
    names, measure = ["ben", "cy", "di"], Gallery.enroll
    together = threading.Barrier(len(names), timeout=60)

    def in_step(*arguments, **options):
        measured = measure(*arguments, **options)
        together.wait()
        return measured

    def run(name):
        command.main(["walk", "--subject", name, "-o", "gallery", "-j", "1"], standalone_mode=False)

    monkeypatch.setattr(Gallery, "enroll", in_step)
    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(run, names))
    assert Gallery.load("gallery").people == ["ana", *names]


def test_saving_does_not_undo_anothers_change():
    mine = Gallery.load("gallery")
    mine.save("gallery")
    enroll("walk", "--subject", "ben")
    with pytest.raises(OutputError, match="has changed"):
        mine.save("gallery")
    assert Gallery.load("gallery").people == ["ana", "ben"]


@pytest.mark.skipif(os.name != "posix", reason="uses POSIX permissions and links")
def test_a_gallery_is_private_and_keeps_its_mode_and_place(tmp_path):
    real = tmp_path / "gallery"
    assert stat.S_IMODE(real.stat().st_mode) == 0o600
    real.chmod(0o640)
    (tmp_path / "link").symlink_to(real)
    enroll("--remove", "ana", output="link")
    assert (tmp_path / "link").is_symlink() and Gallery.load(real).people == []
    assert stat.S_IMODE(real.stat().st_mode) == 0o640
