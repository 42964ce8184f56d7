"""Folders of numbered pictures, and multi-page TIFF."""

import io
import itertools
import math
import re
import struct
import warnings as python_warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import cv2
import numpy as np
import PIL.Image

from kinegait.conventions import Image
from kinegait.errors import InputError
from kinegait.sources import storage
from kinegait.sources.limits import (
    MAX_HELD_BYTES,
    MAX_PIXELS,
    check_bytes,
    check_frame_count,
    check_picture_size,
)
from kinegait.sources.stream import Frame, Stream, quiet_opencv, warn_once

IMAGE_SUFFIXES = {".bmp", ".jpeg", ".jpg", ".pbm", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp"}
PAGED_SUFFIXES = {".tif", ".tiff"}
JPEG_START, PNG_START = b"\xff\xd8", b"\x89PNG\r\n\x1a\n"
DIGITS = re.compile(r"\d+")


def is_image(name: str) -> bool:
    return name[name.rfind(".") :].lower() in IMAGE_SUFFIXES


def has_pages(path: Path) -> bool:
    """Whether an image file is a whole recording rather than one frame."""
    if path.suffix.lower() in PAGED_SUFFIXES:
        with suppress(InputError), _unless_damaged(), storage.open_file(path) as file:
            return bool(getattr(PIL.Image.open(file), "is_animated", False))
    return False


def open_folder(folder: Path) -> Stream:
    names = [name for name in storage.list_folder(folder) if is_image(name)]
    numbered = _number_frames(folder, names)
    wanted = set(numbered.values())
    load = _loader(folder, [name for name in names if name in wanted])
    warnings: list[str] = []
    if left_out := [name for name in names if name not in wanted]:
        warnings.append(f"Pictures not named like the frames were left out: {_some(left_out)}.")

    def read(step: int) -> Iterator[Frame]:
        damaged = []
        for number, name in itertools.islice(numbered.items(), 0, None, step):
            if (image := decode(load(name))) is None:
                damaged.append(name)
            else:
                yield Frame(number, math.nan, image)
        if damaged and step == 1:
            warn_once(warnings, f"Damaged pictures were left out: {_some(damaged)}.")

    return Stream(read, warnings=warnings)


def open_picture(path: Path) -> Stream:
    """The pages of a TIFF, or the one picture of any other image file."""
    if has_pages(path):
        warnings: list[str] = []
        return Stream(lambda step: _read_pages(path, step, warnings), warnings=warnings)
    if (image := decode(storage.read_file(path))) is None:
        raise InputError(f"{path} cannot be read as a picture: it is empty, damaged or of another kind.")
    return Stream(lambda step: iter([Frame(0, math.nan, image)]))


def decode(data: bytes) -> Image | None:
    """A picture with its own depth and alpha, or None if it is damaged."""
    if (size := _size(data)) is None:
        return None
    check_picture_size(*size)
    # Only without IMREAD_UNCHANGED does OpenCV turn a photograph upright.
    flags = cv2.IMREAD_ANYCOLOR if data.startswith(JPEG_START) else cv2.IMREAD_UNCHANGED
    with quiet_opencv(), suppress(cv2.error):
        return cv2.imdecode(np.frombuffer(data, np.uint8), flags)
    return None


def _size(data: bytes) -> tuple[int, int] | None:
    """From the header, which OpenCV cannot read without decoding the rest."""
    if data.startswith(PNG_START) and len(data) > 24:
        return struct.unpack(">II", data[16:24])  # Pillow would add a third to a silhouette's time
    with _unless_damaged():
        return PIL.Image.open(io.BytesIO(data)).size
    return None


def _read_pages(path: Path, step: int, warnings: list[str]) -> Iterator[Frame]:
    with storage.open_file(path) as file:
        with _unless_damaged():
            pages = PIL.Image.open(file)
        for number in itertools.count(0, step):
            image = None
            with _unless_damaged():
                try:
                    pages.seek(number)
                except EOFError:
                    return
                check_picture_size(*pages.size)
                is_grey = pages.mode != "P" and len(pages.getbands()) == 1
                image = np.array(pages) if is_grey else np.array(pages.convert("RGBA"))[..., [2, 1, 0, 3]]
            if image is None:
                warn_once(warnings, "The TIFF is cut short or damaged: its last pages cannot be read.")
                return
            yield Frame(number, math.nan, image)


@contextmanager
def _unless_damaged() -> Iterator[None]:
    """Leave the block if Pillow stumbles, which it does with errors of all kinds."""
    try:
        with python_warnings.catch_warnings(action="ignore"):
            yield
    except PIL.Image.DecompressionBombError:
        raise InputError(f"A picture is over the limit of {MAX_PIXELS:,} pixels. Scale it down.") from None
    except (OSError, LookupError, SyntaxError, TypeError, ValueError):
        pass


def _number_frames(folder: Path, names: list[str]) -> dict[int, str]:
    """The frames by rising number. They share a pattern of name, in which one number changes."""
    series: dict[str, list[str]] = {}
    for name in names:
        series.setdefault(DIGITS.sub("#", name.rpartition(".")[0].lower()), []).append(name)
    ranked = sorted((group for pattern, group in series.items() if "#" in pattern), key=len, reverse=True)
    if not ranked:
        raise InputError(f"{folder} holds no numbered pictures. Name the frames like 001.png, 002.png.")
    frames = ranked[0]
    rivals = [group for group in ranked[1:] if 2 * len(group) > len(frames)]
    fields = zip(*([int(digits) for digits in DIGITS.findall(name)] for name in frames), strict=True)
    counters = [field for field in fields if len(set(field)) == len(frames)]
    if rivals or not counters:
        examples = [frames[0], rivals[0][0] if rivals else frames[-1]]
        raise InputError(
            f"{folder} holds more than one series of pictures ({_some(examples)}). "
            "Give each walk a folder of its own, with one number per frame."
        )
    # Beside a time stamp, the frame number is the one that counts in the smallest steps.
    numbers = min(counters, key=lambda field: max(field) - min(field))
    check_frame_count(max(numbers) - min(numbers))
    return dict(sorted(zip(numbers, frames, strict=True)))


def _loader(folder: Path, names: list[str]) -> Callable[[str], bytes]:
    if folder.is_dir():
        return lambda name: storage.read_file(folder / name)
    # An archive is quick to read only in its own order, so a walk's files are fetched in one go.
    held, size = {}, 0
    for name in names:
        held[name] = storage.read_file(folder / name)
        size += len(held[name])
        check_bytes(str(folder), size, MAX_HELD_BYTES)
    return held.__getitem__


def _some(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
