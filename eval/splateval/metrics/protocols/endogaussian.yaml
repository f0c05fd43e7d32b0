# EndoGaussian's metrics.py, in the version that also reports PSNR*, FLIP and the depth's RMSE. It was read in a copy
# in another repository. The earlier version, at 127f009 of CUHK-AIM-Group/EndoGaussian, has VGG, and takes PSNR over
# the tissue alone.
metrics:
  SSIM:
  PSNR:
  LPIPS: {net: alex, input: scaled}
preparation: {mask_policy: black}
masks: EndoGaussian saves them in masks/ beside renders/. White is tissue.
