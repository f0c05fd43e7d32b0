# From internal/metrics/vanilla_metrics.py of yzslab/gaussian-splatting-lightning at 2d57062, with its defaults.
# It scores floats, and its LPIPS is that of torchmetrics.
metrics:
  SSIM:
  PSNR:
  LPIPS: {net: alex, input: scaled, epsilon: inside}
