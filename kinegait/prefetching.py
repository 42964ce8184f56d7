"""A hint to the processor, for kernels that read scattered pixels of crops which have left its cache.

Each such read would wait for memory in turn. Hinted ahead, they all arrive together.
"""

from collections.abc import Callable
from typing import Any, cast

from llvmlite import ir
from numba import types
from numba.extending import intrinsic


@intrinsic
def _prefetch(typing: Any, array: Any, offset: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        byte, word = ir.IntType(8).as_pointer(), ir.IntType(32)
        start = builder.bitcast(context.make_array(array)(context, builder, arguments[0]).data, byte)
        kind = ir.FunctionType(ir.VoidType(), [byte, word, word, word])
        hint = builder.module.declare_intrinsic("llvm.prefetch", fnty=kind)
        # For reading, into the second level of the cache, as data.
        builder.call(hint, [builder.gep(start, [arguments[1]]), word(0), word(2), word(1)])

    return types.void(array, types.intp), generate


# Starts loading what lies so many bytes into the array. An offset beyond it does no harm.
prefetch = cast(Callable[[Any, Any], None], _prefetch)
