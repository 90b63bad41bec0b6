"""How every kernel is compiled."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba


def _compile(function: Callable[..., Any], **options: Any) -> Any:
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
