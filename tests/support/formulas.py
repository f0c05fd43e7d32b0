"""The metrics' definitions, written directly in float64 on 8-bit (height, width, channels) arrays."""

import numpy as np
from scipy import ndimage

GAUSSIAN = np.exp(-(np.arange(-5, 6) ** 2) / 4.5) / np.exp(-(np.arange(-5, 6) ** 2) / 4.5).sum()


def psnr(render, truth, data_range=255):
    with np.errstate(divide="ignore"):
        return -10 * np.log10(np.mean(((render.astype(float) - truth) / data_range) ** 2))


def ssim_map(render, truth, taps=GAUSSIAN, mode="constant"):
    def blur(values):
        return ndimage.correlate1d(ndimage.correlate1d(values, taps, 0, mode=mode), taps, 1, mode=mode)

    x, y = render.astype(float) / 255, truth.astype(float) / 255
    mx, my = blur(x), blur(y)
    vx, vy, cxy = blur(x * x) - mx**2, blur(y * y) - my**2, blur(x * y) - mx * my
    return (2 * mx * my + 1e-4) * (2 * cxy + 9e-4) / ((mx**2 + my**2 + 1e-4) * (vx + vy + 9e-4))


def ssim(render, truth):
    return ssim_map(render, truth).mean()


def ssim_pyramid(x, y):
    scores = []
    for _ in range(4):
        scores.append(ssim_map(x, y, np.full(11, 1 / 11), "mirror").mean())
        height, width = x.shape[0] // 2, x.shape[1] // 2
        x, y = (v[: 2 * height, : 2 * width].reshape(height, 2, width, 2, -1).mean((1, 3)) for v in (x, y))
    return np.mean(scores)


def uiq(render, truth):
    x, y = (np.lib.stride_tricks.sliding_window_view(v.astype(float), (8, 8), (0, 1)) for v in (render, truth))
    mx, my, spread = x.mean((3, 4)), y.mean((3, 4)), x.var((3, 4)) + y.var((3, 4))
    cxy, level = (x * y).mean((3, 4)) - mx * my, mx**2 + my**2
    with np.errstate(invalid="ignore"):
        return np.select(
            [level == 0, spread == 0], [1, 2 * mx * my / level], 4 * cxy * mx * my / (spread * level)
        ).mean()


def sam(render, truth):
    x, y = (v.reshape(-1, v.shape[2]).astype(float) for v in (render, truth))
    lit = x.any(1) & y.any(1)
    x, y = (v[lit] / np.linalg.norm(v[lit], axis=1, keepdims=True) for v in (x, y))
    return np.degrees(2 * np.arctan2(np.linalg.norm(x - y, axis=1), np.linalg.norm(x + y, axis=1))).mean()


def dycheck_ssim(render, truth, mask):
    def blur(values):
        known = np.broadcast_to(mask[..., None], values.shape).astype(float)
        for axis in (1, 0):
            windows, counts = (np.lib.stride_tricks.sliding_window_view(v, 11, axis) for v in (values * known, known))
            counts = counts.sum(-1)
            values, known = np.where(counts > 0, windows @ GAUSSIAN * 11 / counts.clip(1), 0), 1.0 * (counts > 0)
        return values

    x, y = render / 255, truth / 255
    mx, my = blur(x), blur(y)
    vx, vy, cxy = (blur(x * x) - mx**2).clip(0), (blur(y * y) - my**2).clip(0), blur(x * y) - mx * my
    cxy = np.sign(cxy) * np.minimum(np.sqrt(vx * vy), abs(cxy))
    return ((2 * mx * my + 1e-4) * (2 * cxy + 9e-4) / ((mx**2 + my**2 + 1e-4) * (vx + vy + 9e-4))).mean()
