"""Fixtures that several test files share."""

from pathlib import Path

import cv2
import pandas as pd
import pytest

from kinegait import Analysis, Settings, Walk
from kinegait.conventions import JOINTS, SIDES
from kinegait.kinematics.walks import summarised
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
            scenario, heel = clip.scenario, anatomy.HEEL_BEHIND_ANKLE
            gait = "running" if scenario.running else "walking"
            sure = {f"{side}_{joint}_sd_deg": 1.0 for side in SIDES for joint in JOINTS}
            for tables, table in (
                (angles, clip.angles.assign(**sure)),
                (events, clip.events.assign(gait=gait)),
            ):
                later = {"frame": 300 * i, "time_s": 300 * i / scenario.fps, "walk": i}
                tables.append(table.assign(**{name: table[name] + by for name, by in later.items()}))
            body = {
                "thigh": clip.build.thigh,
                "shank": clip.build.shank,
                "ankle_height": anatomy.ANKLE_HEIGHT,
            }
            body |= {"heel": heel, "toe": clip.build.sole - heel}
            walks.append(Walk(i + 1, 0, 0, scenario.facing, 1.0, [], {}, body, gait, scenario.backwards))
        angles, events = (pd.concat(tables, ignore_index=True) for tables in (angles, events))
        return Analysis(angles, events, summarised(walks, angles, events, settings.height_m), settings)

    return build
