# metrics.py of hustvl/4DGaussians.
metrics: [SSIM, PSNR, LPIPS-vgg, LPIPS-alex, MS-SSIM, D-SSIM]
