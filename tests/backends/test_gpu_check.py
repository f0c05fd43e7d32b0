import os
import runpy
import sys
from importlib import import_module

import pytest

from support.scenes import ROOT


def test_gpu_check_runs_with_the_cpu_in_the_gpus_place(seeded_weights, monkeypatch, capsys):
    """The timed programs are only noted, since each would take seconds to start."""
    monkeypatch.syspath_prepend(ROOT / "scripts")
    gpu, timed = import_module("benchmarks.gpu"), []
    monkeypatch.setattr(gpu, "process", lambda *command, **variables: lambda: timed.append((command, variables)))
    monkeypatch.setattr(gpu, "_KEYS", ["SSIM", "LPIPS"])
    monkeypatch.setattr(os, "environ", dict(os.environ))
    options = ["--weights", str(seeded_weights), "--device", "cpu", "--views", "1", "--size", "48", "32"]
    monkeypatch.setattr(sys, "argv", ["gpu_check", *options])
    with pytest.raises(SystemExit) as stop:
        runpy.run_path(str(ROOT / "scripts/gpu_check"), run_name="__main__")
    printed = capsys.readouterr().out
    assert stop.value.code == 0 and printed.count("agrees") == 2 and "extrapolated" in printed
    assert [variables for command, variables in timed if "B" in command] == [{}, {"NVIDIA_TF32_OVERRIDE": "0"}]
