"""Arrays of frames: in memory, .npy, .npz, and OpenGait's .pkl."""

import io
import math
import pickle
import tokenize
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

import numpy as np

from kinegait.conventions import Image
from kinegait.errors import InputError
from kinegait.sources import storage
from kinegait.sources.limits import (
    MAX_HELD_BYTES,
    MAX_INFLATED_BYTES,
    check_bytes,
    check_frame_count,
    check_picture_size,
)
from kinegait.sources.stream import Frame, Stream

ARRAY_SUFFIXES = {".npy", ".npz", ".pkl"}
CHANNELS = (1, 3, 4)
USUAL_NAMES = ("masks.npy", "silhouettes.npy", "frames.npy")
ARRAY_PARTS = ("_reconstruct", "_frombuffer", "ndarray", "dtype", "encode")  # what its pickle refers to
Shape = tuple[int, ...]


def open_array(frames: Any) -> Stream:
    try:
        array = np.asarray(frames)
    except ValueError:
        raise InputError("The frames differ in size. Give frames of one size.") from None
    _check(array.shape, array.dtype)
    return Stream(lambda step: (_frame(number, array[number]) for number in range(0, len(array), step)))


def open_array_file(path: Path) -> Stream:
    if path.suffix.lower() == ".pkl":
        return open_array(_unpickle(path))
    with _npy(path) as file:
        shape, by_column, dtype = _header(file)
        _check(shape, dtype)
        size = math.prod(shape) * dtype.itemsize
        check_bytes(str(path), size, MAX_HELD_BYTES if by_column else MAX_INFLATED_BYTES)
        if by_column:
            return open_array(np.frombuffer(file.read(size), dtype).reshape(shape, order="F"))

    def read(step: int) -> Iterator[Frame]:
        # np.load would hold the whole recording in memory.
        with _npy(path) as file:
            _header(file)
            for number in range(shape[0]):
                image = np.frombuffer(file.read(size // shape[0]), dtype).reshape(shape[1:])
                if number % step == 0:
                    yield _frame(number, image)

    return Stream(read)


@contextmanager
def _npy(path: Path) -> Iterator[IO[bytes]]:
    try:
        with storage.reading(path), storage.open_file(path) as file:
            if path.suffix.lower() == ".npy":
                yield file
            else:
                with zipfile.ZipFile(file) as bundle, bundle.open(_choose(path, bundle)) as member:
                    yield member
    except (ValueError, SyntaxError, tokenize.TokenError) as error:
        raise InputError(f"{path} is not a whole NumPy file. Save it again with numpy.save.") from error


def _choose(path: Path, bundle: zipfile.ZipFile) -> str:
    names = [name for name in bundle.namelist() if len(_header(bundle.open(name))[0]) >= 3]
    chosen = [name for name in names if name in USUAL_NAMES] or names
    if len(chosen) != 1:
        raise InputError(
            f"{path} holds {len(chosen)} arrays of frames x height x width. Save one, or name it 'masks'."
        )
    return chosen[0]


def _header(file: IO[bytes]) -> tuple[Shape, bool, np.dtype[Any]]:
    if np.lib.format.read_magic(file) == (1, 0):
        return np.lib.format.read_array_header_1_0(file)
    return np.lib.format.read_array_header_2_0(file)


def _check(shape: Shape, dtype: np.dtype[Any]) -> None:
    has_channels = len(shape) == 4 and (shape[3] in CHANNELS or shape[1] in CHANNELS)
    if dtype.kind not in "buif" or not (len(shape) == 3 or has_channels) or shape[0] < 1:
        raise InputError(
            f"The array has shape {shape} and type {dtype}. Give numbers as frames x height x width, "
            "with or without an axis of 1, 3 or 4 channels."
        )
    height, width = shape[2:] if has_channels and shape[3] not in CHANNELS else shape[1:3]
    check_picture_size(width, height)
    check_frame_count(shape[0])


def _frame(number: int, image: Image) -> Frame:
    if image.ndim == 3:
        if image.shape[2] not in CHANNELS:
            image = np.moveaxis(image, 0, 2)
        # Arrays are RGB, as everywhere in Python but OpenCV.
        image = image[..., 0] if image.shape[2] == 1 else image[..., [2, 1, 0, 3][: image.shape[2]]]
    return Frame(number, math.nan, image)


class _PickledArray:
    """Stands in for an array or its dtype while unpickling, and only notes what the file says of it."""

    def __init__(self, *arguments: Any) -> None:
        self.arguments = arguments

    def __setstate__(self, state: Any) -> None:
        self.state = state

    def as_array(self) -> Image:
        if hasattr(self, "state"):
            _, shape, dtype, by_column, data = self.state
            order, axes = "F" if by_column else "C", []
        else:
            data, dtype, shape, order, *axes = self.arguments
        if isinstance(data, _PickledArray):  # protocol 2 has no bytes
            data = bytes(data.arguments[0], "latin-1")
        flat: Any = np.frombuffer(data, np.dtype(str(dtype.arguments[0])).newbyteorder(dtype.state[1]))
        # Protocol 5 stores a transposed array as it lies in memory, with the order of its axes.
        return flat.reshape(shape).transpose(*axes) if order == "K" else flat.reshape(shape, order=order)


class _ArrayUnpickler(pickle.Unpickler):
    """Calls nothing that the file names, not even NumPy, whose own unpickling trusts its input."""

    def find_class(self, module: str, name: str) -> Any:
        if module.split(".")[0] in ("numpy", "_codecs") and name in ARRAY_PARTS:
            return _PickledArray
        raise pickle.UnpicklingError(f"it refers to {module}.{name}")


def _unpickle(path: Path) -> Image | list[Image]:
    data = storage.read_file(path)
    try:
        content = _ArrayUnpickler(io.BytesIO(data)).load()
        if not isinstance(content, list):
            return content.as_array()
        frames = [frame.as_array() for frame in content]
    except Exception as error:  # a damaged pickle may raise anything
        raise InputError(
            f"{path} is not a pickle of a plain NumPy array, the only kind that is read. "
            "Save the frames as .npz."
        ) from error
    check_bytes(str(path), sum(frame.nbytes for frame in frames), MAX_HELD_BYTES)
    return frames
