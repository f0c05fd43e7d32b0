# A paper's tables: splateval table output/ --config configs/table.yaml -o main.tex
# The same file with --per-scene gives the appendix, and with --baseline METHOD an ablation.
# Every entry is optional, and options on the command line override them.

# paths: [../output]              # counted from this file
# pattern: "{method}/{scene}"     # how paths end; also {dataset}, {run} and *
checkpoint: last                  # or all, or a step such as 7000
# scenes: [bicycle, garden]       # a subset; its dataset is labelled "2 of 9 scenes"

# Rows, in this order, by the names that `splateval table` prints. "*" stands for all others.
# `convention` is the protocol behind numbers whose files do not say, such as those copied from a paper.
methods:
  3DGS-30K: {label: 3DGS, cite: kerbl2023gaussians, convention: 3dgs}
  "*": {convention: 3dgs}

# Column groups, in this order. Each is a dataset, a new title for one, or a title and its scenes.
datasets:
  Mip-NeRF 360:
  Tanks&Temples: Tanks and Temples
  Deep Blending:
  # Outdoor: Mip-NeRF 360 outdoor
  # Our captures: [kitchen2, yard]

# Columns within each group. Gaussians, Size, FPS and Training are costs.
metrics:
  PSNR: {decimals: 2}
  SSIM: {decimals: 3}
  LPIPS:
  Size: {label: Mem, decimals: 0}
  # A number from a file in each model's folder. {step} is the checkpoint, and {name} its folder's name.
  # FPS: {file: "test/{name}/fps.txt"}
  # Training: {file: timing.json, key: train/seconds}
  # A fork's own key in results.json.
  # Memory: {better: lower, unit: GB, scale: 1024, decimals: 2}

highlight: bold                   # or colour, or none
caption: Novel-view synthesis on real scenes
label: tab:main
# statistic: median
# baseline: 3DGS-30K
# bootstrap: scenes               # or views
# seed: 0
# costs: true
# groups: true                    # Mip-NeRF 360's outdoor and indoor means
# rank_anyway: true
