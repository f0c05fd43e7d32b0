"""Streams images through a network in row bands, keeping only a ring of rows per level."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from splateval.backends.network import Band, Comparison, Layer, Network, schedule
from splateval.backends.numba.direct import DirectConvolution
from splateval.backends.numba.features import MaxPooling, compare_features
from splateval.backends.numba.moments import L2Pooling
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import ROWS, pack, whole_panels
from splateval.backends.numba.ring import Ring
from splateval.backends.numba.simd import aligned_zeros
from splateval.backends.numba.winograd import WinogradConvolution

Operation = DirectConvolution | WinogradConvolution | MaxPooling | L2Pooling

_packing = threading.Lock()
_packed: dict[tuple[Layer, bool], Operation] = {}


def _stored_channels(network: Network) -> list[int]:
    first, *others = network.channels()
    return [first, *map(whole_panels, others)]


def _operation(layer: Layer, input_channels: int, pool: ThreadPool, fast: bool) -> Operation:
    if layer.weight is None:
        return L2Pooling(layer) if layer.l2 else MaxPooling(layer)
    if WinogradConvolution.fits(layer):
        return WinogradConvolution(layer, pool, fast)
    return DirectConvolution(layer, input_channels)


def _operations(network: Network, pool: ThreadPool, fast: bool) -> list[Operation]:
    """A layer's operation is made once for all streams and networks, since its packed weights are large."""
    with _packing:
        for layer, channels in zip(network.layers, _stored_channels(network), strict=False):
            if (layer, fast) not in _packed:
                _packed[layer, fast] = _operation(layer, channels, pool, fast)
        return [_packed[layer, fast] for layer in network.layers]


class _Plan(NamedTuple):
    shape: tuple[int, ...]
    bands: list[Band]
    rings: list[Ring]


class Stream:
    """One network on one pool. The rings are reused for as long as the images keep their shape."""

    def __init__(self, network: Network, pool: ThreadPool, fast: bool = False) -> None:
        self._network, self._pool = network, pool
        self._operations = _operations(network, pool, fast)
        layers = enumerate(network.layers, start=1)
        self._heads = {level: pack(layer.head[None]).ravel() for level, layer in layers if layer.head is not None}
        self._plan = _Plan((), [], [])

    def bands(
        self, images: Sequence[np.ndarray], gain: np.ndarray, offset: np.ndarray
    ) -> Iterator[tuple[int, Ring, int, int]]:
        """(level, ring, start, stop) for each band. Its rows stay in the ring until the next is asked for."""
        height, width = images[0].shape[:2]
        if self._plan.shape != (len(images), height, width):
            self._plan = _Plan((), [], [])  # frees the old rings first
            self._plan = self._make_plan(len(images), height, width)
        _, bands, rings = self._plan
        gain, offset = np.tile(gain, (width, 1)), np.tile(offset, (width, 1))
        for level, start, stop in bands:
            ring = rings[level]
            if level == 0:
                slots = np.arange(start, stop) % (ring.data.shape[1] - 1)
                for image, rows in zip(images, ring.data, strict=True):
                    rows[slots, ring.margin : ring.margin + width] = image[start:stop] * gain + offset
            else:
                self._operations[level - 1](self._pool, rings[level - 1], ring, start, stop)
            yield level, ring, start, stop

    def distances(self, images: Sequence[np.ndarray], pairs: np.ndarray, comparison: Comparison) -> list[np.ndarray]:
        heights, widths = map(self._network.lengths, images[0].shape[:2])
        maps = {level: np.empty((len(pairs), heights[level], widths[level]), np.float32) for level in self._heads}
        guards = np.float32(comparison.inside_root), np.float32(comparison.outside_root)
        for level, ring, start, stop in self.bands(images, comparison.gain, comparison.offset):
            if level in maps:
                self._pool.run(compare_features, ring, start, stop, pairs, self._heads[level], *guards, maps[level])
        return list(maps.values())

    def _make_plan(self, images: int, height: int, width: int) -> _Plan:
        network = self._network
        heights, widths = network.lengths(height), network.lengths(width)
        steps = [op.step(images, length, self._pool) for op, length in zip(self._operations, widths[1:], strict=True)]
        # Feed as many rows as the first layer that works in batches takes.
        wanted = (step * round(height / rows) for step, rows in zip(steps, heights[1:], strict=True) if step > 1)
        feed = next(wanted, 4 * ROWS)
        bands = list(schedule(network, height, [feed, *steps]))
        rings = []
        for level, (slots, channels) in enumerate(zip(self._rows_alive(bands), _stored_channels(network), strict=True)):
            reader = network.layers[min(level, len(steps) - 1)]
            columns = widths[level] + 2 * reader.padding + ROWS * reader.stride
            rings.append(
                Ring(aligned_zeros(images, slots + 1, columns, channels), heights[level], widths[level], reader.padding)
            )
        return _Plan((images, height, width), bands, rings)

    def _rows_alive(self, bands: list[Band]) -> list[int]:
        """The most rows that each level holds at once."""
        layers = self._network.layers
        oldest, most = [0] * (len(layers) + 1), [0] * (len(layers) + 1)
        for level, start, stop in bands:
            most[level] = max(most[level], stop - (start if level == len(layers) else min(start, oldest[level])))
            if level:
                oldest[level - 1] = max(0, layers[level - 1].rows_read(stop, stop + 1).start)
        return most
