"""How hot loops are compiled."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., Any])

# All of fastmath but the two flags that assume NaN and infinity away.
FAST_MATH = {"nsz", "arcp", "contract", "afn", "reassoc"}


def kernel(function: Function) -> Function:
    """Compile on first use and keep the machine code on disk.

    A kernel calls only kernels of its own file: numba's cache does not notice changes in another.
    """
    return cast(
        Function, numba.njit(cache=True, nogil=True, fastmath=FAST_MATH, error_model="numpy")(function)
    )
