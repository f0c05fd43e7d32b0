"""Checked by mypy, which reports an `ignore` that is not needed. So each marked call must be rejected."""

import numpy as np

import splateval


def calls(image: np.ndarray) -> None:
    splateval.ssim(image, image, border="valid", data_range=255, mask=image, mask_policy="black")
    splateval.ssim(image, image, bordr="valid")  # type: ignore[call-arg]
    splateval.ssim(image, image, border="wrap")  # type: ignore[arg-type]
    splateval.ssim(image, image, "valid")  # type: ignore[call-arg]
    splateval.psnr(image, image, data_range="auto")  # type: ignore[arg-type]
    splateval.psnr("render.png", image)  # type: ignore[arg-type]
    splateval.pnsr(image, image)  # type: ignore[attr-defined]
