"""The one way kernels are compiled.

numba's cache misses edits to a callee in another file, so a kernel and its callees share a file.
"""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.extending import intrinsic

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Without `nogil` a kernel in a worker thread stalls the daemon's event loop.
_OPTIONS = {"nogil": True, "cache": True, "error_model": "numpy"}


def kernel(function: _Function) -> _Function:
    """Compile with strict floating point."""
    return cast(_Function, numba.njit(**_OPTIONS)(function))


def summing_kernel(function: _Function) -> _Function:
    """Compile with leave to reorder sums, which lets them vectorise. NaN keeps its meaning."""
    return cast(_Function, numba.njit(fastmath={"reassoc", "contract"}, **_OPTIONS)(function))


@intrinsic  # type: ignore[untyped-decorator]
def count_bits(typing_context: Any, word: Any) -> Any:
    """The number of bits set, for use inside kernels."""
    return numba.int64(numba.uint64), lambda context, builder, signature, arguments: builder.ctpop(arguments[0])
