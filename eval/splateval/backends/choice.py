"""Which backend serves the CPU."""

from splateval.backends.backend import Backend
from splateval.backends.numba.cache import is_compiled

# Below this many pixels, plain torch is done before the kernels would be compiled.
_WORTH_COMPILING = 2_000_000


def should_compile(pixels: int, with_network: bool) -> bool:
    modules = ["winograd"] if with_network else ["pixels", "windows"]
    return pixels >= _WORTH_COMPILING or any(is_compiled(f"splateval.backends.numba.{m}") for m in modules)


def cpu_backend(compiled: bool, threads: int) -> Backend:
    if compiled:
        from splateval.backends.numba.backend import NumbaBackend

        return NumbaBackend(threads)
    from splateval.backends.torch.backend import TorchBackend

    return TorchBackend("cpu")
