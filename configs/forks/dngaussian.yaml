# For Fictionarry/DNGaussian. Copy it to splateval.yaml, beside metrics.py.
# It reports eval/, since its test/ holds training views, and its scripts read results_eval.json.
# For its masked DTU numbers, add --protocol dtu, which writes results_eval_dtu.json.
split: eval
metrics: [SSIM, SSIM_sk, PSNR, LPIPS]
