"""How every numba kernel is compiled."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar

import numba
from numba.core.caching import FunctionCache
from numba.extending import intrinsic

Function = TypeVar("Function", bound=Callable[..., Any])
Number = Any  # inside a kernel, where numba decides the width

# Sums and minima only vectorise when they may be reordered and assumed finite.
_OPTIONS = {"nogil": True, "fastmath": True, "error_model": "numpy", "no_cfunc_wrapper": True}


class _ForgivingCache(FunctionCache):
    """numba's own raises on a damaged file or a full disk, where compiling again would do."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, result: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, result)


def kernel(function: Function) -> Function:
    """Compile on first use and keep the result on disk. Kernels release the GIL and start no threads."""
    compiled = numba.njit(**_OPTIONS)(function)
    with suppress(RuntimeError):  # nowhere to write
        compiled._cache = _ForgivingCache(function)
    return compiled


def helper(function: Function) -> Function:
    """Compile a function that only kernels call."""
    return numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function)


def _popcount(_context: Any, word: Any) -> tuple[Any, Any]:
    return numba.int64(numba.uint64), lambda _target, builder, _signature, args: builder.ctpop(args[0])


popcount: Callable[[Any], int] = intrinsic(_popcount)
