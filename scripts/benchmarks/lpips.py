"""LPIPS of one pair in the steady state, beside baselines B and C and the floor."""

import math
from functools import partial

import numpy as np
import torch

import splateval
from benchmarks.baselines import build_lpips, export_onnx, onnx_lpips, to_tensor
from benchmarks.inputs import Bench
from benchmarks.timing import interleaved, seconds, show, show_times
from splateval.backends.numba.transforms import POINTS
from splateval.backends.numba.winograd import WinogradConvolution
from splateval.metrics.backbones import load_network
from splateval.metrics.weights import fetch_weights


def _floor(width: int, height: int) -> tuple[float, float]:
    """For a pair: the operations of the matrix products, and the bytes of each level written once and read once."""
    network = load_network("vgg", None)
    sizes = list(zip(network.lengths(height), network.lengths(width), network.channels(), strict=True))
    operations = 0
    for layer, (rows, columns, _) in zip(network.layers, sizes[1:], strict=True):
        if WinogradConvolution.fits(layer):
            operations += 2 * POINTS * math.ceil(rows / 6) * math.ceil(columns / 6) * layer.weight[..., 0, 0].size
        elif layer.weight is not None:
            operations += 2 * rows * columns * layer.weight.size
    return 2 * operations, 2 * 2 * 4 * sum(rows * columns * channels for rows, columns, channels in sizes)


def _rates() -> tuple[float, float]:
    """The best seen of operations and of bytes per second."""
    square, source, target = np.ones((3072, 3072), np.float32), torch.ones(2**27), torch.ones(2**27)
    product = min(seconds(lambda: square @ square) for _ in range(8))
    return 2 * 3072**3 / product, 2 * source.nbytes / min(seconds(lambda: target.copy_(source)) for _ in range(5))


def run(bench: Bench) -> None:
    bench.warm_up()
    weights = fetch_weights("vgg", None)
    peers = {"B": build_lpips(weights), "C": onnx_lpips(export_onnx(weights, bench.folder / "lpips.onnx"))}
    flops, bandwidth = _rates()
    show("Matrix product, and copying", f"{flops / 1e9:.0f} GFLOP/s", f"{bandwidth / 1e9:.0f} GB/s")
    for width, height in ((256, 256), (933, 701), (1600, 1036)):
        if bench.wants(case := f"{width}x{height}"):
            tensors = [to_tensor(image) for image in bench.pair(width, height)]
            rivals = {name: partial(work, *tensors) for name, work in ({"ours": splateval.lpips} | peers).items()}
            values = [work().item() for work in rivals.values()]
            assert max(values) - min(values) < 1e-5, values
            times = interleaved(rivals, bench.repeats, at_least=0.3)
            operations, moved = _floor(width, height)
            show_times(case, times | {"floor": operations / flops + moved / bandwidth})
