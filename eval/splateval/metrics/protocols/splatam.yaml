# SplaTAM, from eval() in utils/eval_helpers.py and calc_psnr() in utils/slam_external.py of spla-tam/SplaTAM at
# 2be31aa. It scores floats. What it calls SSIM is MS-SSIM, its PSNR is the mean of the channels' values, and its
# LPIPS is that of torchmetrics.
metrics:
  SSIM: {metric: MS-SSIM}
  PSNR: {metric: PSNR-channel}
  LPIPS: {net: alex, input: scaled, epsilon: inside}
preparation: {mask_policy: black}
masks: >-
  SplaTAM blacks out the pixels that have no measured depth, and does not save these masks. Save them with white where
  the depth is above 0, or use --protocol splatam-unmasked if every pixel has a depth.
