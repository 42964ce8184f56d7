"""From a path or an array to a Recording."""

import itertools
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike

from kinegait.conventions import Image
from kinegait.errors import InputError
from kinegait.sources import storage
from kinegait.sources.arrays import ARRAY_SUFFIXES, open_array, open_array_file
from kinegait.sources.images import is_image, open_folder, open_picture
from kinegait.sources.levels import Levels, judge_levels, scene_levels
from kinegait.sources.limits import check_frame_count
from kinegait.sources.recording import Frame, Recording
from kinegait.sources.repeats import without_repeats
from kinegait.sources.stream import Stream
from kinegait.sources.video import open_video

Source = str | os.PathLike[str] | ArrayLike

# Frames from one sample to the next: few enough that no walk fits in between.
SAMPLE_STEP = 12
BACKGROUND_SAMPLES = 9


def open_recording(source: Source, fps: float | None = None) -> Recording:
    """Open a video, a folder or archive of pictures, an array file or an array.

    `fps` gives the frames their times, in place of any that they have.
    """
    stream = _open_stream(source)
    levels = judge_levels(frame.image for frame in stream.read(SAMPLE_STEP))
    repeats: dict[int, float] = {}
    return Recording(
        frames=lambda: without_repeats(_frames(stream, levels, fps), repeats),
        shows_masks=levels.shows_masks,
        pixel_aspect=stream.pixel_aspect,
        warnings=stream.warnings,
        repeats=repeats,
    )


def lacks_times(path: Path) -> bool:
    """Whether it is of a kind that stores no frame rate."""
    return storage.is_folder(path) or is_image(path.name) or path.suffix.lower() in ARRAY_SUFFIXES


def read_background(source: Source) -> Image:
    """The empty scene in BGR, from a picture or as the median of a clip's first seconds."""
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.shape[2:] in ((3,), (4,))):
        source = source[None]
    frames = itertools.islice(_open_stream(source).read(SAMPLE_STEP), BACKGROUND_SAMPLES)
    images = [frame.image for frame in frames]
    if len({image.shape for image in images}) != 1:
        raise InputError("The background must be a readable picture, or a clip with frames of one size.")
    levels = scene_levels(float(np.nanmax(images)))
    return np.median([levels.apply(image) for image in images], axis=0).astype(np.uint8)


def _open_stream(source: Source) -> Stream:
    if not isinstance(source, str | os.PathLike):
        return open_array(source)
    path = Path(source).expanduser()
    if storage.is_folder(path):
        names = storage.list_folder(path)
        # Zipping a folder wraps it in another, and OpenGait gives each file a folder.
        return _open_stream(path / names[0]) if len(names) == 1 else open_folder(path)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return open_array_file(path)
    return open_picture(path) if is_image(path.name) else open_video(path)


def _frames(stream: Stream, levels: Levels, fps: float | None) -> Iterator[Frame]:
    size = None
    for count, frame in enumerate(stream.read(1), 1):
        check_frame_count(count)
        height, width = frame.image.shape[:2]
        size = size or (width, height)
        if size != (width, height):
            raise InputError(
                f"Frame {frame.number} is {width} x {height} pixels, but those before it are "
                f"{size[0]} x {size[1]}. Give whole frames of one size."
            )
        yield Frame(frame.number, frame.number / fps if fps else frame.time_s, levels.apply(frame.image))
    if size is None:
        raise InputError("Not one frame can be read: the input is empty or damaged. Copy it again.")
