"""Measures rivals in turn, so that a noisy machine treats them alike."""

import os
import platform
import re
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from splateval.machine import usable_cores

ROOT = Path(__file__).parents[2]
SPLATEVAL = [sys.executable, "-m", "splateval"]
BASELINE = [sys.executable, "-m", "benchmarks.baselines"]

# By default glibc returns each large block to the system, and torch then spends much of its time on page faults.
KEEP_FREED_MEMORY = {"MALLOC_MMAP_MAX_": "0", "MALLOC_TRIM_THRESHOLD_": str(16 << 30)}

# A child starts with its parent's peak memory, so a small process stands between.
_MEASURED = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL);"
    " print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


class Usage(NamedTuple):
    seconds: float
    gigabytes: float

    def __str__(self) -> str:
        return f"{duration(self.seconds)}, {self.gigabytes:.2f} GB"


def describe_machine() -> str:
    info = Path("/proc/cpuinfo")
    model = re.search(r"model name\s*: (.*)", info.read_text()) if info.exists() else None
    versions = ", ".join(f"{name} {metadata.version(name)}" for name in ("torch", "numpy"))
    processor = model[1] if model else platform.processor()
    return f"{processor}, {usable_cores()} cores, Python {platform.python_version()}, {versions}"


def process(*command: object, **environment: str) -> Callable[[], str]:
    """A function that runs the command, and returns what it printed."""

    def run() -> str:
        done = subprocess.run(list(map(str, command)), capture_output=True, text=True, env=os.environ | environment)
        if done.returncode:
            raise SystemExit(f"{' '.join(map(str, command))} failed:\n{done.stderr[-2000:]}")
        return done.stdout

    return run


def usage(*command: object, **environment: str) -> Usage:
    """Time and peak memory as users see them, which is with the allocator's default settings."""
    defaults = ["env", *(f"-u{name}" for name in KEEP_FREED_MEMORY)]
    start = time.perf_counter()
    peak = int(process(*defaults, sys.executable, "-S", "-c", _MEASURED, *command, **environment)())
    return Usage(time.perf_counter() - start, peak * (1 if sys.platform == "darwin" else 1024) / 1e9)


def seconds(work: Callable[[], object], at_least: float = 0) -> float:
    """Of one call. Quick work is repeated until `at_least` has passed."""
    start, calls = time.perf_counter(), 0
    while calls == 0 or time.perf_counter() - start < at_least:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls


def interleaved(rivals: Mapping[str, Callable[[], object]], repeats: int, at_least: float = 0) -> dict[str, float]:
    """The seconds of each rival's best round."""
    rounds = []
    for _ in range(repeats):
        rounds.append({})
        for name, work in rivals.items():
            time.sleep(0.05)  # the last rival's threads spin for a while
            rounds[-1][name] = seconds(work, at_least)
    return {name: min(times[name] for times in rounds) for name in rivals}


def duration(value: float) -> str:
    return f"{value:.3g} s" if value >= 0.1 else f"{value * 1000:.3g} ms"


def show(case: str, *cells: object) -> None:
    print(f"| {' | '.join(map(str, (case, *cells)))} |", flush=True)


def show_times(case: str, times: Mapping[str, float]) -> None:
    """The first is ours."""
    (_, ours), *others = times.items()
    show(case, duration(ours), *(f"{name} {duration(value)} ({value / ours:.1f}x)" for name, value in others))
