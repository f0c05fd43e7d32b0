"""Runs a tiny fixed pair through a GPU, to see that it works and gives the known values."""

import warnings

import numpy as np

from splateval.backends.network import Comparison, Layer, Network
from splateval.backends.torch.backend import TorchBackend
from splateval.backends.window import Window

WINDOW, C1, C2 = Window((1 / 16, 4 / 16, 6 / 16, 4 / 16, 1 / 16), "zero"), 2.55**2, 7.65**2
COMPARISON = Comparison(np.full(3, 1 / 64, np.float32), np.full(3, -2, np.float32), 0, 1e-10)
# The mean squared error, similarity and feature distance. A test derives them in float64, without a backend.
KNOWN = (494.3935185, 0.9480217378, 0.0538379171)
_TOLERANCE, _HALF_TOLERANCE = 1e-4, 2e-2


def _waves(*shape: int) -> np.ndarray:
    """Irregular values from -1 to 1 that need no random generator."""
    return np.sin(np.arange(np.prod(shape), dtype=np.float64) ** 1.5).reshape(shape).astype(np.float32)


def fixed_pair() -> tuple[np.ndarray, np.ndarray]:
    first, second = _waves(2, 40, 36, 3)
    return np.rint(128 + 90 * first + 30 * second).astype(np.uint8), np.rint(128 + 100 * first).astype(np.uint8)


def fixed_network() -> Network:
    first = Layer(3, 1, 1, weight=_waves(32, 3, 3, 3) / 4, bias=_waves(32) / 8)
    last = Layer(3, 1, 1, weight=_waves(32, 32, 3, 3) / 12, bias=_waves(32) / 8, head=np.abs(_waves(32)))
    return Network((first, Layer(2, 2), last))


def _measure(backend: TorchBackend) -> list[float]:
    x, y = ([backend.upload(image)] for image in fixed_pair())
    values = (
        backend.error_means(x, y, 2),
        backend.window_means(x, y, WINDOW, C1, C2)[..., 1],
        backend.feature_distances(x, y, fixed_network(), COMPARISON)[0],
    )
    return [float(backend.download(value)().mean()) for value in values]


def find_fault(device: str, half: bool) -> str | None:
    """What is wrong with the device, as a sentence."""
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # torch's own warning about an old GPU would repeat the fault at length
            backend = TorchBackend(device, half=half, band_bytes=1)  # the lowest bands, to cross their borders
            found = backend.run(lambda: _measure(backend))
    except Exception as error:  # each layer of a GPU's software fails in its own way
        cause = str(error.__cause__ or error).partition("\n")[0].rstrip(".")
        remedy = " Install a build of torch that supports this GPU." if "no kernel image" in cause else ""
        return f"its self-check failed ({cause or type(error).__name__}).{remedy}"
    tolerances = (_TOLERANCE, _TOLERANCE, _HALF_TOLERANCE if half else _TOLERANCE)
    for name, value, known, tolerance in zip(
        ("error", "similarity", "distance"), found, KNOWN, tolerances, strict=True
    ):
        if not abs(value / known - 1) <= tolerance:
            return f"its self-check gave the {name} {value:.7g} instead of {known:.7g}."
    return None
