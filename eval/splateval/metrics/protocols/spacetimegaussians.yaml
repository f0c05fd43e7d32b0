# From test.py of oppo-us-research/SpacetimeGaussians at 016bcdd. It scores floats. For ssimsv2 it gives scikit-image
# no data range, and the versions that run on its Python 3.7 then take 2, which doubles k1 and k2.
metrics:
  SSIM:
  PSNR:
  LPIPS: {net: alex}
  ssimsv2: {metric: SSIM-sk7, k1: 0.02, k2: 0.06}
  LPIPSVGG: {metric: LPIPS}
