"""Which backend does the work, for commands and for Python calls alike."""

import os
import sys
import threading
from collections.abc import Callable
from functools import cache

import numpy as np

from splateval.backends.backend import Backend, as_backend
from splateval.backends.numba.cache import is_compiled
from splateval.errors import DeviceError
from splateval.machine import usable_cores

Notify = Callable[[str], None]

# Below this many pixels, plain torch is done before the kernels would be compiled.
_WORTH_COMPILING = 2_000_000
# Beyond this many threads, one layer's tiles are too few to share; more cores take more views at once.
_MOST_THREADS = 8


def silently(message: str) -> None:
    """Stands in for `notify` where nobody listens."""


def should_compile(pixels: int, with_network: bool) -> bool:
    modules = ["winograd"] if with_network else ["pixels", "windows"]
    return pixels >= _WORTH_COMPILING or any(is_compiled(f"splateval.backends.numba.{name}") for name in modules)


def cpu_gains_from_fast() -> bool:
    """Whether 16-bit integers multiply faster than floats here. Imports neither torch nor numba."""
    try:
        from splateval.backends.numba.cpu import gains_from_int16

        return gains_from_int16()
    except (ImportError, OSError):  # then numba cannot serve either
        return False


@cache
def _numba_fault() -> str | None:
    """Why numba cannot serve, as when it does not fit the NumPy beside it."""
    try:
        from splateval.backends.numba.backend import NumbaBackend

        image = np.zeros((1, 1, 1), np.uint8)
        (error,) = NumbaBackend(1).error_means([image], [image + 3], 2)
    except Exception as fault:
        return f"{type(fault).__name__}: {fault}".splitlines()[0]
    return None if error == 9 else "its code gives wrong values"


def cpu_backends(
    pixels: int, with_network: bool, cores: int, batches: int = 1, *, fast: bool = False, notify: Notify = silently
) -> list[Backend]:
    """One for each batch that the CPU should score at the same time, in a job of so many pixels."""
    fast = fast and with_network and cpu_gains_from_fast()
    if fast or should_compile(pixels, with_network):
        if not _numba_fault():
            from splateval.backends.numba.backend import NumbaBackend

            count = max(min(-(-cores // _MOST_THREADS), batches), 1)
            return [as_backend(NumbaBackend((cores + place) // count, fast)) for place in range(count)]
        notify(f"numba does not work ({_numba_fault()}), so the slower torch code runs. Reinstall numba.")
    return [torch_backend("cpu")]


def torch_backend(device: str, fast: bool = False) -> Backend:
    """Raises DeviceError for a GPU that does not pass its self-check."""
    from splateval.backends.torch.backend import TorchBackend

    if device.startswith(("cuda", "mps")) and (fault := gpu_fault(device, fast)):
        raise DeviceError(f"cannot use {device}: {fault} Use the CPU, with --device cpu.")
    return as_backend(TorchBackend(device, half=fast))


_passed: set[tuple[str, bool]] = set()  # a failure is not remembered, since a full card may empty


def gpu_fault(device: str, fast: bool = False) -> str | None:
    from splateval.backends.torch.self_check import find_fault

    if (device, fast) in _passed:
        return None
    fault = find_fault(device, fast)
    if not fault:
        _passed.add((device, fast))
    return fault


class _Backends(threading.local):
    """A backend serves one caller at a time, so each thread has its own."""

    def __init__(self) -> None:
        self.pixels = 0
        self.on_cpu: dict[bool, Backend] = {}
        self.on_torch: dict[str, Backend] = {}


_own = _Backends()
_first_process = os.getpid()


def backend_for(device: str | None, pixels: int, with_network: bool) -> Backend:
    """For a Python call. `device` is a torch device, or None for whichever code is the fastest on the CPU.

    Kernels are compiled once the calls so far add up to enough work.
    """
    if os.getpid() != _first_process and "torch" in sys.modules:
        # In a forked process, OpenMP would wait for ever for the threads of the parent.
        sys.modules["torch"].set_num_threads(1)
    if device is None:
        _own.pixels += pixels
        if with_network not in _own.on_cpu and should_compile(_own.pixels, with_network):
            (_own.on_cpu[with_network],) = cpu_backends(_own.pixels, with_network, usable_cores())
        if with_network in _own.on_cpu:
            return _own.on_cpu[with_network]
    device = device or "cpu"
    if device not in _own.on_torch:
        _own.on_torch[device] = torch_backend(device)
    return _own.on_torch[device]
