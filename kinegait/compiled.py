"""How hot loops are compiled."""

import logging
import zlib
from collections.abc import Callable, Iterator
from contextlib import suppress
from enum import Enum, EnumType
from functools import cache, partial
from numbers import Number
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event
from numba.core.runtime import rtsys
from numba.extending import is_jitted

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the two flags that assume NaN and infinity away.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk, if there is anywhere to write.

    Use `sum(array)` and its kin, not the array's methods: to load those, numba imports scipy.linalg.
    """
    # numba freezes constants and other kernels into the code, yet looks for changes in this one file
    # alone. It files the code under the function's name, so the name is made to stand for them all.
    used = [_source_checksum(function.__code__.co_filename), *_frozen(function.__globals__)]
    function.__qualname__ += f"_{zlib.crc32(repr(used).encode()):08x}"
    jit = partial(numba.njit, nogil=True, fastmath=FAST_MATH, error_model="numpy")
    try:
        return cast(Function, _quick_to_load(jit(cache=True)(function)))
    except RuntimeError:
        return cast(Function, jit(cache=False)(function))


def _quick_to_load(dispatcher: Any) -> Any:
    """Before it loads machine code, numba imports its whole compiler: a sixth of the time of a short run.

    Code on numbers and arrays needs only the runtime. With a numba that is built otherwise, nothing changes.
    """
    stored = getattr(dispatcher, "_cache", None)
    if load := getattr(stored, "_load_overload", None):

        def load_overload(signature: Any, context: Any) -> Any:
            rtsys.initialize(context)
            with suppress(OSError):  # Windows, while another process writes the file
                return load(signature, context)

        dispatcher._cache.load_overload = load_overload
    return dispatcher


@cache
def _source_checksum(file: str) -> int:
    return zlib.crc32(Path(file).read_bytes()) if Path(file).is_file() else 0


def _frozen(namespace: dict[str, Any], into_modules: bool = True) -> Iterator[Any]:
    """What a kernel may take from its module: constants and kernels, by name or as `module.NAME`."""
    for name, value in namespace.items():
        if isinstance(value, ModuleType):
            if into_modules and value.__name__.startswith("kinegait."):
                yield from _frozen(vars(value), into_modules=False)
        elif not name.startswith("__") and (content := _content(value)) is not None:
            yield name, content


def _content(value: Any) -> Any:
    if isinstance(value, tuple | EnumType):
        return [_content(item) for item in value]
    if isinstance(value, np.ndarray):
        return value.shape, zlib.crc32(value.tobytes())
    if is_jitted(value):
        return value.py_func.__qualname__
    # A named tuple's class stands for the order of its fields.
    return value if isinstance(value, Number | str | Enum) else getattr(value, "__dict__", {}).get("_fields")


class _ExplainTheWait(event.Listener):
    def on_start(self, event: event.Event) -> None:
        dispatcher = event.data["dispatcher"]
        if (dispatcher.py_func.__module__ or "").startswith("kinegait."):  # the user's own come here too
            _say_once(kept=dispatcher.stats.cache_path is not None)

    def on_end(self, event: event.Event) -> None:
        pass


@cache
def _say_once(kept: bool) -> None:
    after = (
        "This happens once." if kept else "To do that only once, set NUMBA_CACHE_DIR to a writable folder."
    )
    logging.getLogger(__name__).warning("Compiling kinegait for this machine: about half a minute. %s", after)


event.register("numba:compile", _ExplainTheWait())
