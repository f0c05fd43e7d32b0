"""The compiled CPU backend, on NumPy arrays."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING

import numpy as np

from splateval.backends.backend import Result, distinct
from splateval.backends.network import Comparison, Network
from splateval.backends.numba import pixels, windows
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.window import Window

if TYPE_CHECKING:
    import torch

    from splateval.backends.numba.stream import Stream

Images = Sequence[np.ndarray]


def _read_only(array: np.ndarray) -> np.ndarray:
    """numba would compile a kernel twice, for writable arrays and for others."""
    view = array.view()
    view.setflags(write=False)
    return view


def _is_planar(image: np.ndarray) -> bool:
    return image.strides[2] > image.strides[1]


def _parts(*images: np.ndarray) -> list[list[np.ndarray]]:
    """The images as contiguous arrays: whole, or channel by channel where that needs no copy."""
    parts = [slice(c, c + 1) for c in range(images[0].shape[2])] if all(map(_is_planar, images)) else [slice(None)]
    return [[_read_only(np.ascontiguousarray(image[..., part])) for image in images] for part in parts]


def _flat(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """All values in one order, which is that of memory if the images share it."""
    if _is_planar(x) and _is_planar(y):
        x, y = x.transpose(2, 0, 1), y.transpose(2, 0, 1)
    return _read_only(x.ravel()), _read_only(y.ravel())


class NumbaBackend:
    """Serves one caller at a time."""

    name = "cpu (compiled)"
    batches_ahead = 0
    xp: ModuleType = np

    def __init__(self, threads: int, fast: bool = False) -> None:
        """`fast` lets `feature_distances` multiply 16-bit integers."""
        self._pool, self._fast = ThreadPool(threads), fast
        self._streams: dict[tuple[Network, bool], Stream] = {}

    def upload(self, image: np.ndarray) -> np.ndarray:
        return image

    def download(self, values: np.ndarray) -> Callable[[], np.ndarray]:
        return lambda: values

    def to_torch(self, array: np.ndarray) -> torch.Tensor:
        import torch

        return torch.from_numpy(np.require(array, requirements="W"))

    def from_torch(self, tensor: torch.Tensor) -> np.ndarray:
        return tensor.detach().numpy()

    def run(self, work: Callable[[], Result]) -> Result:
        return work()

    def error_means(self, x: Images, y: Images, power: int) -> np.ndarray:
        return np.array([pixels.power_means(self._pool, *pair, power, False)[0] for pair in map(_flat, x, y)])

    def error_and_signal(self, x: Images, y: Images) -> np.ndarray:
        return np.array([pixels.power_means(self._pool, *pair, 2, True) for pair in map(_flat, x, y)])

    def channel_errors(self, x: Images, y: Images) -> np.ndarray:
        return self._means(x, y, pixels.channel_sums, x[0].shape[0] * x[0].shape[1])

    def pixel_products(self, x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        cross, dot = np.empty((2, *x.shape[:2]), np.float32)
        x, y = _read_only(x), _read_only(y)
        self._pool.run(pixels.pixel_products, x, y, cross, dot, scratch=3 * x.shape[1], dtype=np.float64)
        return cross, dot

    def halve(self, image: np.ndarray, pad_odd: bool) -> np.ndarray:
        height, width, channels = image.shape
        top, left = (height % 2, width % 2) if pad_odd else (0, 0)
        parts = _parts(image)
        halved = np.empty((len(parts), (height + top) // 2, (width + left) // 2, channels // len(parts)), np.float32)
        for (part,), output in zip(parts, halved, strict=True):
            self._pool.run(pixels.halve, part, top, left, output, scratch=(width + 1) * channels, tasks=part.size >> 18)
        return halved[0] if len(parts) == 1 else halved[..., 0].transpose(1, 2, 0)

    def window_means(self, x: Images, y: Images, window: Window, c1: float, c2: float) -> np.ndarray:
        height, width = map(window.output_length, x[0].shape[:2])
        return self._means(x, y, lambda pool, a, b: windows.window_sums(pool, a, b, window, c1, c2), height * width)

    def window_map(self, x: np.ndarray, y: np.ndarray, window: Window, c1: float, c2: float) -> np.ndarray:
        return self._window_map(x, y, window, c1, c2, variances=False)

    def window_variances(self, image: np.ndarray, window: Window) -> np.ndarray:
        return self._window_map(image, image, window, 1, 1, variances=True) / 4

    def _window_map(
        self, x: np.ndarray, y: np.ndarray, window: Window, c1: float, c2: float, variances: bool
    ) -> np.ndarray:
        values = np.empty((*map(window.output_length, x.shape[:2]), x.shape[2]), np.float32)
        a, b = (_read_only(np.ascontiguousarray(image)) for image in (x, y))
        windows.window_sums(self._pool, a, b, window, c1, c2, values.reshape(len(values), -1), variances)
        return values

    def enlarge(self, maps: np.ndarray, height: int, width: int) -> np.ndarray:
        from PIL import Image

        enlarged = (Image.fromarray(plane).resize((width, height), Image.Resampling.BILINEAR) for plane in maps)
        return np.stack([np.asarray(image) for image in enlarged])

    def mscn_sums(
        self, image: np.ndarray, data_range: float, border: str, block: int | None, residues: bool = False
    ) -> np.ndarray:
        from splateval.backends.numba.mscn import mscn_sums

        return mscn_sums(self._pool, image, data_range, border, block, residues)

    def feature_distances(self, x: Images, y: Images, network: Network, comparison: Comparison) -> list[np.ndarray]:
        return self._stream(network, self._fast).distances(*distinct(x, y), comparison)

    def feature_moments(
        self, x: Images, y: Images, network: Network, gain: np.ndarray, offset: np.ndarray
    ) -> list[np.ndarray]:
        from splateval.backends.numba.moments import level_moments

        images, pairs = distinct(x, y)
        levels = [0, *(level for level, layer in enumerate(network.layers, start=1) if layer.head is not None)]
        channels = {level: network.channels()[level] for level in levels}
        bands = self._stream(network, fast=False).bands(images, gain, offset)
        inputs, *others = level_moments(self._pool, bands, pairs, channels)
        inputs[..., 0] -= 2 * offset
        return [inputs / gain[:, None] ** [1, 1, 2, 2], *others]

    def _stream(self, network: Network, fast: bool) -> Stream:
        from splateval.backends.numba.stream import Stream

        if (network, fast) not in self._streams:
            self._streams[network, fast] = Stream(network, self._pool, fast)
        return self._streams[network, fast]

    def _means(self, x: Images, y: Images, sums: Callable[..., np.ndarray], count: int) -> np.ndarray:
        pairs = zip(x, y, strict=True)
        return np.array([np.concatenate([sums(self._pool, *part) for part in _parts(*pair)]) for pair in pairs]) / count
