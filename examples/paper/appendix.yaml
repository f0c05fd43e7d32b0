# A table for each dataset and metric, with a column for each scene.
paths: [results/survey]
convention: 3dgs
per_scene: true
datasets: [Mip-NeRF 360, Tanks and Temples, NeRF-Synthetic]
metrics: [PSNR, SSIM, LPIPS]
label: tab:scenes
