import threading
import warnings
from pathlib import Path
from types import SimpleNamespace

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import splateval
from splateval.backends import choice
from splateval.backends.torch import self_check
from splateval.backends.torch.backend import TorchBackend
from splateval.images.options import Reading
from splateval.pipeline import devices, local, work
from splateval.pipeline.cluster import local_devices
from splateval.pipeline.work import Task, make_batches
from splateval.scores.model import ViewResult
from support.scenes import make_scene, read


@pytest.fixture
def two_gpus(monkeypatch):
    """Both pass their self-check, which runs on the CPU."""
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)
    monkeypatch.setattr(choice, "_passed", set())
    monkeypatch.setattr(self_check, "TorchBackend", lambda _, **options: TorchBackend("cpu", **options))


def recipe(*names):
    return SimpleNamespace(devices=names, precision="exact", metrics={}, pixels=1)


def test_a_gpu_without_code_gives_way_to_the_cpu_unless_it_is_named(two_gpus, monkeypatch):
    def old_gpu(*_):
        raise RuntimeError(
            "CUDA error: no kernel image is available for execution on the device\nCUDA kernel errors..."
        )

    monkeypatch.setattr(TorchBackend, "error_means", old_gpu)
    notes = []
    (backend,) = devices.make_backends(recipe("auto"), 2, 1, notes.append)
    assert backend.name.startswith("cpu")
    assert len(notes) == 1 and "cuda:0" in notes[0] and "no kernel image" in notes[0] and "Install a build" in notes[0]
    with pytest.raises(splateval.SplatevalError, match=r"no kernel image.*--device cpu"):
        devices.make_backends(recipe("cuda"), 2, 1)


def test_all_passes_over_the_one_gpu_that_is_faulty(two_gpus, monkeypatch):
    monkeypatch.setattr(self_check, "find_fault", lambda device, _: "it is full." if device == "cuda:0" else None)
    notes = []
    assert devices.resolve_devices(("all",), notify=notes.append) == ["cuda:1"]
    assert notes == ["not using cuda:0: it is full."]


@pytest.mark.parametrize(
    ("cuda", "warning", "reason"),
    [
        (
            "13.0",
            "CUDA initialization: The NVIDIA driver on your system is too old",
            "driver on your system is too old",
        ),
        (None, None, "built for the CPU only"),
        ("13.0", None, "Check that the driver is new enough for CUDA 13.0"),
    ],
)
def test_a_driver_without_a_gpu_for_torch_is_explained(two_gpus, monkeypatch, cuda, warning, reason):
    monkeypatch.setattr(torch.version, "cuda", cuda)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: bool(warning and warnings.warn(warning, stacklevel=1)))
    notes = []
    assert devices.resolve_devices(("auto",), notify=notes.append) == ["cpu"]
    assert len(notes) == 1 and reason in notes[0]
    with pytest.raises(splateval.SplatevalError, match=reason):
        devices.resolve_devices(("cuda",))


@pytest.mark.parametrize(
    ("name", "gains", "asked", "expected"),
    [
        ("cpu", True, "fast", "fast"),
        ("cpu", False, "fast", "exact"),
        ("auto", False, "fast", "fast"),
        ("auto", True, "exact", "exact"),
    ],
)
def test_precision_in_effect(two_gpus, monkeypatch, name, gains, asked, expected):
    monkeypatch.setattr(devices, "cpu_gains_from_fast", lambda: gains)
    monkeypatch.setattr(self_check, "find_fault", lambda *_: None)
    assert devices.precision_in_effect((name,), asked) == expected


@pytest.mark.parametrize(
    ("name", "cores", "expected"),
    [("auto", 32, ["cuda:0", "cuda:1"]), ("cuda:1", 32, ["cuda:1"]), ("cpu", 32, ["cpu"] * 4), ("cpu", 1, ["cpu"])],
)
def test_each_local_worker_has_a_gpu_of_its_own(two_gpus, name, cores, expected):
    assert local_devices((name,), "exact", cores, print) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [(["auto"], ["cuda:0"]), (["all"], ["cuda:0", "cuda:1"]), (["cuda:1", "cuda", "cuda:0"], ["cuda:1", "cuda:0"])],
)
def test_device_names(two_gpus, names, expected):
    assert devices.resolve_devices(names) == expected


def test_several_devices_share_the_views_and_agree_with_one(tmp_path, monkeypatch):
    """The accelerator's pipeline, with the CPU in the place of each GPU."""
    scene = make_scene(tmp_path / "scene", views=6)
    expected = splateval.evaluate(scene).scenes[0].methods
    both_busy, batches = threading.Barrier(2, timeout=60), []

    class Device(TorchBackend):
        def feature_distances(self, x, y, *arguments):
            if self not in (device for device, _ in batches):
                both_busy.wait()
            batches.append((self, y))
            return super().feature_distances(x, y, *arguments)

    monkeypatch.setattr(work, "_MOST_VIEWS", 2)
    monkeypatch.setattr(local, "make_backends", lambda *_: [Device("cpu"), Device("cpu")])
    for name, method in splateval.evaluate(scene, force=True).scenes[0].methods.items():
        for key, views in method.per_view.items():
            assert views == pytest.approx(expected[name].per_view[key], abs=1e-5)
    assert len({device for device, _ in batches}) == 2 and all(truths[0] is truths[1] for _, truths in batches)


def test_sixty_four_cores_give_the_same_numbers_as_one(tmp_path, monkeypatch):
    scene, results = make_scene(tmp_path / "scene", views=10), []
    monkeypatch.setattr("splateval.backends.choice.should_compile", lambda *_: True)
    monkeypatch.setattr(work, "_MOST_VIEWS", 2)
    for cores in (1, 64):
        monkeypatch.setattr(local, "usable_cores", lambda cores=cores: cores)
        splateval.evaluate(scene, force=True)
        results.append(read(scene / "per_view.json"))
    assert results[0] == results[1]


def test_fast_precision_is_in_the_signature_and_never_reused_as_exact(scene, monkeypatch):
    monkeypatch.setattr(devices, "cpu_gains_from_fast", lambda: True)
    method = splateval.evaluate(scene, precision="fast").scenes[0].methods["ours_7000"]
    assert method.signatures["LPIPS"].endswith("precision:fast") and "precision" not in method.signatures["PSNR"]
    assert splateval.evaluate(scene).views_scored == 6


@given(st.lists(st.tuples(st.sampled_from([16, 400, 1300, 4000]), st.sampled_from("abc")), max_size=200))
def test_batches_hold_each_task_once_and_stay_bounded(views):
    tasks = [
        Task(n, name, Path(), ViewResult(side, side), Reading(), ("PSNR",)) for n, (side, name) in enumerate(views)
    ]
    batches = make_batches(tasks)
    assert sorted(task.number for batch in batches for task in batch) == list(range(len(tasks)))
    for batch in batches:
        assert len({task.pixels for task in batch}) == 1
        assert len(batch) <= 2 or sum(task.pixels for task in batch) <= 8_500_000
