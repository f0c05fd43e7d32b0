# A comparison figure: splateval figure --config configs/figure.yaml -o figure.pdf
# Without a config, `splateval figure` picks views and boxes, and writes a file like this one.
# The entries of table.yaml that choose results (pattern, checkpoint, scenes, ...) work here too.

paths: [../examples/marbles]  # counted from this file; score the scene first
kind: comparison              # or bars, curves, size
width: double                 # or single
error_maps: true

# Columns, in this order. The ground truth comes last.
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
