import threading
from pathlib import Path

import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

import splateval
from splateval.backends.torch.backend import TorchBackend
from splateval.images.options import Reading
from splateval.pipeline import devices, local, work
from splateval.pipeline.work import Source, Task, make_batches
from support.scenes import make_scene, read


@pytest.fixture
def two_gpus(monkeypatch):
    monkeypatch.setattr(devices, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(devices, "gpu_fault", lambda *_: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 2)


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


def test_fast_precision_is_in_the_signature_and_never_reused_as_exact(scene):
    method = splateval.evaluate(scene, precision="fast").scenes[0].methods["ours_7000"]
    assert method.signatures["LPIPS"].endswith("precision:fast") and "precision" not in method.signatures["PSNR"]
    assert splateval.evaluate(scene).views_scored == 6


@given(st.lists(st.tuples(st.sampled_from([16, 400, 1300, 4000]), st.sampled_from("abc")), max_size=200))
def test_batches_hold_each_task_once_and_stay_bounded(views):
    file = Source(Path(), "")
    tasks = [
        Task(n, file, file, None, False, (side, side), Reading(), ("PSNR",), group)
        for n, (side, group) in enumerate(views)
    ]
    batches = make_batches(tasks)
    assert sorted(task.number for batch in batches for task in batch) == list(range(len(tasks)))
    for batch in batches:
        assert len({task.size for task in batch}) == 1
        assert len(batch) <= 2 or sum(task.pixels for task in batch) <= 8_500_000
