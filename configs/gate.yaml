# Tolerances of the CI gate: splateval check -m SCENES --baseline baseline.json --config configs/gate.yaml
#
# Each is an absolute amount by which a score may get worse, in the metric's own unit.
# `mean` limits a scene's mean, and `view` each single view. What is left out keeps the value that
# `splateval baseline` proposed from repeated runs, or else the default. These are the defaults:
tolerances:
  PSNR: {mean: 0.1, view: 0.5}
  SSIM: {mean: 0.002, view: 0.01}
  LPIPS: {mean: 0.002, view: 0.01}

# Overrides for single scenes, by their names in the baseline.
scenes:
  marbles:
    PSNR: {view: 0.25}
