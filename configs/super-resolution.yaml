# A protocol of your own: splateval score -m SCENE --protocol configs/super-resolution.yaml
# Results go to results_super-resolution.json, named after this file.

# Each key is a name in the results. `metric` is a key from `splateval metrics`, and defaults to the name.
# The other entries are that metric's options, as `splateval metrics --signatures` shows them.
metrics:
  PSNR:
  SSIM: {border: valid}
  SSIM-wide: {metric: SSIM, border: valid, size: 15, sigma: 2.0}

# Applied to both images. Also: quantize, center_crop, align, right_half (true or false),
# roi ([x, y, width, height]) and mask_policy (black, white, dtu or dycheck).
preparation:
  crop_border: 4
  luma: studio  # or full
