"""Streams images through a network in row bands, keeping only a ring of rows per level."""

import threading
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from splateval.backends.network import Band, Comparison, Layer, Network, schedule
from splateval.backends.numba.averaging import errors_average_out
from splateval.backends.numba.direct import DirectConvolution
from splateval.backends.numba.features import MaxPooling, compare_features
from splateval.backends.numba.moments import L2Pooling
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import ROWS, pack, whole_panels
from splateval.backends.numba.ring import Ring, allocate_together
from splateval.backends.numba.spinning import SpinningPool
from splateval.backends.numba.winograd import WinogradConvolution

Operation = DirectConvolution | WinogradConvolution | MaxPooling | L2Pooling

_packing = threading.Lock()
_packed: dict[tuple[Layer, bool], Operation] = {}


def _operation(layer: Layer, input_channels: int, pool: ThreadPool, int16: bool) -> Operation:
    """Made once for all streams and networks, since packed weights are large."""
    if layer.weight is None:
        return L2Pooling(layer) if layer.l2 else MaxPooling(layer)
    with _packing:
        if (layer, int16) not in _packed:
            if WinogradConvolution.fits(layer):
                _packed[layer, int16] = WinogradConvolution(layer, pool, int16)
            else:
                _packed[layer, int16] = DirectConvolution(layer, input_channels)
        return _packed[layer, int16]


class _Plan(NamedTuple):
    key: tuple[int, int, int, bool]  # the arguments that it was made for
    operations: list[Operation]
    bands: list[Band]
    rings: list[Ring]


class Stream:
    """One network on one pool. The rings are reused for as long as the images keep their shape."""

    def __init__(self, network: Network, pool: ThreadPool, fast: bool = False) -> None:
        self._network, self._pool, self._fast = network, pool, fast
        layers = enumerate(network.layers, start=1)
        self._heads = {level: pack(layer.head[None]).ravel() for level, layer in layers if layer.head is not None}
        self._plan: _Plan | None = None
        self._spinning = SpinningPool(pool.size)

    def bands(
        self, images: Sequence[np.ndarray], gain: np.ndarray, offset: np.ndarray
    ) -> Iterator[tuple[int, Ring, int, int]]:
        """(level, ring, start, stop) for each band. Its rows stay in the ring until the next is asked for."""
        return self._bands(self._pool, images, gain, offset, int16=False)

    def _bands(
        self, pool: ThreadPool, images: Sequence[np.ndarray], gain: np.ndarray, offset: np.ndarray, int16: bool
    ) -> Iterator[tuple[int, Ring, int, int]]:
        height, width = images[0].shape[:2]
        if self._plan is None or self._plan.key != (len(images), height, width, int16):
            self._plan = None  # frees the old rings first
            self._plan = self._make_plan(len(images), height, width, int16)
        _, operations, bands, rings = self._plan
        gain, offset = np.tile(gain, (width, 1)), np.tile(offset, (width, 1))
        layers, pooled_early = self._network.layers, set()
        for level, start, stop in bands:
            ring, operation = rings[level], operations[level - 1]
            if level == 0:
                slots = np.arange(start, stop) % (ring.data.shape[1] - 1)
                for image, rows in zip(images, ring.data, strict=True):
                    rows[slots, ring.margin : ring.margin + width] = image[start:stop] * gain + offset
            elif isinstance(operation, WinogradConvolution) and level < len(layers) and layers[level].halves:
                operation(pool, rings[level - 1], ring, start, stop, pooled=rings[level + 1])
                pooled_early.add(level + 1)
            elif level not in pooled_early:
                operation(pool, rings[level - 1], ring, start, stop)
            yield level, ring, start, stop

    def distances(self, images: Sequence[np.ndarray], pairs: np.ndarray, comparison: Comparison) -> list[np.ndarray]:
        """A pair takes 16-bit products only if it suits them, whatever else is in the batch."""
        int16 = {self._fast and errors_average_out(images[x], images[y], comparison.gain) for x, y in pairs}
        if len(int16) == 1:
            return self._distances(images, pairs, comparison, int16.pop())
        alone = [self.distances([images[x], images[y]], np.array([[0, 1]]), comparison) for x, y in pairs]
        return [np.concatenate(maps) for maps in zip(*alone, strict=True)]

    def _distances(
        self, images: Sequence[np.ndarray], pairs: np.ndarray, comparison: Comparison, int16: bool
    ) -> list[np.ndarray]:
        heights, widths = map(self._network.lengths, images[0].shape[:2])
        maps = {level: np.empty((len(pairs), heights[level], widths[level]), np.float32) for level in self._heads}
        guards = comparison.inside_root, comparison.outside_root
        for level, ring, start, stop in self._bands(self._spinning, images, comparison.gain, comparison.offset, int16):
            if level in maps:
                compare_features(self._spinning, ring, start, stop, pairs, self._heads[level], *guards, maps[level])
        return list(maps.values())

    def _make_plan(self, images: int, height: int, width: int, int16: bool) -> _Plan:
        network, pool = self._network, self._pool
        heights, widths = network.lengths(height), network.lengths(width)
        first, *others = network.channels()
        channels = [first, *map(whole_panels, others)]
        operations = [_operation(layer, channels[level], pool, int16) for level, layer in enumerate(network.layers)]
        steps = [operation.step(images, length, pool) for operation, length in zip(operations, widths[1:], strict=True)]
        # Feed as many rows as the first layer that works in batches takes.
        wanted = (step * round(height / rows) for step, rows in zip(steps, heights[1:], strict=True) if step > 1)
        feed = next(wanted, 4 * ROWS)
        bands = list(schedule(network, height, [feed, *steps]))
        readers = [*network.layers, network.layers[-1]]  # the last level has none, so any will do
        shapes = []
        for level, (slots, reader) in enumerate(zip(self._rows_alive(bands), readers, strict=True)):
            columns = widths[level] + 2 * reader.padding + ROWS * reader.stride
            shapes.append((images, slots + 1, columns, channels[level]))
        rings = list(map(Ring, allocate_together(shapes), heights, widths, [reader.padding for reader in readers]))
        return _Plan((images, height, width, int16), operations, bands, rings)

    def _rows_alive(self, bands: list[Band]) -> list[int]:
        """The most rows that each level holds at once."""
        layers = self._network.layers
        oldest, most = [0] * (len(layers) + 1), [0] * (len(layers) + 1)
        for level, start, stop in bands:
            first = start if level == len(layers) else min(start, oldest[level])
            most[level] = max(most[level], stop - first)
            if level > 0:
                oldest[level - 1] = max(0, layers[level - 1].rows_read(stop, stop + 1).start)
        return most
