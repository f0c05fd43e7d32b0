# The main table: three datasets with four costs each, quoted rows, and a rule between two kinds of method.
paths: [results/survey, quoted.csv]
convention: 3dgs
methods:
  VoxelGrid: {cite: grid, group: fields}
  LargeMLP: {cite: mlp, group: fields}
  3DGS-30K:
    label: 3DGS
    cite: 3dgs
    group: splats
    quoted:  # invented, like quoted.csv
      Mip-NeRF 360: {FPS: 130, Training: 40m30s}
      Tanks and Temples: {FPS: 150, Training: 25m}
      Deep Blending: {FPS: 140, Training: 35m}
  HEMGS-highrate: {label: HEMGS high, latex: 'HEMGS$_\mathrm{high}$', group: splats}
  HEMGS-lowrate: {label: HEMGS low, latex: 'HEMGS$_\mathrm{low}$', group: splats}
datasets: [Mip-NeRF 360, Tanks and Temples, Deep Blending]
metrics:
  PSNR:
  SSIM:
  LPIPS:
  Gaussians:
  Size:
  FPS:
  Training: {decimals: 0}
caption: {latex: '\textbf{Novel-view synthesis} on real scenes.'}
legend: marks
label: tab:main
