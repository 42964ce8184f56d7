"""How hot loops are compiled."""

import logging
from collections.abc import Callable
from functools import cache, partial
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the two flags that assume NaN and infinity away.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk, if there is anywhere to write.

    A kernel calls only kernels of its own file: numba's cache does not notice changes in another.
    """
    jit = partial(numba.njit, nogil=True, fastmath=FAST_MATH, error_model="numpy")
    try:
        return cast(Function, jit(cache=True)(function))
    except RuntimeError:
        return cast(Function, jit(cache=False)(function))


class _ExplainTheWait(event.Listener):
    def on_start(self, event: event.Event) -> None:
        dispatcher = event.data["dispatcher"]
        if dispatcher.py_func.__module__.startswith("kinegait."):
            _say_once(kept=dispatcher.stats.cache_path is not None)

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def _say_once(kept: bool) -> None:
    after = (
        "This happens once." if kept else "To do that only once, set NUMBA_CACHE_DIR to a writable folder."
    )
    logging.getLogger(__name__).warning("Compiling kinegait for this machine: up to half a minute. %s", after)


event.register("numba:compile", _ExplainTheWait())
