# From internal/image.py of google-research/multinerf at 326ebef, whose SSIM is that of dm_pix. It has no LPIPS.
# It scores rounded values, and saves truncated ones.
metrics:
  SSIM: {border: valid}
  PSNR:
  SSIM-cc: {border: valid}
  PSNR-cc:
