"""Convolution of any size and stride, with bias and ReLU."""

from typing import Any

import numpy as np

from splateval.backends.network import Layer
from splateval.backends.numba.jit import kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import ROWS, accumulate, pack
from splateval.backends.numba.ring import Ring, claim_row, locate
from splateval.backends.numba.simd import PANEL, aligned_zeros, load_panel, maximum, store


class DirectConvolution:
    def __init__(self, layer: Layer, input_channels: int) -> None:
        """`input_channels` counts the zero channels that fill up the input's last panel too."""
        assert layer.weight is not None and layer.bias is not None
        weight = np.pad(layer.weight, [(0, 0), (0, input_channels - layer.weight.shape[1]), (0, 0), (0, 0)])
        packed = pack(weight.transpose(2, 3, 1, 0).reshape(-1, len(weight)))
        self._weights = aligned_zeros(*packed.shape)
        self._weights[:] = packed
        self._bias = pack(layer.bias[None]).ravel()
        self._geometry = (layer.size, layer.stride, layer.padding)

    def step(self, images: int, width: int, pool: ThreadPool) -> int:
        return 1

    def __call__(self, pool: ThreadPool, source: Ring, target: Ring, start: int, stop: int) -> None:
        pool.run(_convolve, source, target, start, stop, self._weights, self._bias, *self._geometry)


@kernel
def _convolve(
    counter: Any, _: Any, source: Any, target: Any, start: int, stop: int, weights: Any, bias: Any, size: int,
    stride: int, padding: int,
) -> None:  # fmt: skip
    inputs, outputs = source.data.shape[3], target.data.shape[3]
    depth = size * inputs  # one row of the filter meets a contiguous run of the input
    while True:
        image, row = claim_row(counter, start, stop)
        if image >= len(source.data):
            return
        output = locate(target, image, row, 0)
        for column in range(0, target.width, ROWS):
            for channel in range(0, outputs, PANEL):
                offset = load_panel(bias, channel)
                sums = (offset, offset, offset, offset, offset, offset)
                for line in range(size):
                    at = locate(source, image, row * stride - padding + line, column * stride - padding)
                    panel = (channel * size + line * PANEL) * depth
                    sums = accumulate(sums, source.data, at, stride * inputs, weights, panel, depth, panel, 0)
                for pixel in range(ROWS):
                    if column + pixel < target.width:
                        store(target.data, output + (column + pixel) * outputs + channel, maximum(sums[pixel], 0))
