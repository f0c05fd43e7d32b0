"""A drop-in for the metrics.py of Gaussian Splatting: python metrics.py --model_paths SCENE..."""

import sys
from pathlib import Path

# In a checkout, the package lies in eval/. Copied into another repository, this file uses the installed one.
SOURCE = Path(__file__).resolve().parent / "eval"
if (SOURCE / "splateval").is_dir():
    sys.path.insert(0, str(SOURCE))

if __name__ == "__main__":
    from splateval.cli.main import run_program

    run_program("score")
