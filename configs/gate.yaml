# The CI gate: splateval check -m SCENES --baseline baseline.json --config configs/gate.yaml

# How much worse a score may get: a number in the metric's own unit, or a share of the baseline's value such as 1%.
# `mean` limits a scene's mean, and `view` each single view. What is left out keeps the value that
# `splateval baseline` proposed from repeated runs, or else the default. These are the defaults:
tolerances:
  PSNR: {mean: 0.1, view: 0.5}
  SSIM: {mean: 0.002, view: 0.01}
  LPIPS: {mean: 0.002, view: 0.01}
  # A cost's tolerance is always a share. The baseline must hold the cost.
  # Gaussians: {mean: 5%}
  # Size: {mean: 5%}
  # FPS: {mean: 20%}
  # Training: {mean: 20%}

# Overrides for single scenes, by their names in the baseline.
scenes:
  marbles:
    PSNR: {view: 0.25}

# Costs that `splateval baseline --config` records, and where they are read in each model's folder.
# {step} is the checkpoint, and {name} its folder's name. The baseline remembers this for `check`.
# costs:
#   Gaussians:
#   Size: {files: ["point_cloud/iteration_{step}/*", "bitstreams/*"]}
#   FPS: {file: "test/{name}/fps.txt"}
#   Training: {file: timing.json, key: train/seconds}
#   Memory: {file: memory.txt, better: lower, unit: MB}
