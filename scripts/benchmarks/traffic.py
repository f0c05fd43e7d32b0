"""Bytes that one 1600x1036 view moves through a GPU's memory, counted on torch's meta device.

Each operation is charged for reading its inputs and writing its outputs once. This is a count, not a time.
"""

from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from benchmarks.baselines import build_lpips, torch_ssim
from benchmarks.inputs import Bench
from benchmarks.timing import show
from splateval.backends.torch.backend import TorchBackend
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS
from splateval.metrics.weights import fetch_weights

_HEIGHT, _WIDTH = 1036, 1600


class Traffic(TorchDispatchMode):
    """`bytes` has a total for each operation."""

    def __init__(self) -> None:
        super().__init__()
        self.bytes: Counter[str] = Counter()

    def __torch_dispatch__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        result = function(*args, **(kwargs or {}))
        name = function.overloadpacket.__name__
        if not function.is_view and "empty" not in name:
            self.bytes[name] += sum(value.nbytes for value in tree_leaves((args, result)) if torch.is_tensor(value))
        return result

    def __str__(self) -> str:
        convolutions = self.bytes["convolution"]
        return f"{(self.bytes.total() - convolutions) / 1e9:.1f} GB, and {convolutions / 1e9:.1f} GB in convolutions"


def count(work: Callable[[], object]) -> Traffic:
    with torch.no_grad():
        work()  # moves the weights to the device
        with Traffic() as traffic:
            work()
    return traffic


def ours(keys: list[str], **options: Any) -> Traffic:
    backend = TorchBackend("meta", **options)
    render, truth = (backend.upload(np.zeros((_HEIGHT, _WIDTH, 3), np.uint8)) for _ in range(2))
    return count(lambda: [METRICS[key].compute(Pairs([render], [truth], 255, backend)) for key in keys])


def run(bench: Bench) -> None:
    model = build_lpips(fetch_weights("vgg", None), "meta")
    x, y = torch.empty(2, 1, 3, _HEIGHT, _WIDTH, device="meta")

    def without_network() -> object:
        return torch_ssim(x, y), (x - y).square().mean()

    default = ["SSIM", "PSNR", "LPIPS"]
    show("SSIM and PSNR", ours(default[:2]), f"B {count(without_network)}")
    show("With LPIPS", ours(default), f"B {count(lambda: (without_network(), model(x, y)))}")
    show("The same, with 2 GB free", ours(default, band_bytes=2**30))
    show("The same, --precision fast", ours(default, half=True))
