"""From a path or an array to a Recording."""

import os
from collections.abc import Iterator
from itertools import chain, islice
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import ArrayLike

from kinegait.conventions import Image
from kinegait.errors import InputError, KinegaitError
from kinegait.sources import storage
from kinegait.sources.arrays import ARRAY_SUFFIXES, open_array, open_array_file
from kinegait.sources.images import IMAGE_SUFFIXES, has_pages, is_image, open_folder, open_picture
from kinegait.sources.inputs import find_inputs
from kinegait.sources.interlace import deinterlaced
from kinegait.sources.levels import Levels, judge_levels, scene_levels
from kinegait.sources.limits import check_frame_count
from kinegait.sources.manifests import MANIFEST_SUFFIXES
from kinegait.sources.recording import Recording
from kinegait.sources.repeats import without_repeats
from kinegait.sources.stream import Frame, Stream
from kinegait.sources.video import BARE_SUFFIXES, open_video

Source = str | os.PathLike[str] | ArrayLike

# Frames from one sample to the next: few enough that no walk fits in between.
SAMPLE_STEP = 12
BACKGROUND_SAMPLES = 9
USE_EXTRACT_MANY = "Give one of its recordings, or measure them all with kinegait.extract_many."


def open_recording(
    source: Source,
    fps: float | None = None,
    *,
    shows_masks: bool | None = None,
    interlaced: bool | None = None,
    keep_repeats: bool = False,
) -> Recording:
    """Open one recording, to read its frames upright and in 8 bits: the first stage of `extract`.

    Parameters
    ----------
    source : path or array
        A video, a folder or archive of pictures, an array file, or frames x height x width (x RGB).
    fps : float, optional
        Gives the frames their times, in place of any that they have.
    shows_masks : bool, optional
        Whether the pictures are masks or a scene. By default that is told from what they show.
    interlaced : bool, optional
        Whether odd and even rows were filmed at different times. By default a video is watched for combing.
    keep_repeats : bool
        Take a frame that looks like the one before for a new picture, rather than leave it out.

    Returns
    -------
    Recording
        Its ``frames()`` decodes one frame at a time, so a recording may be longer than memory.

    Raises
    ------
    InputError
        If it cannot be read, or is a data set of many recordings.

    Examples
    --------
    >>> from kinegait.simulate import simulate
    >>> recording = open_recording(simulate(size=(160, 90), duration_s=1).masks, fps=25)
    >>> recording.shows_masks
    True
    >>> frame = list(recording.frames())[10]
    >>> frame.number, frame.time_s, frame.image.shape
    (10, 0.4, (90, 160))
    """
    stream = _open_stream(source)
    # The first frame of a scene nearly always settles the levels, and then nothing is decoded twice.
    begun = stream.read(1)
    first = list(islice(begun, 1))
    unread = [chain(first, begun)]

    def samples() -> Iterator[Frame]:
        yield from first
        yield from islice(stream.read(SAMPLE_STEP), 1, None)

    def frames() -> Iterator[Frame]:
        read = _frames(unread.pop() if unread else stream.read(1), levels, fps)
        if interlaced or (interlaced is None and stream.is_video):
            read = deinterlaced(read, from_the_start=bool(interlaced))
        return read if keep_repeats else without_repeats(read, repeats)

    levels = judge_levels((frame.image for frame in samples()), shows_masks)
    repeats: dict[int, float] = {}
    return Recording(frames, levels.shows_masks, stream.pixel_aspect, stream.warnings, repeats)


def lacks_times(path: Path) -> bool:
    """Whether it is of a kind that stores no frame rate."""
    timeless = ARRAY_SUFFIXES | BARE_SUFFIXES | IMAGE_SUFFIXES
    return storage.is_folder(path) or path.suffix.lower() in timeless


def read_background(source: Source) -> Image:
    """The empty scene in BGR, from a picture or as the median of a clip's first seconds.

    Parameters
    ----------
    source : path or array
        One picture, or anything that `open_recording` takes. An array is RGB.

    Examples
    --------
    >>> read_background(np.full((90, 160, 3), (200, 120, 40), np.uint8))[0, 0].tolist()
    [40, 120, 200]
    """
    if isinstance(source, np.ndarray) and (source.ndim == 2 or source.shape[2:] in ((3,), (4,))):
        source = source[None]
    frames = islice(_open_stream(source).read(SAMPLE_STEP), BACKGROUND_SAMPLES)
    images = [frame.image for frame in frames]
    if len({image.shape for image in images}) != 1:
        raise InputError("The background must be a readable picture, or a clip with frames of one size.")
    levels = scene_levels(float(np.nanmax(images)))
    return np.median([levels.apply(image) for image in images], axis=0).astype(np.uint8)


def _open_stream(source: Source) -> Stream:
    # pip cannot see to this: opencv-python and its kin install over one another.
    if (cv2.getVersionMajor(), cv2.getVersionMinor()) < (5, 1):
        raise KinegaitError(f"OpenCV {cv2.__version__} misreads some videos. Upgrade it to 5.1 or later.")
    if not isinstance(source, str | os.PathLike):
        return open_array(source)
    path = Path(source).expanduser()
    if path.suffix.lower() in MANIFEST_SUFFIXES:
        raise InputError(f"{path} is a manifest, not a recording. {USE_EXTRACT_MANY}")
    if storage.is_folder(path):
        names = storage.list_folder(path)
        # Zipping a folder wraps it in another, and OpenGait gives each file a folder.
        if len(names) == 1:
            return _open_stream(path / names[0])
        if not all(map(is_image, names)) or (names and has_pages(path / names[0])):
            count = sum(not item.is_saved for item in find_inputs(path))
            if count > 1:
                raise InputError(f"{path} is a data set of {count} recordings. {USE_EXTRACT_MANY}")
        return open_folder(path)
    if path.suffix.lower() in ARRAY_SUFFIXES:
        return open_array_file(path)
    return open_picture(path) if is_image(path.name) else open_video(path)


def _frames(stored: Iterator[Frame], levels: Levels, fps: float | None) -> Iterator[Frame]:
    size = None
    for count, frame in enumerate(stored, 1):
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
