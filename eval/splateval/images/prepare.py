"""Crops, aligns, masks and converts a pair before it is scored."""

from typing import NamedTuple

import numpy as np

from splateval.errors import ImageError
from splateval.images.options import Preparation
from splateval.images.picture import Picture

_BT601 = np.array([0.299, 0.587, 0.114])
_EMPTY_MASK = "the mask is empty. Its white pixels mark what is scored; --skip-empty-masks leaves such views out."


class Pair(NamedTuple):
    """Two arrays of one shape and type. `inside` marks the masked-in pixels, for policies that count only those.

    `corner` is where the scored rectangle starts in the ground truth, and `mask` has the weights within it.
    """

    render: np.ndarray
    truth: np.ndarray
    data_range: float
    inside: np.ndarray | None = None
    shift: tuple[int, int] | None = None
    coverage: float | None = None
    corner: tuple[int, int] = (0, 0)
    mask: np.ndarray | None = None


def check_sizes(render: tuple[int, int], truth: tuple[int, int], preparation: Preparation) -> None:
    if render != truth and not preparation.center_crop:
        raise ImageError(
            f"the render is {render[0]}x{render[1]} but the ground truth is {truth[0]}x{truth[1]}."
            " Render at the same size, or crop both with --center-crop."
        )
    if preparation.roi or preparation.crop_border:
        _region(min(render[0], truth[0]), min(render[1], truth[1]), preparation)


def prepare(render: Picture, truth: Picture, mask: np.ndarray | None, preparation: Preparation) -> Pair:
    check_sizes(render.pixels.shape[1::-1], truth.pixels.shape[1::-1], preparation)
    if render.pixels.shape[2] != truth.pixels.shape[2]:
        bands = f"{render.pixels.shape[2]} channels but the ground truth has {truth.pixels.shape[2]}"
        raise ImageError(f"the render has {bands}. Save both with the same ones.")
    x, y, data_range = _same_units(*(map(_quantized, (render, truth)) if preparation.quantize else (render, truth)))
    # The mask stays with the ground truth through every crop.
    planes = [x, y] if mask is None else [x, y, _fit_mask(mask, y, preparation)]
    if preparation.center_crop:
        height, width = np.minimum(x.shape[:2], y.shape[:2])
        planes = [p[(len(p) - height) // 2 :, (p.shape[1] - width) // 2 :][:height, :width] for p in planes]
    shift = _find_shift(*planes[:2]) if preparation.align else None
    if shift:
        planes = [_trim(planes[0], *shift), *(_trim(plane, -shift[0], -shift[1]) for plane in planes[1:])]
    left, top, width, height = _region(planes[0].shape[1], len(planes[0]), preparation)
    if preparation.mask_crop and mask is not None:
        box = _bounding_box(planes[2][top : top + height, left : left + width])
        left, top, width, height = left + box[0], top + box[1], box[2], box[3]
    if (height, width) != planes[0].shape[:2]:
        planes = [plane[top : top + height, left : left + width] for plane in planes]
    corner = (left + max(-shift[0], 0), top + max(-shift[1], 0)) if shift else (left, top)
    pair = Pair(planes[0], planes[1], data_range, shift=shift, corner=corner)
    if preparation.mask_policy and mask is not None:
        pair = _apply_mask(pair, planes[2], preparation.mask_policy)
    if preparation.luma:
        x, y = (luma(image, data_range, preparation.luma) for image in pair[:2])
        if pair.inside is not None and preparation.mask_policy == "dycheck":  # which needs zeros, and black is 16
            x, y = (image * pair.inside[..., None] for image in (x, y))
        pair = pair._replace(render=x, truth=y)
    return pair._replace(render=np.ascontiguousarray(pair.render), truth=np.ascontiguousarray(pair.truth))


def _quantized(picture: Picture) -> Picture:
    if picture.pixels.dtype == np.uint8:
        return picture
    return Picture((picture.pixels / np.float32(picture.data_range) * 255).clip(0, 255).astype(np.uint8), 255)


def _same_units(render: Picture, truth: Picture) -> tuple[np.ndarray, np.ndarray, float]:
    if (render.pixels.dtype, render.data_range) == (truth.pixels.dtype, truth.data_range):
        return render.pixels, truth.pixels, truth.data_range
    data_range = render.data_range if render.pixels.dtype != np.uint8 else truth.data_range
    return _rescaled(render, data_range), _rescaled(truth, data_range), data_range


def _rescaled(picture: Picture, data_range: float) -> np.ndarray:
    pixels = picture.pixels.astype(np.float32, copy=False)
    if picture.data_range == data_range:
        return pixels
    return pixels * np.float32(data_range) / np.float32(picture.data_range)


def _fit_mask(mask: np.ndarray, truth: np.ndarray, preparation: Preparation) -> np.ndarray:
    height, width = truth.shape[:2]
    factor = max(len(mask) // height, 1) if preparation.mask_policy == "dtu" else 1
    if (len(mask) // factor, mask.shape[1] // factor) != (height, width):
        sizes = f"{mask.shape[1]}x{len(mask)} but the ground truth is {width}x{height}"
        raise ImageError(f"the mask is {sizes}. Save it at the same size.")
    if factor == 1:
        return mask
    from PIL import Image

    # DTU's masks come at full size, and its evaluations shrink them like this.
    levels = Image.fromarray(np.rint(mask * 255).astype(np.uint8))
    return np.asarray(levels.resize((width, height), Image.Resampling.BICUBIC)) / np.float32(255)


def _find_shift(render: np.ndarray, truth: np.ndarray) -> tuple[int, int]:
    """Whole pixels right and down by which the render's content is off, by phase correlation."""
    height, width = truth.shape[:2]
    taper = np.outer(np.hanning(height), np.hanning(width)).astype(np.float32)
    greys = (np.einsum("hwc->hw", image, dtype=np.float32) for image in (render, truth))
    a, b = (np.fft.rfft2((grey - grey.mean()) * taper) for grey in greys)
    cross = a * b.conj()
    surface = np.fft.irfft2(cross / (np.abs(cross) + 1e-12), (height, width))
    down, right = divmod(int(surface.argmax()), width)
    return (right + width // 2) % width - width // 2, (down + height // 2) % height - height // 2


def _trim(plane: np.ndarray, right: int, down: int) -> np.ndarray:
    return plane[max(down, 0) : len(plane) + min(down, 0), max(right, 0) : plane.shape[1] + min(right, 0)]


def _region(width: int, height: int, preparation: Preparation) -> tuple[int, int, int, int]:
    """What the crops leave of an image: left, top, width and height."""
    left, top = width // 2 if preparation.right_half else 0, 0
    width -= left
    size = f"{width}x{height}"
    if preparation.roi:
        x, y, across, down = preparation.roi
        if x + across > width or y + down > height:
            raise ImageError(f"the region {x},{y},{across},{down} leaves the {size} image. Give --roi one inside it.")
        left, top, width, height = left + x, y, across, down
    border = preparation.crop_border
    if 2 * border >= min(width, height):
        raise ImageError(f"nothing is left of the {size} image without a border of {border}. Lower --crop-border.")
    return left + border, top + border, width - 2 * border, height - 2 * border


def _bounding_box(mask: np.ndarray) -> tuple[int, int, int, int]:
    columns, rows = np.flatnonzero(mask.any(0)), np.flatnonzero(mask.any(1))
    if not len(rows):
        raise ImageError(_EMPTY_MASK)
    return int(columns[0]), int(rows[0]), int(columns[-1] - columns[0]) + 1, int(rows[-1] - rows[0]) + 1


def is_empty_mask(mask: np.ndarray, policy: str | None) -> bool:
    return not (mask == 1 if policy == "dtu" else mask >= 0.5 if policy == "dycheck" else mask).any()


def mask_weights(mask: np.ndarray, policy: str) -> tuple[np.ndarray, np.ndarray | None, int]:
    """Each pixel's weight, the pixels that count where a policy counts only some, and the fill: 0 or 1."""
    if is_empty_mask(mask, policy):
        raise ImageError(_EMPTY_MASK)
    if policy == "dycheck":
        return (mask >= 0.5).astype(np.float32), mask >= 0.5, 0
    return mask, mask == 1 if policy == "dtu" else None, 0 if policy == "black" else 1


def _apply_mask(pair: Pair, mask: np.ndarray, policy: str) -> Pair:
    mask, inside, fill = mask_weights(mask, policy)
    weight = mask[..., None]
    behind = (1 - weight) * np.float32(pair.data_range * fill)
    x, y = (image * weight + behind for image in pair[:2])
    coverage = round(float(mask.mean(dtype=np.float64)), 6)
    return pair._replace(render=x, truth=y, inside=inside, coverage=coverage, mask=mask)


def luma(image: np.ndarray, data_range: float, swing: str) -> np.ndarray:
    if image.shape[2] != 3:
        raise ImageError(f"luma needs RGB, and the images have {image.shape[2]} channels. Leave out --luma.")
    luma = np.einsum("hwc,c->hw", image, _BT601)[..., None]
    return (luma * (219 / 255) + data_range * 16 / 255 if swing == "studio" else luma).astype(np.float32)
