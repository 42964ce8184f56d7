"""Video files, through OpenCV's FFmpeg."""

import io
import itertools
import math
import os
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from typing import IO, Any

import cv2

from kinegait.errors import InputError
from kinegait.sources import storage
from kinegait.sources.containers import Container, read_container
from kinegait.sources.limits import check_picture_size
from kinegait.sources.stream import Frame, Stream, quiet_opencv, warn_once
from kinegait.sources.timing import with_rising_times

BARE_SUFFIXES = {".264", ".265", ".h264", ".h265", ".hevc", ".mjpeg", ".mjpg"}
VIDEO_SUFFIXES = BARE_SUFFIXES | {
    *(".3gp", ".asf", ".avi", ".dv", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4"),
    *(".mpeg", ".mpg", ".mts", ".mxf", ".ogv", ".ts", ".vob", ".webm", ".wmv"),
}
# OpenCV reports a damaged frame as it does the end. So many in a row are the end.
MAX_DAMAGED_RUN = 60
CUT_SHORT = "The file is cut short: it is smaller than its header says. Copy it from the camera again."
DAMAGED = "The video is damaged in places: some frames cannot be decoded, and others may be smeared."
FLIPPED = (
    "The file is tagged as mirrored, and was read as players show it. If they show a mirror image "
    "(look at any writing), give --mirrored, or left and right are exchanged."
)

# What goes wrong is reported as an error or a warning of ours; FFmpeg would print it a line per frame.
os.environ.setdefault("OPENCV_FFMPEG_LOGLEVEL", "-8")


def open_video(path: Path) -> Stream:
    with storage.reading(path), storage.open_file(path) as file:
        container = read_container(file)
    warnings = [CUT_SHORT] * container.is_cut_short + [FLIPPED] * container.is_flipped
    # Opening costs as much as several frames, so the first reading takes over this decoder.
    unused = [_Decoder(path, container)]

    def read(step: int) -> Iterator[Frame]:
        decoder = unused.pop() if unused else _Decoder(path, container)
        frames = decoder.frames(step, warnings)
        if container.has_clock:
            return with_rising_times(frames, step * decoder.interval_s)
        return (replace(frame, time_s=math.nan) for frame in frames)

    return Stream(read, unused[0].pixel_aspect, warnings, is_video=True)


class _Decoder:
    """One reading of a video, upright as players show it."""

    def __init__(self, path: Path, container: Container) -> None:
        # FFmpeg would take the start of walk10:30.mp4 for a protocol, but not that of an absolute path.
        self.source: Any = str(path.absolute())
        if container.without_hlg or not (path.is_file() and self.source.isprintable()):
            self.source = _FileForOpenCV(storage.open_file(path), container.without_hlg)
        options = [cv2.CAP_PROP_N_THREADS, cv2.getNumThreads()]
        with quiet_opencv():
            self.capture = self._call(cv2.VideoCapture, self.source, cv2.CAP_FFMPEG, options)
        if not self.capture.isOpened():
            raise InputError(
                f"{path} cannot be read as a video: it is empty, damaged, cut short or of another kind. "
                "Check that it plays, or copy it from the camera again."
            )
        get = self.capture.get
        check_picture_size(int(get(cv2.CAP_PROP_FRAME_WIDTH)), int(get(cv2.CAP_PROP_FRAME_HEIGHT)))
        self.capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        self.on_its_side = get(cv2.CAP_PROP_ORIENTATION_META) % 180 == 90
        self.is_flipped = container.is_flipped
        across, down = get(cv2.CAP_PROP_SAR_NUM), get(cv2.CAP_PROP_SAR_DEN)
        aspect = across / down if across > 0 and down > 0 else 1.0
        self.pixel_aspect = 1 / aspect if self.on_its_side else aspect
        self.interval_s = 1 / rate if (rate := get(cv2.CAP_PROP_FPS)) > 0 else math.nan

    def frames(self, step: int, warnings: list[str]) -> Iterator[Frame]:
        """With their timestamps as they are stored."""
        for number in itertools.count():
            failures = next((run for run in range(MAX_DAMAGED_RUN) if self._call(self.capture.grab)), None)
            if failures is None:
                return
            if failures and CUT_SHORT not in warnings:
                warn_once(warnings, DAMAGED)
            if number % step == 0 and (image := self.capture.retrieve()[1]) is not None:
                if self.is_flipped:
                    # OpenCV's turn puts the stored rows where they belong, which leaves their order.
                    image = cv2.flip(image, int(self.on_its_side))
                yield Frame(number, self.capture.get(cv2.CAP_PROP_POS_MSEC) / 1000, image)

    def _call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        if isinstance(self.source, str):
            return function(*arguments)
        # Ctrl-C is raised in the main thread alone. Raised in a read for OpenCV, it would be a crash.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(function, *arguments).result()


class _FileForOpenCV(io.BufferedIOBase):
    """A file that reads with some bytes replaced. It never raises: that would crash OpenCV."""

    def __init__(self, file: IO[bytes], replacements: dict[bytes, bytes]) -> None:
        self.file, self.replacements = file, replacements
        # What is to be replaced may lie across either end of a read.
        self.margin = max(map(len, replacements), default=0)

    def read(self, size: Any = 0) -> bytes:
        try:
            start = self.file.tell()
            before = start - self.file.seek(max(start - self.margin, 0))
            data = self.file.read(before + size + self.margin)
            for old, new in self.replacements.items():
                data = data.replace(old, new)
            data = data[before : before + size]
            self.file.seek(start + len(data))
        except (OSError, OverflowError, ValueError):
            return b""
        return data

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        try:
            return self.file.seek(offset, whence)
        except (OSError, OverflowError, ValueError):  # a damaged file's offsets
            return -1

    def close(self) -> None:
        self.file.close()
