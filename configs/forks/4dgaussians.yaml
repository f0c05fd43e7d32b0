# For hustvl/4DGaussians. Copy it to splateval.yaml, beside metrics.py.
# Its summary script reads these six keys from results.json.
metrics: [SSIM, PSNR, LPIPS-vgg, LPIPS-alex, MS-SSIM, D-SSIM]
