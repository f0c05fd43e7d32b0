# For CUHK-AIM-Group/EndoGaussian. Copy it to splateval.yaml, beside metrics.py.
# Both images are multiplied by masks/, and LPIPS is AlexNet's. These keys mean something else than in 3DGS,
# so they are written to results_endogaussian.json.
protocol: endogaussian
