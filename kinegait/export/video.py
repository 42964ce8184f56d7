"""Writing video."""

import itertools
import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2

from kinegait.conventions import Image
from kinegait.errors import InputError, OutputError
from kinegait.files import atomic_path

# Of what OpenCV can write, browsers play only WebM. MPEG-4 is twenty times faster, for other players.
CODECS = {".webm": "VP80", ".mp4": "mp4v"}
STDERR = 2


def write_video(path: str | Path, frames: Iterable[Image], fps: float) -> None:
    """Write BGR frames of one size as .webm or .mp4, one at a time."""
    suffix = Path(path).suffix.lower()
    if suffix not in CODECS:
        raise InputError(f"Cannot write {path}: a video's name must end in {' or '.join(CODECS)}.")
    frames = iter(frames)
    first = next(frames)
    with atomic_path(path) as draft:
        with _quiet():
            codec = cv2.VideoWriter.fourcc(*CODECS[suffix])
            writer = cv2.VideoWriter(_name(draft), cv2.CAP_FFMPEG, codec, fps, first.shape[1::-1])
        if not writer.isOpened():
            raise OutputError(f"OpenCV cannot write {path}. Choose a place that you may write to.")
        try:
            written = 0
            for frame in itertools.chain([first], frames):
                writer.write(frame)
                written += 1
        finally:
            writer.release()
        if _count_frames(draft) < written:  # OpenCV says nothing when the disk is full
            raise OutputError(f"Cannot write {path}: it was cut short. Choose a place that has room.")


def _name(path: Path) -> Any:
    """As bytes, because OpenCV cannot take a name that the locale could not decode."""
    return os.fsencode(path.absolute())


def _count_frames(path: Path) -> int:
    with _quiet():
        packets = cv2.VideoCapture(_name(path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_FORMAT, -1])
        try:
            return sum(1 for _ in iter(packets.grab, False))
        finally:
            packets.release()


@contextmanager
def _quiet() -> Iterator[None]:
    """OpenCV prints that WebM's codec is "not supported", at any log level, and then writes it well."""
    kept = os.dup(STDERR)
    try:
        with Path(os.devnull).open("wb") as nowhere:
            os.dup2(nowhere.fileno(), STDERR)
        yield
    finally:
        os.dup2(kept, STDERR)
        os.close(kept)
