# From metrics.py of Fictionarry/DNGaussian at 2c047ce, which scores the split `eval`. For its masked keys, see dtu.yaml.
metrics:
  SSIM:
  SSIM_sk: {metric: SSIM-sk7}
  PSNR:
  LPIPS:
