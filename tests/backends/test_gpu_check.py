"""scripts/gpu_check."""

import subprocess
import sys

from support.scenes import ROOT


def test_gpu_check_runs_with_the_cpu_in_the_gpus_place(seeded_weights):
    options = ["--weights", seeded_weights, "--device", "cpu", "--views", "1", "--size", "48", "32"]
    done = subprocess.run([sys.executable, ROOT / "scripts/gpu_check", *options], capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout.count("agrees") == 2 and "extrapolated" in done.stdout, done.stderr
