"""Fixtures that several test files share."""

from pathlib import Path

import cv2
import pandas as pd
import pytest

from kinegait import Analysis, Settings, Walk
from kinegait.kinematics import gait_parameters
from kinegait.simulate import anatomy, simulate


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


@pytest.fixture(scope="session")
def true_analysis():
    """true_analysis(*clips, **settings): a faultless `Analysis`, with each clip as a walk 300 frames on."""

    def build(*clips, **settings):
        settings = Settings(**settings)
        angles, events, walks = [], [], []
        for i, clip in enumerate(clips):
            for tables, table in ((angles, clip.angles), (events, clip.events)):
                later = {"frame": 300 * i, "time_s": 300 * i / clip.scenario.fps, "walk": i}
                tables.append(table.assign(**{name: table[name] + by for name, by in later.items()}))
            first, last = angles[-1]["frame"].iloc[[0, -1]]
            parameters = gait_parameters(angles[-1], events[-1], settings.height_m)
            heel = anatomy.HEEL_BEHIND_ANKLE
            body = {
                "thigh": clip.build.thigh,
                "shank": clip.build.shank,
                "ankle_height": anatomy.ANKLE_HEIGHT,
            }
            body |= {"heel": heel, "toe": clip.build.sole - heel}
            walks.append(
                Walk(
                    i + 1,
                    first,
                    last,
                    clip.scenario.facing,
                    1.0,
                    [],
                    parameters,
                    body,
                    backwards=clip.scenario.backwards,
                )
            )
        return Analysis(
            pd.concat(angles, ignore_index=True), pd.concat(events, ignore_index=True), walks, settings
        )

    return build
