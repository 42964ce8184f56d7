"""Large arrays from memory that was used before.

The system clears each page of fresh memory when it is first touched, which takes half as long as decoding
the frame that goes into it. So the blocks of one pass or recording are kept for the next.
"""

import math
import threading
import weakref
from collections.abc import Sequence

import numpy as np
from numpy.typing import DTypeLike

from kinegait.conventions import Image

# The allocator reuses smaller blocks by itself.
LEAST_BYTES = 2**20
# Room for a window and its crops. No block is added beyond this while there is a spare one to give up.
MOST_BYTES = 400 * 2**20
# A fresh block has room for a somewhat larger array next time. Until it is touched, that costs nothing.
HEADROOM = 1.25

# glibc hands freed memory back to the system until it has seen a block as large go. This shows it one.
np.empty(16 * LEAST_BYTES, np.uint8)

# Each block with the array that it was last given out as, the latest last.
_blocks: list[tuple[Image, weakref.ref[Image]]] = []
_lock = threading.Lock()


def recycled(shape: Sequence[int], dtype: DTypeLike = np.uint8) -> Image:
    """As `np.empty`. The block is spare again once the array and all views of it are gone."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < LEAST_BYTES:
        return np.empty(shape, dtype)
    with _lock:
        block = _take(size)
        # Through a memoryview, so that views hold on to this array, and not to the block behind it.
        array = np.frombuffer(block.data[:size], dtype)
        _blocks.append((block, weakref.ref(array)))
    return array.reshape(shape)


def _take(size: int) -> Image:
    spare = [place for place, (_, array) in enumerate(_blocks) if array() is None]
    if fitting := [place for place in spare if size <= len(_blocks[place][0]) <= 2 * size]:
        return _blocks.pop(min(fitting, key=lambda place: len(_blocks[place][0])))[0]
    for given_up, place in enumerate(spare):
        if size + sum(len(block) for block, _ in _blocks) / HEADROOM > MOST_BYTES:
            del _blocks[place - given_up]
    return np.empty(int(HEADROOM * size), np.uint8)
