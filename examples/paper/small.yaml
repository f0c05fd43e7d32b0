# The table that the manual shows. It needs only the invented numbers in this folder.
paths: [output, quoted.csv]
convention: 3dgs
checks:
  depth: {label: Depth loss, latex: '$\mathcal{L}_\mathrm{depth}$'}
methods:
  VoxelGrid: {group: quoted}
  LargeMLP: {group: quoted}
  base: {label: Base, group: measured}
  mine: {label: Ours, checks: [depth], group: measured}
datasets: [Tanks and Temples]
metrics: [PSNR, SSIM, LPIPS]
caption: {latex: '\textbf{Novel-view synthesis} on real scenes.'}
legend: marks
label: tab:small
