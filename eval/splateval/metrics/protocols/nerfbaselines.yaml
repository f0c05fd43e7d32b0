# The `nerf` protocol of nerfbaselines. Its `default` protocol is this without the last metric.
metrics:
  SSIM: {border: valid}
  PSNR:
  LPIPS: {net: alex, input: scaled}
  MAE:
  MSE:
  LPIPS-vgg-scaled:
preparation: {quantize: true}
