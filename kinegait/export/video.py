"""Writing video."""

import io
import itertools
import os
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import PIL.Image

from kinegait.conventions import Image
from kinegait.errors import InputError, OutputError
from kinegait.files import atomic_path

# Of what OpenCV can write, browsers play only WebM. MPEG-4 is faster and smaller, for other players.
CODECS = {".webm": "VP80", ".mp4": "mp4v"}
STDERR = 2
WEBM_QUALITY = 70
# Frames that are encoded at once.
BATCH = 8


def write_video(path: str | Path, frames: Iterable[Image], fps: float) -> None:
    """Write a video, holding only a few frames at a time.

    Parameters
    ----------
    path : path
        A .webm file, which browsers play, or an .mp4.
    frames : iterable of arrays
        BGR pictures of one size.
    fps : float

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> write_video("walk.mp4", simulate(duration_s=0.5).frames(), fps=30)
    """
    suffix = Path(path).suffix.lower()
    if suffix not in CODECS:
        raise InputError(f"Cannot write {path}: a video's name must end in {' or '.join(CODECS)}.")
    frames = iter(frames)
    first = next(frames)
    packets: Iterator[Image] = itertools.chain([first], frames)
    options = []
    if suffix == ".webm":
        packets = _key_frames(packets)
        options = [cv2.VIDEOWRITER_PROP_RAW_VIDEO, 1, cv2.VIDEOWRITER_PROP_KEY_INTERVAL, 1]
    with atomic_path(path) as draft:
        with _quiet():
            codec = cv2.VideoWriter.fourcc(*CODECS[suffix])
            writer = cv2.VideoWriter(_name(draft), cv2.CAP_FFMPEG, codec, fps, first.shape[1::-1], options)
        if not writer.isOpened():
            raise OutputError(f"OpenCV cannot write {path}. Choose a place that you may write to.")
        try:
            written = 0
            for packet in packets:
                writer.write(packet)
                written += 1
        finally:
            writer.release()
        if _count_frames(draft) < written:  # OpenCV says nothing when the disk is full
            raise OutputError(f"Cannot write {path}: it was cut short. Choose a place that has room.")


def _key_frames(frames: Iterator[Image]) -> Iterator[Image]:
    """As VP8 packets. OpenCV's own encoder cannot be told to hurry, but a lossy WebP is a VP8 key frame."""
    with ThreadPoolExecutor(max(cv2.getNumThreads(), 1)) as pool:
        encoding: Iterator[Image] = iter(())
        while batch := list(itertools.islice(frames, BATCH)):
            encoded, encoding = encoding, pool.map(_key_frame, batch)
            yield from encoded
        yield from encoding


def _key_frame(frame: Image) -> Image:
    file = io.BytesIO()
    # Pillow takes four bytes to a pixel as they are, and would copy three.
    padded = cv2.cvtColor(frame, cv2.COLOR_BGR2RGBA)
    picture = PIL.Image.frombuffer("RGBX", frame.shape[1::-1], padded, "raw", "RGBX", 0, 1)
    picture.save(file, "webp", method=0, quality=WEBM_QUALITY)
    _, _, chunk = file.getvalue().partition(b"WEBPVP8 ")
    return np.frombuffer(chunk, np.uint8, int.from_bytes(chunk[:4], "little"), 4)[None]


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
