"""How every kernel is compiled."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any
from zlib import crc32

import numba
from llvmlite import ir
from numba.core import cgutils
from numba.extending import intrinsic


@cache
def _checksum(folder: Path) -> int:
    return crc32(b"".join(path.read_bytes() for path in sorted(folder.glob("*.py"))))


def _compile(function: Callable[..., Any], **options: Any) -> Any:
    # Numba's cache watches only a kernel's own file, and would miss a change in one that it calls.
    function.__qualname__ += f"_{_checksum(Path(function.__code__.co_filename).parent):x}"
    jit = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True, **options)
    try:
        return jit(cache=True)(function)
    except RuntimeError:  # No folder can be written to, so each process compiles anew.
        return jit()(function)


def kernel(function: Callable[..., Any]) -> Any:
    return _compile(function)


def summing_kernel(function: Callable[..., Any]) -> Any:
    """A kernel whose sums may be reordered, and so vectorised. Infinities keep their meaning."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"})


def inner_kernel(function: Callable[..., Any]) -> Any:
    """A summing kernel that allocates nothing, and so need not count references to its arrays."""
    return _compile(function, fastmath={"reassoc", "contract", "nsz"}, _nrt=False)


def _prefetch(typing: Any, array: Any, position: Any) -> Any:
    """Start to load a flat array's element into the cache. Any position is safe."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])

    return numba.void(array, position), generate


prefetch: Any = intrinsic(_prefetch)
