"""The decorators that compile kernels.

Compiled code is kept until the kernel's module changes, or one that it imports, directly or not,
with a top-level `from splateval... import`.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

import numba

from splateval.backends.numba.internals import cached_njit

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """A function that Python calls. It releases the GIL, and is cached on disk if that is possible."""
    compile_ = cached_njit if function.__module__.startswith("splateval.") else numba.njit
    return compile_(function, nogil=True, **_OPTIONS | options)


summing_kernel = partial(kernel, fastmath={"contract", "reassoc"})  # may add in any order


def part(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
