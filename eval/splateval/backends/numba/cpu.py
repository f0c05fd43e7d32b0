"""The instructions that kernels are compiled for. Importable without numba."""

import os
from functools import cache

from llvmlite import binding


@cache
def features() -> frozenset[str]:
    """By LLVM's names. numba lets its user replace those of this CPU."""
    listed = os.environ.get("NUMBA_CPU_FEATURES")
    if listed is None:
        listed = "" if os.environ.get("NUMBA_CPU_NAME") == "generic" else binding.get_host_cpu_features().flatten()
    return frozenset(name[1:] for name in listed.split(",") if name.startswith("+"))


def gains_from_int16() -> bool:
    """Whether this CPU multiplies and adds pairs of 16-bit integers faster than it does floats."""
    if "avx512f" in features():
        return "avx512vnni" in features()  # without it, the separate addition takes a multiplier's turn
    has_one_integer_multiplier = binding.get_host_cpu_name() in ("bdver4", "znver1", "znver2")
    return "avx2" in features() and not has_one_integer_multiplier


def has_spare_adders() -> bool:
    """AMD's cores, which alone have SSE4a, add floats beside their multipliers. It takes 32 registers to use both."""
    return {"avx512f", "sse4a"} <= features()
