# MVSplat, from src/evaluation/metrics.py of donydchen/mvsplat at 732f1ca. It scores floats.
# Its SSIM is scikit-image's with an 11-pixel Gaussian window, which keeps the sample covariance.
metrics:
  SSIM: {border: valid, sample_covariance: true}
  PSNR:
  LPIPS: {input: scaled}
