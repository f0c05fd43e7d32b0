# A project's defaults. Copy it beside metrics.py, or into any folder above the one that you work in.
# Each key is an option of `splateval score`, and an option on the command line overrides it.
metrics: [SSIM, PSNR, LPIPS]
protocol: 3dgs
split: test

# A layout of your own:
# renders: "eval/{method}/pred_{view}.png"
# gt: "/data/{scene}/images/{view}.JPG"

# Masks:
# masks: masks
# mask_policy: black

# For `table`, `report` and `figure`, with the keys of table.yaml:
# tables:
#   paths: [output]
#   costs: true
