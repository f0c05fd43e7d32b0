# Masked sparse-view DTU, as in DNGaussian's metrics_dtu.py. AVGE is per view, as in FreeNeRF.
metrics:
  SSIM:
  SSIM_sk: {metric: SSIM-sk7}
  PSNR:
  LPIPS:
  AVGE: {ssim: SSIM-sk7}
preparation: {mask_policy: dtu}
masks: DNGaussian keeps the object masks in mask/ in the scene. White is the object.
