"""Maps of the difference at each pixel, as (height, width) arrays. SSIM and LPIPS have theirs beside their formulas."""

import numpy as np

BLOCK = 8


def _channel_mean(values: np.ndarray) -> np.ndarray:
    return np.einsum("hwc->hw", values) / values.shape[2]


def absolute_error(render: np.ndarray, truth: np.ndarray, data_range: float) -> np.ndarray:
    """Averaged over channels."""
    return _channel_mean(np.abs(np.subtract(render, truth, dtype=np.float32))) / np.float32(data_range)


def block_psnr(render: np.ndarray, truth: np.ndarray, data_range: float) -> np.ndarray:
    """The PSNR of the 8x8 block that each pixel lies in."""
    errors = _channel_mean(np.square(np.subtract(render, truth, dtype=np.float32))) / data_range**2
    rows, columns = (np.arange(length) // BLOCK for length in errors.shape)
    for axis, blocks in enumerate((rows, columns)):
        sums = np.add.reduceat(errors, np.arange(0, len(blocks), BLOCK), axis)
        errors = sums / np.expand_dims(np.bincount(blocks), 1 - axis)
    with np.errstate(divide="ignore"):
        return (-10 * np.log10(errors)).astype(np.float32)[rows][:, columns]
