"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic

Number = Any  # inside a kernel, where numba decides the width

# Sums and minima only vectorise when they may be reordered and assumed finite.
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _ForgivingCache(FunctionCache):
    """numba's own raises on a damaged file or a full disk, where compiling again would do."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            # numba would first import its whole compiler, which takes longer than a search. Loading needs only this.
            rtsys.initialize(context)
            return self._load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and keep the result on disk. Kernels release the GIL and start no threads."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere to write
        compiled._cache = _ForgivingCache(function)
    return compiled


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. A loop that still has a call in it does not vectorise."""
    return numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function)


def _popcount(_context: Any, word: Any) -> tuple[Any, Any]:
    return numba.int64(numba.uint64), lambda _target, builder, _signature, args: builder.ctpop(args[0])


def _prefetch(_context: Any, array: Any, at: Any) -> tuple[Any, Any]:
    def generate(target: Any, builder: Any, _signature: Any, args: Any) -> None:
        element = builder.gep(target.make_array(array)(target, builder, args[0]).data, [args[1]])
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        to_read, keep_near, as_data = map(cgutils.int32_t, (0, 3, 1))
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [builder.bitcast(element, cgutils.voidptr_t), to_read, keep_near, as_data])

    return numba.void(array, numba.int64), generate


popcount: Callable[[Any], int] = intrinsic(_popcount)
prefetch: Callable[[Any, int], None] = intrinsic(_prefetch)  # an array's element, which need not exist
