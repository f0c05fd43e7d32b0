"""Turns a dataset's photos into ground truth, byte for byte as the 3DGS code does."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from splateval.errors import InputError
from splateval.scenes.cameras.reading import reading


@contextmanager
def _open(path: Path) -> Iterator[Image.Image]:
    with reading(path, "an image"), warnings.catch_warnings():
        warnings.simplefilter("ignore", Image.DecompressionBombWarning)
        try:
            with Image.open(path) as image:
                yield image
        except (Image.DecompressionBombError, SyntaxError) as error:
            raise ValueError(error) from error


def photo_size(path: Path) -> tuple[int, int]:
    with _open(path) as image:
        return image.size


def has_alpha(path: Path) -> bool:
    with _open(path) as image:
        return image.has_transparency_data


def scaled_size(width: int, height: int, resolution: float) -> tuple[int, int]:
    """3DGS's -r: 1, 2, 4 and 8 divide, another number is the width, and -1 limits the width to 1600."""
    if resolution in (1, 2, 4, 8):
        return round(width / resolution), round(height / resolution)
    scale = max(1, width / 1600) if resolution == -1 else width / resolution
    return int(width / scale), int(height / scale)


def read_photo(path: Path, size: tuple[int, int], background: tuple[float, float, float] | None) -> np.ndarray:
    """(height, width, 3) bytes. Without a background, alpha is dropped. Rotation tags are ignored."""
    with _open(path) as stored:
        if stored.mode.startswith(("I", "F")):
            raise InputError(f"{path} has more than 8 bits of grey, which 3DGS misreads. Save it as 8-bit RGB.")
        image = stored
        if background is not None and stored.has_transparency_data:
            values = np.asarray(stored.convert("RGBA")) / 255.0
            composite = values[..., :3] * values[..., 3:] + np.array(background) * (1 - values[..., 3:])
            image = Image.fromarray((composite * 255.0).astype(np.uint8))  # cut down, not rounded
        elif stored.mode not in ("RGB", "RGBA", "L"):
            image = stored.convert("RGBA" if stored.has_transparency_data else "RGB")
        if image.size != size:
            image = image.resize(size, Image.Resampling.BICUBIC)
        return np.asarray(image if image.mode == "RGB" else image.convert("RGB"))
