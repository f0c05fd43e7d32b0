import ctypes
import os

import pytest

from splateval import machine


@pytest.mark.parametrize(
    ("files", "threads", "expected"),
    [
        ({}, "", 64),
        ({"cpu.max": "250000 100000\n"}, "", 3),
        ({"cpu.max": "max 100000\n"}, "", 64),
        ({"cpu/cpu.cfs_quota_us": "400000\n", "cpu/cpu.cfs_period_us": "100000\n"}, "", 4),
        ({"cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n"}, "", 64),
        ({"cpu.max": "800000 100000\n"}, "2", 2),
        ({"cpu.max": "800000 100000\n"}, "99", 8),
    ],
)
def test_usable_cores(tmp_path, monkeypatch, files, threads, expected):
    (tmp_path / "cpu").mkdir()
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    monkeypatch.setattr(machine, "_CGROUP", tmp_path)
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(64), raising=False)
    monkeypatch.setenv("OMP_NUM_THREADS", threads)
    assert machine.usable_cores() == expected


@pytest.mark.parametrize("rocm", [False, True])
def test_amds_driver_counts(monkeypatch, rocm):
    def no_cuda(name):
        raise OSError(name)

    with monkeypatch.context() as patch:
        patch.setattr(ctypes, "CDLL", no_cuda)
        patch.setattr(os.path, "exists", lambda path: rocm and path == "/dev/kfd")
        assert machine.has_gpu_driver() == rocm
