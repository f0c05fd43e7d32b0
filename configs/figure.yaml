# A comparison figure: splateval figure --config configs/figure.yaml -o figure.pdf
# Without a config, `splateval figure` picks views and boxes, and writes a file like this one.
# All entries of table.yaml may stand here too, so one file can serve a paper's tables and figures.

paths: [../examples/marbles]  # counted from this file; score the scene first
kind: comparison              # or bars, curves, rate-distortion, training, video
width: double                 # or single
error_maps: true

# Columns, in this order. The ground truth comes last. A `latex` entry may hold math, as in '$\lambda=0.2$'.
methods:
  ours_7000: {label: 7k steps}
  ours_30000: {label: 30k steps}

# The scores under each image.
metrics: [PSNR, SSIM, LPIPS]

# A box is [x, y, width, height] in pixels; a row takes up to four, or [] for none.
# Leave out `boxes`, or `view` too, to have them picked.
rows:
  - scene: marbles
    view: 00001.png
    label: Marbles
    boxes: [[130, 110, 72, 48], [250, 200, 72, 48]]

# For what is picked:
# row_count: 3
# highlight_method: ours_30000
# failures: true

# For rate-distortion curves. Each sweep is one line through the methods that it lists; * is a wildcard.
# against: Size               # or Gaussians, FPS, Training, or any column of your own
# x_scale: log                # or linear
# sweeps:
#   HAC: ["hac/*"]
#   Ours: {methods: [tiny, base, huge], latex: '\textbf{Ours}'}

# For videos:
# layout: wipe                # or side
# fps: 30
# scores: true
# no_gt: true
# labels: [3DGS, Ours]        # one for each fly-through in `paths`
