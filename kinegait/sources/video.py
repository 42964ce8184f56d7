"""Video files, through OpenCV's FFmpeg."""

import io
import itertools
import math
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2

from kinegait.errors import InputError
from kinegait.sources import storage
from kinegait.sources.interlace import deinterlaced
from kinegait.sources.limits import check_picture_size
from kinegait.sources.recording import Frame
from kinegait.sources.stream import Stream, quiet_opencv, warn_once

VIDEO_SUFFIXES = {
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
}
# Headers overstate the length a little as a matter of course, as when the sound runs on.
SLACK_S = 0.2

# What goes wrong is reported as an error or a warning of ours; FFmpeg would print it a line per frame.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def open_video(path: Path) -> Stream:
    warnings: list[str] = []
    with _capture(path) as capture:
        across, down = capture.get(cv2.CAP_PROP_SAR_NUM), capture.get(cv2.CAP_PROP_SAR_DEN)
        aspect = across / down if across > 0 and down > 0 else 1.0
        on_its_side = capture.get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
    return Stream(
        lambda step: deinterlaced(_read(path, step, warnings)),
        1 / aspect if on_its_side else aspect,
        warnings,
    )


class _InMemory(io.BytesIO):
    """For OpenCV, which crashes if a seek raises, as one to a damaged file's offsets would."""

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return super().seek(offset, whence)
        except (OverflowError, ValueError):
            return -1


@contextmanager
def _capture(path: Path) -> Iterator[cv2.VideoCapture]:
    source: Any
    if path.is_file() and str(path).isprintable():
        storage.open_file(path).close()  # OpenCV would not say why it cannot
        source = str(path.absolute())  # FFmpeg takes the start of walk10:30.mp4 for a protocol
    else:
        source = _InMemory(storage.read_file(path))
    with quiet_opencv():
        capture = cv2.VideoCapture(source, cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, cv2.getNumThreads()])
    try:
        if not capture.isOpened():
            raise InputError(
                f"{path} cannot be read as a video: it is empty, damaged, cut short or of another kind. "
                "Check that it plays, or copy it from the camera again."
            )
        width, height = capture.get(cv2.CAP_PROP_FRAME_WIDTH), capture.get(cv2.CAP_PROP_FRAME_HEIGHT)
        check_picture_size(int(width), int(height))
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        yield capture
    finally:
        capture.release()


def _read(path: Path, step: int, warnings: list[str]) -> Iterator[Frame]:
    with _capture(path) as capture:
        rate = capture.get(cv2.CAP_PROP_FPS)
        interval_s = 1 / rate if rate > 0 else math.nan
        time_s, start_s = -interval_s, None
        for number in itertools.count():
            if not capture.grab():
                break
            stamp_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
            start_s = stamp_s if start_s is None else start_s
            # Some containers leave their last frames without a stamp.
            time_s = time_s + interval_s if stamp_s - start_s <= time_s else stamp_s - start_s
            if number % step == 0:
                decoded, image = capture.retrieve()
                if decoded:
                    yield Frame(number, time_s, image)
        promised = capture.get(cv2.CAP_PROP_FRAME_COUNT)
        if 0 < number < promised and time_s + SLACK_S < (promised - 1) * interval_s:
            warn_once(
                warnings,
                f"The video ends after {number} of the {promised:.0f} frames in its header. "
                "Unless it was trimmed, the file is cut short or damaged.",
            )
