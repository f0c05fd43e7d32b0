"""The two decorators that compile kernels."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numba
from numba.core.caching import FunctionCache
from numba.core.runtime import rtsys

from splateval.backends.numba.cache import code_folder

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


class _QuickCache(FunctionCache):
    """Loads machine code without first importing the whole compiler and SciPy, which takes 0.3 s."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        context.refresh = partial(rtsys.initialize, context)  # numba holds its global lock meanwhile
        try:
            return super().load_overload(signature, context)
        finally:
            del context.refresh


def kernel(function: Callable[..., Any], **options: Any) -> Any:
    """A function that Python calls. It releases the GIL, and is cached on disk if that is possible."""
    compiled = numba.njit(nogil=True, **_OPTIONS | options)(function)
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(code_folder())
    with suppress(RuntimeError):  # numba found no folder to write to
        compiled._cache = _QuickCache(function)
    config.CACHE_DIR = previous
    return compiled


summing_kernel = partial(kernel, fastmath={"contract", "reassoc"})  # may add in any order


def part(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
