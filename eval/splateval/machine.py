"""What this process may use: cores, a cache folder, a GPU's driver."""

import ctypes
import math
import os
from contextlib import suppress
from pathlib import Path

from platformdirs import user_cache_path

_CGROUP = Path("/sys/fs/cgroup")
_QUOTA_FILES = (["cpu.max"], ["cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"])


def cache_folder() -> Path:
    return Path(os.environ.get("SPLATEVAL_CACHE") or user_cache_path("splateval", appauthor=False))


def machine_cores() -> int:
    """The cores left by CPU affinity and a container's quota."""
    limits = [len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1]
    for files in _QUOTA_FILES:
        with suppress(OSError, ValueError):  # no limit is "max" in version 2, and -1 in version 1
            quota, period = map(int, " ".join((_CGROUP / name).read_text() for name in files).split())
            if quota > 0:
                limits.append(math.ceil(quota / period))
    return min(limits)


def usable_cores() -> int:
    """Those of them that OMP_NUM_THREADS allows."""
    try:
        return max(1, min(machine_cores(), int(os.environ["OMP_NUM_THREADS"])))
    except (KeyError, ValueError):
        return machine_cores()


def has_gpu_driver() -> bool:
    """NVIDIA's or AMD's. Without one there is no need to spend seconds importing torch to ask for a GPU."""
    try:
        ctypes.CDLL("nvcuda.dll" if os.name == "nt" else "libcuda.so.1")
    except OSError:
        return os.path.exists("/dev/kfd")
    return True
