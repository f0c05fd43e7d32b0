# DyCheck's mSSIM, mPSNR and mLPIPS, inside the co-visibility masks.
metrics:
  SSIM: {border: valid}
  PSNR:
  LPIPS: {net: alex, input: scaled}
preparation: {quantize: true, mask_policy: dycheck}
masks: They are the co-visibility masks of the DyCheck dataset. White is scored.
