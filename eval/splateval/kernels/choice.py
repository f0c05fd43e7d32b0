"""Which backend serves the CPU."""

from splateval.kernels.backend import Backend
from splateval.kernels.cpu.cache import is_compiled

# Below this many pixels, plain torch is done before the kernels would be compiled.
_WORTH_COMPILING = 2_000_000


def should_compile(pixels: int, with_network: bool) -> bool:
    return pixels >= _WORTH_COMPILING or is_compiled("winograd" if with_network else "*")


def cpu_backend(compiled: bool, threads: int) -> Backend:
    if compiled:
        from splateval.kernels.cpu.backend import CompiledBackend

        return CompiledBackend(threads)
    from splateval.kernels.plain.backend import PlainBackend

    return PlainBackend("cpu")
