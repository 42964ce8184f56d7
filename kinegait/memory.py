"""Large arrays from memory that was used before.

The system clears each page of fresh memory when it is first touched, which takes half as long as decoding
the frame that goes into it. So the blocks of one pass or recording are kept for the next.
"""

import math
import weakref
from collections import deque
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
from numpy.typing import DTypeLike

from kinegait.conventions import Image

# The allocator reuses smaller blocks by itself.
LEAST_BYTES = 2**20
# Spare blocks beyond this, a window and its crops, are given up before a fresh one is taken.
MOST_SPARE_BYTES = 400 * 2**20
# A fresh block has room for a somewhat larger array next time. Until it is touched, that costs nothing.
HEADROOM = 1.25

# glibc hands freed memory back to the system until it has seen a block as large go. This shows it one.
np.empty(16 * LEAST_BYTES, np.uint8)

# Oldest first. Its single operations are atomic, so threads need no lock.
_spare: deque[Image] = deque()


def recycled(shape: Sequence[int], dtype: DTypeLike = np.uint8) -> Image:
    """As `np.empty`. The block is spare again once the array and all views of it are gone."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    if size < LEAST_BYTES:
        return np.empty(shape, dtype)
    block = _take(size)
    # Through a memoryview, so that views hold on to this array, and not to the block behind it.
    array = np.frombuffer(block.data[:size], dtype)
    weakref.finalize(array, _spare.append, block).atexit = False
    return array.reshape(shape)


def _take(size: int) -> Image:
    with suppress(IndexError):  # another thread took the last
        for _ in range(len(_spare)):
            if size <= len(block := _spare.popleft()) <= 2 * size:
                return block
            _spare.append(block)
        while sum(map(len, _spare.copy())) + size > MOST_SPARE_BYTES:
            _spare.popleft()
    return np.empty(int(HEADROOM * size), np.uint8)
