"""How far --precision fast moves LPIPS on the CPU, on real views and on the smallest that take its path."""

import math
from collections.abc import Iterator

import numpy as np

from benchmarks.baselines import read
from benchmarks.inputs import Bench, view_files
from benchmarks.timing import show
from splateval.backends.numba.averaging import FEWEST_PIXELS
from splateval.backends.numba.backend import NumbaBackend
from splateval.machine import usable_cores
from splateval.metrics.table import METRICS
from support.networks import compute

SIDE = math.isqrt(FEWEST_PIXELS)


def _cases(bench: Bench) -> Iterator[tuple[str, list[list[np.ndarray]]]]:
    for scene in bench.scenes:
        yield scene.name, [[read(path) for path in pair] for pair in view_files(scene)]
    crops = [bench.pair(SIDE, SIDE, number) for number in range(8)]
    yield "crops", crops
    yield "unrelated crops", [[crops[number][0], crops[number + 1][1]] for number in range(4)]
    yield "dark crops", [[image // divisor for image in crops[0]] for divisor in (4, 16, 64, 200)]
    levels = ((0, 1), (0, 255), (254, 255), (100, 140), ((255, 0, 0), (0, 80, 255)))
    yield "flat images", [[np.full((SIDE, SIDE, 3), level, np.uint8) for level in pair] for pair in levels]
    rows, columns, _ = np.indices((SIDE, SIDE, 3))
    patterns = [columns / SIDE, columns // 5 % 2, (rows // 3 + columns // 3) % 2, (rows // 16 + columns // 16) % 2]
    yield "ramps, stripes and chequerboards", [[np.uint8(20 + 180 * p), np.uint8(255 * p)] for p in patterns]


def run(bench: Bench) -> None:
    exact, fast = NumbaBackend(usable_cores()), NumbaBackend(usable_cores(), fast=True)
    for case, pairs in _cases(bench):
        if bench.wants(case):
            errors = [compute(METRICS["LPIPS"], fast, pair) - compute(METRICS["LPIPS"], exact, pair) for pair in pairs]
            height, width = pairs[0][0].shape[:2]
            show(f"{case}, {len(pairs)} views of {width}x{height}", f"at most {np.abs(errors).max():.1e}")
