# Where each codebase leaves its images, relative to the scene. layouts.py describes the fields.
layouts:
  - name: 3dgs
    renders: "{split}/{method}/renders/{view}"
    gt: "{split}/{method}/gt/{view}"
    masks: ["{split}/{method}/masks", "{split}/{method}/mask"]
    mask_options: --protocol endogaussian (both images times the mask, AlexNet), or a --mask-policy
  - name: mip-splatting
    renders: "{split}/{method}/test_preds_{n}/{view}"
    gt: "{split}/{method}/gt_{n}/{view}"
    exact_method: "{method}_r{n}"
  - name: gsplat
    renders: "renders/{split}_step{n}_{view}"
    panels: gt,render
    numbered: true
    method: "step{n}"
    test_splits: [val]
    protocol: gsplat
  - name: gsplat
    renders: "renders/{split}_{view}"
    panels: gt,render
    numbered: true
    method: gsplat
    test_splits: [val]
    protocol: gsplat
  - name: nerfstudio
    renders: "{split}/rgb/{view}"
    gt: "{split}/gt-rgb/{view}"
    method: nerfstudio
    protocol: nerfstudio
  - name: nerfstudio
    renders: "eval_img_{view}"
    panels: gt,render
    numbered: true
    method: ns-eval
    protocol: nerfstudio
  - name: nerfbaselines
    renders: "color/{view}"
    gt: "gt-color/{view}"
    masks: [mask]
    mask_options: --mask-policy black, which is what nerfbaselines does
    method: nerfbaselines
    protocol: nerfbaselines
  - name: nerfbaselines
    renders: "predictions{step}/color/{view}"
    gt: "predictions{step}/gt-color/{view}"
    masks: ["predictions{step}/mask"]
    mask_options: --mask-policy black, which is what nerfbaselines does
    archive: "predictions{step}"
    method: "predictions{step}"
    protocol: nerfbaselines
  - name: 3dgrut
    renders: "ours_{n}/renders/{view}"
    gt: "ours_{n}/gt/{view}"
    method: "ours_{n}"
    masks: ["ours_{n}/masks", "ours_{n}/mask"]
    like_a_split: true
    protocol: 3dgrut
  - name: street_gaussians
    renders: "{split}/ours_{n}/{view}_rgb.png"
    gt: "{split}/ours_{n}/{view}_gt.png"
    method: "ours_{n}"
    protocol: street_gaussians
  - name: gaussian-splatting-lightning
    renders: "{split}/epoch={epoch}-step={n}/{view}"
    panels: gt,render
    method: "step{n}"
    test_splits: [test, val]
    protocol: lightning
  - name: lichtfeld-studio
    renders: "eval_step_{n}/{view}"
    panels: gt,render
    panel_gap: 4
    numbered: true
    method: "step{n}"
  - name: splatam
    renders: "eval/rendered_rgb/gs_{view}"
    gt: "eval/rgb/gt_{view}"
    numbered: true
    method: splatam
    protocol: splatam-unmasked

  # These save no ground truth, and are scored once --gt says where it is.
  - name: mvsplat
    renders: "color/{view}"
    numbered: true
    method: mvsplat
    protocol: mvsplat
  - name: multinerf
    renders: "test_preds/color_{view}"
    numbered: true
    method: multinerf
    protocol: multinerf
  - name: brush
    renders: "eval_{n}/{view}"
    method: "step{n}"
  - name: hierarchical-3d-gaussians
    renders: "render_{method}/{view}"
    method: "render_{method}"

# Forks with the folders of 3DGS and numbers of their own, known by an option in cfg_args.
forks:
  - name: 4DGaussians
    option: kplanes_config
    key: LPIPS-vgg
    advice: Its scripts read six other keys from results.json. Copy configs/forks/4dgaussians.yaml to splateval.yaml.
  - name: SpacetimeGaussians
    option: rgbfunction
    advice: For its own convention, give --protocol spacetimegaussians.
