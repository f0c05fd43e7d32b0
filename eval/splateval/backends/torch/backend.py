"""The torch backend. Everything works in row bands, and nothing waits for the device."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain, groupby
from types import ModuleType

import numpy as np
import torch
from torch.nn import functional

from splateval.backends.backend import Result, distinct
from splateval.backends.network import Comparison, Network
from splateval.backends.precision import exact_convolutions
from splateval.backends.torch import features, stream
from splateval.backends.torch.features import sum_pixels
from splateval.backends.torch.mscn import mscn_sums
from splateval.backends.torch.windows import local_moments, padded
from splateval.backends.window import Window, similarity
from splateval.errors import DeviceError

Images = Sequence[torch.Tensor]

_MIB = 2**20
_FEWEST_ROWS = 16
# Bytes alive for each input value of a band; measured on the CPU, with room for cuDNN's workspace.
_NETWORK_BYTES, _WINDOW_BYTES, _ERROR_BYTES = 512, 96, 32
# A CPU is fastest with bands near its cache's size, and Apple's GPUs share their memory with everything else.
_MOST_BYTES = {"cpu": 192 * _MIB, "mps": 1024 * _MIB}
_MOST_GPU_BYTES, _FEWEST_BYTES = 6144 * _MIB, 16 * _MIB
# cuDNN, cuBLAS, MIOpen and MPS do not raise torch's own class.
_LACK_OF_MEMORY = re.compile(r"out of memory|ALLOC(ATION)?_?FAILED|unable to find (an engine|a valid cuDNN)", re.I)
_DEVICE_FAULT = re.compile(r"\b(CUDA|HIP|cuDNN|cuFFT|cusolver) (\w+ )?error|CU(DNN|BLAS)_STATUS|miopenStatus", re.I)


def _floats(values: torch.Tensor) -> torch.Tensor:
    return values if values.dtype == torch.float64 else values.float()


class _Rows:
    """Reads bands of rows as (images, channels, rows, width) floats.

    The images are split once, since the gradient of every slice would be as large as its whole image.
    """

    def __init__(self, images: Images, step: int) -> None:
        self._step = step
        planes = [image.permute(2, 0, 1) for image in images]
        self._pieces = list(zip(*(p.split(step, 1) if step < p.shape[1] else [p] for p in planes), strict=True))

    def __call__(self, start: int, stop: int, layout: torch.memory_format = torch.preserve_format) -> torch.Tensor:
        parts = []
        for place in range(start // self._step, min(-(-stop // self._step), len(self._pieces))):
            low, high = max(start - place * self._step, 0), stop - place * self._step
            pieces = [p[:, low:high] if low or high < p.shape[1] else p for p in self._pieces[place]]
            parts.append(torch.stack(pieces) if len(pieces) > 1 else pieces[0][None])
        rows = torch.cat(parts, 2) if len(parts) > 1 else parts[0]
        return rows.to(torch.promote_types(rows.dtype, torch.float32), memory_format=layout)


class TorchBackend:
    batches_ahead = 1
    xp: ModuleType = torch

    def __init__(self, device: str | torch.device, *, half: bool = False, band_bytes: int | None = None) -> None:
        """`half` runs networks in float16. `band_bytes` bounds the working memory."""
        self.device = torch.device(device)
        self._half = half
        self._is_cuda = self.device.type == "cuda"
        self._band_bytes, self._halvings = band_bytes, 0
        self.name = f"{self.device.type} (torch)"
        if self._is_cuda:
            with self._device_errors():
                self.name = f"{'rocm' if torch.version.hip else 'cuda'} ({torch.cuda.get_device_name(self.device)})"

    @property
    def band_bytes(self) -> int:
        """Follows the memory that is free at the moment, since a training job may hold the rest, and may grow."""
        most = self._band_bytes or _MOST_BYTES.get(self.device.type, _MOST_GPU_BYTES)
        if self._is_cuda and not self._band_bytes:
            cached = torch.cuda.memory_reserved(self.device) - torch.cuda.memory_allocated(self.device)
            most = min(most, (torch.cuda.mem_get_info(self.device)[0] + cached) // 2)
        return most >> self._halvings

    @contextmanager
    def _device_errors(self) -> Iterator[None]:
        """A GPU reports a fault late, in whichever call comes next."""
        try:
            yield
        except RuntimeError as error:
            if not _DEVICE_FAULT.search(str(error)):
                raise
            cause = str(error).partition("\n")[0].rstrip(".")
            raise DeviceError(f"{self.device} failed: {cause}. Run again to resume, or use --device cpu.") from error

    def upload(self, image: np.ndarray) -> torch.Tensor:
        tensor = torch.from_numpy(np.require(image, requirements=["W", "C"]))
        return (tensor.pin_memory() if self._is_cuda else tensor).to(self.device, non_blocking=self._is_cuda)

    def download(self, values: torch.Tensor) -> Callable[[], np.ndarray]:
        with self._device_errors():
            host = values.detach().to("cpu", non_blocking=self._is_cuda)
            copied = torch.cuda.current_stream(self.device).record_event() if self._is_cuda else None

        def wait() -> np.ndarray:
            with self._device_errors():
                if copied is not None:
                    copied.synchronize()
            return host.numpy()

        return wait

    def to_torch(self, array: torch.Tensor) -> torch.Tensor:
        return array

    def from_torch(self, tensor: torch.Tensor) -> torch.Tensor:
        return tensor

    def run(self, work: Callable[[], Result]) -> Result:
        """The next work starts with full bands again: this one's need for memory says little about it."""
        with self._device_errors(), torch.no_grad(), torch.cuda.device(self.device) if self._is_cuda else nullcontext():
            try:
                while True:
                    try:
                        return work()
                    except RuntimeError as error:
                        if not _LACK_OF_MEMORY.search(str(error)):
                            raise
                    if self._halvings and self.band_bytes <= _FEWEST_BYTES:
                        raise DeviceError(f"{self.device} is out of memory. Free some, or use --device cpu.")
                    self._halvings += 1
                    torch.cuda.empty_cache()
            finally:
                self._halvings = 0

    def error_means(self, x: Images, y: Images, power: int) -> torch.Tensor:
        return self._channel_means(lambda a, b: (a - b).abs() if power == 1 else _squared_error(a, b), x, y).mean(1)

    def error_and_signal(self, x: Images, y: Images) -> torch.Tensor:
        return torch.stack([self.error_means(x, y, 2), self._channel_means(torch.square, y).mean(1)], 1)

    def channel_errors(self, x: Images, y: Images) -> torch.Tensor:
        return self._channel_means(_squared_error, x, y)

    def _channel_means(self, function: Callable[..., torch.Tensor], *sides: Images) -> torch.Tensor:
        height, width, _ = sides[0][0].shape
        step = self._pixel_rows(sides[0], _ERROR_BYTES)
        readers = [_Rows(images, step) for images in sides]
        bands = ([read(start, start + step) for read in readers] for start in range(0, height, step))
        return torch.stack([sum_pixels(function(*band)) for band in bands]).sum(0) / (height * width)

    def pixel_products(self, x: torch.Tensor, y: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        x, y = _floats(x), _floats(y)
        dot, squares = (x * y).sum(-1), (y * y).sum(-1)
        # |x|²|y|² - dot² would cancel in float32; the part of x - y that is normal to y does not.
        gap = x - y
        normal = gap - y * ((gap * y).sum(-1) / squares.clamp_min(1e-30))[..., None]
        return torch.linalg.vector_norm(normal, dim=-1) * squares.sqrt() * (x != 0).any(-1), dot

    def halve(self, image: torch.Tensor, pad_odd: bool) -> torch.Tensor:
        padding = (image.shape[0] % 2, image.shape[1] % 2) if pad_odd else (0, 0)
        return functional.avg_pool2d(_floats(image).permute(2, 0, 1), 2, padding=padding).permute(1, 2, 0)

    def window_means(self, x: Images, y: Images, window: Window, c1: float, c2: float) -> torch.Tensor:
        sums = [torch.stack([sum_pixels(v) for v in maps], -1) for maps in self._window_bands(x, y, window, c1, c2)]
        height, width = map(window.output_length, x[0].shape[:2])
        return torch.stack(sums).sum(0) / (height * width)

    def window_map(self, x: torch.Tensor, y: torch.Tensor, window: Window, c1: float, c2: float) -> torch.Tensor:
        return torch.cat([both[0] for _, both in self._window_bands([x], [y], window, c1, c2)], 1).permute(1, 2, 0)

    def window_variances(self, image: torch.Tensor, window: Window) -> torch.Tensor:
        return local_moments(padded(_floats(image).permute(2, 0, 1)[None], window), window.taps)[1][0].permute(1, 2, 0)

    def enlarge(self, maps: torch.Tensor, height: int, width: int) -> torch.Tensor:
        return functional.interpolate(maps[:, None], (height, width), mode="bilinear")[:, 0]

    def mscn_sums(
        self, image: torch.Tensor, data_range: float, border: str, block: int | None, residues: bool = False
    ) -> torch.Tensor:
        return mscn_sums(image, data_range, border, block, residues)

    def feature_distances(self, x: Images, y: Images, network: Network, comparison: Comparison) -> list[torch.Tensor]:
        images, pairs = distinct(x, y)
        with exact_convolutions(self.device):
            bands = self._feature_bands(images, network, comparison.gain, comparison.offset, self._half)
            return features.distances(bands, pairs, comparison)

    def feature_moments(
        self, x: Images, y: Images, network: Network, gain: np.ndarray, offset: np.ndarray
    ) -> list[torch.Tensor]:
        images, pairs = distinct(x, y)
        step = self._pixel_rows(images, _ERROR_BYTES)
        read = _Rows(images, step)
        own = ((None, [read(top, top + step).expand(-1, 3, -1, -1)]) for top in range(0, len(images[0]), step))
        with exact_convolutions(self.device):
            return features.moments(chain(own, self._feature_bands(images, network, gain, offset, half=False)), pairs)

    def _feature_bands(
        self, images: Images, network: Network, gain: np.ndarray, offset: np.ndarray, half: bool
    ) -> Iterator[features.Band]:
        gains, offsets = (self.upload(values)[:, None, None] for values in (gain, offset))
        height = len(images[0])
        band_rows = self._band_rows(len(images) * images[0].shape[1] * 3 * _NETWORK_BYTES)
        if torch.is_grad_enabled() and any(image.requires_grad for image in images):  # every band is kept anyway
            band_rows = height

        def read_rows(read: _Rows, start: int, stop: int) -> torch.Tensor:
            return read(start, stop) * gains + offsets

        # In a batch of its own, the ground truth costs no backward pass.
        batches = (list(batch) for _, batch in groupby(images, lambda image: image.requires_grad))
        readers = [partial(read_rows, _Rows(batch, band_rows)) for batch in batches]
        streams = [stream.tapped_bands(read, height, network, band_rows, half) for read in readers]
        for layer, first in streams[0]:
            yield layer, [first, *(next(other)[1] for other in streams[1:])]
            del first

    def _band_rows(self, bytes_per_row: int) -> int:
        return max(self.band_bytes // (bytes_per_row * _FEWEST_ROWS), 1) * _FEWEST_ROWS

    def _pixel_rows(self, images: Images, bytes_per_value: int) -> int:
        # On the CPU, many cheap passes run fastest over a band that stays in cache.
        share = 8 if self.device.type == "cpu" else 1
        return self._band_rows(len(images) * images[0].shape[1] * images[0].shape[2] * bytes_per_value * share)

    def _window_bands(
        self, x: Images, y: Images, window: Window, c1: float, c2: float
    ) -> Iterator[tuple[torch.Tensor, torch.Tensor]]:
        height, reach = len(x[0]), len(window.taps) - 1
        step, length = self._pixel_rows(x, _WINDOW_BYTES), window.output_length(height)
        readers = _Rows(x, step), _Rows(y, step)
        signs = torch.arange(1.0, -2, -2, device=self.device).view(2, 1, 1, 1, 1)
        for start in range(0, length, step):
            stop = min(start + step, length)
            # Whole margins are read and then cut, so that a mirror always has enough rows.
            first, last = max(start - reach, 0), min(stop + reach, height)
            a, b = (read(first, last, torch.contiguous_format) for read in readers)
            if window.needs_float64 and x[0].is_floating_point() and self.device.type != "mps":  # which has no float64
                a, b = a.double(), b.double()
            rows = padded(torch.addcmul(a, signs, b).flatten(0, 1).contiguous(), window)  # a + b, then a - b
            means, variances = local_moments(rows[:, :, start - first : stop - first + reach], window.taps)
            of_variances = similarity(*_halves(variances), c2)
            yield of_variances, of_variances * similarity(*_halves(means * means), c1)


def _halves(values: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    first, second = values.chunk(2)
    return first, second


def _squared_error(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    return functional.mse_loss(x, y, reduction="none")
