# From metrics.py and lib/utils/loss_utils.py of zju3dv/street_gaussians at 239483d.
metrics:
  SSIM:
  PSNR:
  LPIPS: {net: alex}
