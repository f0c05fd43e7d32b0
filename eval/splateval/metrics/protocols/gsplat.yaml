# gsplat's simple_trainer.py with its defaults, on torchmetrics 1.4.2 or later.
metrics:
  SSIM: {border: reflect}
  PSNR:
  LPIPS: {net: alex, input: scaled, epsilon: inside}
