# The metrics of splatam.yaml, for sequences in which every pixel has a depth.
metrics:
  SSIM: {metric: MS-SSIM}
  PSNR: {metric: PSNR-channel}
  LPIPS: {net: alex, input: scaled, epsilon: inside}
