"""Fixtures that several test files share."""

from pathlib import Path

import cv2
import pytest

from kinegait.simulate import simulate


@pytest.fixture(scope="session")
def shared_data():
    """The folder of real test data beside the repository; skips the test where there is none."""
    folder = Path(__file__).resolve().parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("needs ../shared/data")
    return folder


@pytest.fixture(scope="session")
def clip():
    """An ordinary walk from left to right: three strides, 30 frames/s, 640 x 360. Leave it unchanged."""
    return simulate()


@pytest.fixture(scope="session")
def write_video():
    """write_video(path, frames, fps=30) saves BGR frames or masks as .mp4 or, with less loss, .avi."""

    def write(path, frames, fps=30):
        frames = list(frames)
        codec = cv2.VideoWriter.fourcc(*{".mp4": "mp4v", ".avi": "MJPG"}[path.suffix])
        writer = cv2.VideoWriter(str(path), codec, fps, frames[0].shape[1::-1], frames[0].ndim == 3)
        for frame in frames:
            writer.write(frame)
        writer.release()
        return path

    return write


@pytest.fixture(scope="session")
def clip_video(clip, write_video, tmp_path_factory):
    """`clip` as a video file named walk.mp4."""
    return write_video(tmp_path_factory.mktemp("clip") / "walk.mp4", clip.frames())
