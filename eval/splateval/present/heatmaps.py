"""Per-pixel maps as pictures, in which brighter always means worse."""

import io
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from splateval.files import write_atomically

COLOURS = "inferno"


class Scale(NamedTuple):
    """Fixed, so that maps of different methods, views and runs can be compared."""

    label: str
    good: float
    bad: float


SCALES = {
    "error": Scale("Absolute error", 0, 0.25),
    "block-psnr": Scale("PSNR of 8x8 blocks (dB)", 50, 10),
    "ssim": Scale("SSIM", 1, 0),
    "luminance": Scale("SSIM luminance", 1, 0.5),
    "contrast": Scale("SSIM contrast", 1, 0.5),
    "structure": Scale("SSIM structure", 1, 0),
    "lpips": Scale("LPIPS", 0, 0.6),
}


@cache
def palette() -> np.ndarray:
    from matplotlib import colormaps

    return colormaps[COLOURS](np.arange(256), bytes=True)[:, :3]


def levels(values: np.ndarray, kind: str, shape: Sequence[int] | None = None) -> np.ndarray:
    """Indices into the palette. A map that is smaller than the image's `shape` is centred on black."""
    scale = SCALES[kind]
    indices = ((values - scale.good) * (255 / (scale.bad - scale.good)) + 0.5).clip(0, 255).astype(np.uint8)
    margins = np.subtract(shape or values.shape, values.shape)
    return np.pad(indices, [(margin - margin // 2, margin // 2) for margin in margins])


def png_bytes(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.save(output, "PNG", compress_level=1)
    return output.getvalue()


def heatmap_png(values: np.ndarray, kind: str, shape: Sequence[int] | None = None) -> bytes:
    """In 64 shades, which look the same as 256 and take half the space."""
    image = Image.fromarray(levels(values, kind, shape) & np.uint8(0b11111100))
    image.putpalette(palette().tobytes())
    return png_bytes(image)


def save_maps(folder: Path, view: str, maps: dict[str, np.ndarray]) -> None:
    contents = {}
    for kind, values in maps.items():
        numbers = io.BytesIO()
        np.save(numbers, values.astype(np.float32))
        contents[folder / f"{view}.{kind}.png"] = heatmap_png(values, kind)
        contents[folder / f"{view}.{kind}.npy"] = numbers.getvalue()
    write_atomically(contents)
