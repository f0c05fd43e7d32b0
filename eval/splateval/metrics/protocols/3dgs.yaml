# metrics.py of graphdeco-inria/gaussian-splatting, and most of its forks.
metrics: [SSIM, PSNR, LPIPS]
