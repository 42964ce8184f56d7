"""One recording on several cores. Threads do, since numba's kernels and OpenCV let go of the interpreter."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import cv2
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

# More would mostly wait for the interpreter, each with a pass in memory.
MOST_HELPERS = 2

_lock = threading.Lock()
_limits: list[Any] = []


def on_spare_cores(work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
    """As `map`, but the caller's thread goes on to the next items meanwhile.

    There are no more threads than OpenCV has, so `cv2.setNumThreads(1)` keeps all work in the caller's.
    """
    helpers = min(cv2.getNumThreads() - 1, MOST_HELPERS)
    if helpers < 1:
        yield from map(work, items)
        return
    # A pool that outlived the call would hang in a forked process.
    with ThreadPoolExecutor(helpers) as pool:
        begun: deque[Future[Result]] = deque()
        for item in items:
            if len(begun) == helpers:
                yield begun.popleft().result()
            begun.append(pool.submit(work, item))
            del item
        while begun:
            yield begun.popleft().result()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Our matrices are too small for more to help, and a sum split over threads rounds differently."""
    with _lock:
        _limits.append(_thread_pools().limit(limits=1, user_api="blas"))
    try:
        yield
    finally:
        # The limit holds for the whole process. So the last to leave restores what the first one found.
        with _lock:
            _limits.pop().restore_original_limits()


@cache
def _thread_pools() -> ThreadpoolController:
    return ThreadpoolController()
