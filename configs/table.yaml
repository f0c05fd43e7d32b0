# A paper's tables: splateval table output/ --config configs/table.yaml -o main.tex
# The same file with --per-scene gives the appendix, and it also serves `splateval figure` and `splateval report`.
# Every entry is optional, and options on the command line override them.
# Beside any `label`, a `latex` entry is set verbatim. A label itself always stays plain text.

# paths: [../output, papers.csv]  # counted from this file
# pattern: "{method}/{scene}"     # how paths end; also {dataset}, {run} and *; may be a list
# repeats: true                   # average run1, run2, time stamps and random ids, as seeds are
checkpoint: last                  # or all, or a step such as 7000
# scenes: [bicycle, garden]       # a subset; its dataset is labelled "2 of 9 scenes"

# Rows, in this order, by the names that `splateval table` prints. "*" stands for all others.
# `convention` is the protocol behind numbers whose files do not say, such as those copied from a paper.
methods:
  3DGS-30K: {label: 3DGS, cite: kerbl2023gaussians, convention: 3dgs}
  # Old:
  #   quoted: {Mip-NeRF 360: {PSNR: 25.5, Size: 48 MB}}  # means from a paper; `true` marks a CSV's scenes as quoted
  #   group: baselines                                   # a rule is drawn where the group changes
  # mine:
  #   latex: '\textbf{Ours} ($\lambda = 0.2$)'
  #   checks: [depth]                                    # its check marks
  #   checkpoint: 15000                                  # it is meant to end at another step than the rest
  #   size: [bitstreams, "point_cloud/iteration_{step}/*.pt"]  # the files that make up its size
  "*": {convention: 3dgs}

# Check-mark columns, in this order.
# checks:
#   depth: {label: Depth loss, latex: '$\mathcal{L}_d$'}

# Column groups, in this order. Each is a dataset, a new title for one, or a title and its scenes.
datasets:
  Mip-NeRF 360:
  Tanks&Temples: Tanks and Temples
  Deep Blending:
  # Outdoor: Mip-NeRF 360 outdoor
  # Our captures: [kitchen2, yard]
  # NeRF-Synthetic: {label: Blender, latex: '\textsc{Blender}'}

# Columns within each group. Gaussians, Size, FPS and Training are costs.
metrics:
  PSNR: {decimals: 2}
  SSIM: {decimals: 3}
  LPIPS:
  Size: {label: Mem, decimals: 0}
  # One column for the whole table: the mean over all scenes, or over one dataset.
  # Gaussians: {once: true}
  # A number from a file in each model's folder. {step} is the checkpoint, and {name} its folder's name.
  # FPS: {file: "test/{name}/fps.txt", once: Mip-NeRF 360}
  # Training: {file: timing.json, key: train/seconds}
  # F-score: {file: mesh/scores.txt, key: f-score, better: higher}
  # The bytes of all files that these patterns match.
  # Checkpoint: {files: ["chkpnt{step}.pth"]}
  # A fork's own key in results.json, or a column of a CSV. Values are divided by `scale`.
  # Memory: {better: lower, unit: GB, scale: 1024, decimals: 2}

highlight: bold                   # or colour, or none
caption: Novel-view synthesis on real scenes  # or {text: ..., latex: ...}
label: tab:main
# legend: marks                   # the caption explains only the marks on numbers
# width: single                   # or double; by default, as needed
# short_headings: true
# tabular_only: true
# per_scene: true
# statistic: median
# baseline: 3DGS-30K
# bootstrap: scenes               # or views
# seed: 0
# costs: true                     # or costs_once: true
# groups: true                    # Mip-NeRF 360's outdoor and indoor means
# rank_anyway: true
