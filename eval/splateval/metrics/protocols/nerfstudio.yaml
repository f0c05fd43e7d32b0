# nerfstudio's splatfacto.
metrics:
  SSIM: {border: valid}
  PSNR:
  LPIPS: {net: alex, input: scaled, epsilon: inside}
