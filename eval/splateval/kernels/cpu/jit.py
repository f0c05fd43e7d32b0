"""The two decorators that compile kernels."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any

import numba

from splateval.kernels.cpu.cache import code_folder

_OPTIONS = {"error_model": "numpy", "fastmath": {"contract"}, "no_cfunc_wrapper": True}


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls. It releases the GIL, and is cached on disk if that is possible."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    config: Any = numba.config
    previous, config.CACHE_DIR = config.CACHE_DIR, str(code_folder())
    with suppress(RuntimeError):  # numba found no folder to write to
        compiled.enable_caching()
    config.CACHE_DIR = previous
    return compiled


def part(function: Callable[..., Any]) -> Any:
    """A function that only kernels call."""
    return numba.njit(forceinline=True, no_cpython_wrapper=True, **_OPTIONS)(function)
