"""DISTS beside its authors' package, on tensors that are in memory."""

from functools import partial
from typing import Any

import torch

import splateval
from benchmarks.baselines import to_tensor
from benchmarks.inputs import Bench
from benchmarks.timing import interleaved, show_times
from support.networks import reference_dists


def _backward(distance: Any, x: torch.Tensor, y: torch.Tensor) -> None:
    distance(x.clone().requires_grad_(), y).sum().backward()


def run(bench: Bench) -> None:
    package = reference_dists()
    # 4K takes the package minutes and over 20 GB, so it runs only when --only names it.
    for width, height in [(256, 256), (1920, 1080), (3840, 2160)]:
        case = f"{width}x{height}"
        if bench.wants(case) and (width < 3840 or bench.only):
            x, y = map(to_tensor, bench.pair(width, height))
            rivals = {"ours": partial(splateval.dists, x, y), "DISTS_pytorch": partial(package, x, y)}
            splateval.dists(x, y)
            show_times(case, interleaved(rivals, bench.repeats if width == 256 else 1))
    if bench.wants("gradient"):
        x, y = map(to_tensor, bench.pair(256, 256))
        distances = {"ours": splateval.dists, "DISTS_pytorch": partial(package, require_grad=True)}
        rivals = {name: partial(_backward, distance, x, y) for name, distance in distances.items()}
        show_times("256x256, with the gradient", interleaved(rivals, bench.repeats))
