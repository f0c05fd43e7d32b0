"""Other implementations of each metric. Each takes its favourite form of the images, made beforehand."""

import math
from collections.abc import Callable
from typing import Any

import cv2
import flip_evaluator
import numpy as np
import piq
import pytorch_msssim
import skimage.metrics
import torch
import torchmetrics.functional.image as torchmetrics

from benchmarks.baselines import torch_ssim

Peer = tuple[str, Callable[[Any, Any], Any]]  # "bytes" or "floats" for arrays, or "tensors"


def _opencv_ssim(x: np.ndarray, y: np.ndarray, blur: Callable[[np.ndarray], np.ndarray]) -> float:
    mx, my = blur(x), blur(y)
    means, squares = mx * my, mx * mx + my * my
    top = (2 * means + 1e-4) * (2 * (blur(x * y) - means) + 9e-4)
    return cv2.mean(top / ((squares + 1e-4) * (blur(x * x + y * y) - squares + 9e-4)))[0]


def _gaussian_ssim(x: np.ndarray, y: np.ndarray) -> float:
    return _opencv_ssim(x, y, lambda image: cv2.GaussianBlur(image, (11, 11), 1.5))


def _box_ssim(size: int) -> Callable[[np.ndarray, np.ndarray], float]:
    return lambda x, y: _opencv_ssim(x, y, lambda image: cv2.blur(image, (size, size)))


def _pyramid(x: np.ndarray, y: np.ndarray) -> float:
    total = 0.0
    for _ in range(4):
        total += _box_ssim(11)(x, y)
        x, y = (cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for image in (x, y))
    return total / 4


def _issm(x: np.ndarray, y: np.ndarray) -> float:
    edges = np.corrcoef(*(cv2.Canny(image, 100, 200).ravel() for image in (x, y)))[0, 1]
    counts = cv2.calcHist([x.reshape(-1, 1), y.reshape(-1, 1)], [0, 1], None, [10, 10], [0, 256, 0, 256])
    entropy = -(counts * np.log2(counts + 1e-30)).sum()
    similarity = _box_ssim(7)(x / np.float32(255), y / np.float32(255))
    return (0.8 * edges * entropy + math.e) / (0.3 * edges * entropy + 0.5 * entropy + 0.7 * similarity + math.e)


def _affine_psnr(x: torch.Tensor, y: torch.Tensor) -> torch.Tensor:
    mx, my = x.mean((2, 3), keepdim=True), y.mean((2, 3), keepdim=True)
    slope = ((x - mx) * (y - my)).mean((2, 3), keepdim=True) / (y - my).square().mean((2, 3), keepdim=True)
    return piq.psnr(((x - mx) / slope + my).clamp(0, 1), y)


def _quadratic_psnr(x: np.ndarray, y: np.ndarray) -> float:
    x, y = x.reshape(-1, 3), y.reshape(-1, 3)
    z = x
    for _ in range(5):
        features = np.hstack([*(z[:, c : c + 1] * z[:, c:] for c in range(3)), z, np.ones_like(z[:, :1])])
        usable = np.logical_and.reduce([np.abs(v - 0.5) <= 0.5 - 0.5 / 255 for v in (x, y, z)])
        fits = [np.linalg.lstsq(features[usable[:, c]], y[usable[:, c], c], rcond=None)[0] for c in range(3)]
        z = (features @ np.transpose(fits)).clip(0, 1)
    return -10 * np.log10(np.mean((z - y) ** 2))


PEERS: dict[str, dict[str, Peer]] = {
    "PSNR": {"OpenCV": ("bytes", cv2.PSNR), "piq": ("tensors", piq.psnr)},
    "MSE": {"OpenCV": ("bytes", lambda x, y: cv2.norm(x, y, cv2.NORM_L2SQR))},
    "RMSE": {"OpenCV": ("bytes", lambda x, y: cv2.norm(x, y, cv2.NORM_L2))},
    "MAE": {"OpenCV": ("bytes", lambda x, y: cv2.norm(x, y, cv2.NORM_L1))},
    "PSNR-channel": {"OpenCV": ("bytes", lambda x, y: list(map(cv2.PSNR, cv2.split(x), cv2.split(y))))},
    "SRE": {"OpenCV": ("bytes", lambda x, y: cv2.norm(x, y, cv2.NORM_L2 | cv2.NORM_RELATIVE))},
    "SAM": {"torchmetrics": ("tensors", torchmetrics.spectral_angle_mapper)},
    "SSIM": {
        "pytorch_msssim": ("tensors", lambda x, y: pytorch_msssim.ssim(x, y, 1)),
        "piq": ("tensors", lambda x, y: piq.ssim(x, y, downsample=False)),
        "torch": ("tensors", torch_ssim),
    },
    "SSIM-reflect": {"OpenCV": ("floats", _gaussian_ssim)},
    "SSIM-sk7": {
        "OpenCV": ("floats", _box_ssim(7)),
        "scikit-image": (
            "floats",
            lambda x, y: skimage.metrics.structural_similarity(x, y, channel_axis=2, data_range=1),
        ),
    },
    "MS-SSIM": {
        "pytorch_msssim": ("tensors", lambda x, y: pytorch_msssim.ms_ssim(x, y, 1)),
        "piq": ("tensors", piq.multi_scale_ssim),
    },
    "D-SSIM": {"pytorch_msssim": ("tensors", lambda x, y: (1 - pytorch_msssim.ms_ssim(x, y, 1)) / 2)},
    "SSIM-pyramid": {"OpenCV": ("floats", _pyramid)},
    "UIQ": {
        "OpenCV": ("floats", _box_ssim(8)),
        "torchmetrics": ("tensors", torchmetrics.universal_image_quality_index),
    },
    "FSIM": {"piq": ("tensors", lambda x, y: piq.fsim(x, y, chromatic=False))},
    "FSIMc": {"piq": ("tensors", piq.fsim)},
    "ISSM": {"OpenCV": ("bytes", _issm)},
    "FLIP": {"flip-evaluator": ("floats", lambda x, y: flip_evaluator.evaluate(y, x, "LDR", applyMagma=False))},
    "PSNR-affine": {"torch": ("tensors", _affine_psnr)},
    "PSNR-cc": {"NumPy": ("floats", _quadratic_psnr)},
}
