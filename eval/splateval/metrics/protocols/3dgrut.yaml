# From threedgrut/render.py of nv-tlabs/3dgrut at 083fce4, on torchmetrics 1.4.2 or later. It scores floats.
metrics:
  SSIM: {border: reflect}
  PSNR:
  LPIPS: {input: scaled, epsilon: inside}
