"""Memory is used again, but never while anything still looks at it."""

import numpy as np
import pytest

from kinegait import memory
from kinegait.memory import LEAST_BYTES, recycled


@pytest.fixture(autouse=True)
def nothing_spare():
    memory._blocks.clear()


def test_a_block_is_used_again_once_its_last_view_is_gone():
    first = recycled((4, LEAST_BYTES), np.int16)
    first[:], address = 7, first.ctypes.data
    view = first[1:].view(np.uint8)[0]
    del first
    second = recycled((4, LEAST_BYTES), np.int16)
    second[:] = 0
    assert view.view(np.int16).min() == 7
    del view
    assert recycled((7, LEAST_BYTES)).ctypes.data == address


def test_a_small_array_does_not_tie_up_a_large_block():
    address = recycled((10, LEAST_BYTES)).ctypes.data
    assert recycled((2, LEAST_BYTES)).ctypes.data != address


def test_spare_blocks_do_not_pile_up(monkeypatch):
    monkeypatch.setattr(memory, "MOST_BYTES", 40 * LEAST_BYTES)
    for size in (1, 2, 3, 5, 8, 12, 20, 30):
        recycled((size, LEAST_BYTES))
    assert sum(len(block) for block, _ in memory._blocks) <= memory.HEADROOM * memory.MOST_BYTES
