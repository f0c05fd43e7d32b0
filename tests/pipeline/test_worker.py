from types import SimpleNamespace

import pytest

from splateval.backends import choice
from splateval.pipeline import worker


@pytest.fixture
def set_up(monkeypatch):
    monkeypatch.setattr(worker, "_jobs", {})
    monkeypatch.setattr(worker, "load_metrics", lambda _: {})
    monkeypatch.setattr(worker, "machine_cores", lambda: 16)
    monkeypatch.setattr(choice, "is_compiled", lambda _: False)
    dask_worker = SimpleNamespace(name=1, address="here", state=SimpleNamespace(nthreads=8))

    def run(pixels, own_devices=()):
        fields = dict.fromkeys(worker.Recipe._fields)
        recipe = worker.Recipe(**fields | {"metrics": {}, "devices": ("cpu",), "precision": "exact", "pixels": pixels})
        return worker._set_up(dask_worker, recipe, list(own_devices))[1]

    return run


def test_dasks_one_openmp_thread_does_not_limit_a_worker(set_up, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set_up(10**8).idle_backends.get()._pool.size == 8


def test_a_tiny_first_job_does_not_fix_the_backend(set_up):
    assert set_up(100).devices == ["cpu (torch)"]
    assert set_up(10**8).devices == ["cpu (compiled)"]


def test_a_local_worker_takes_its_own_device(set_up, monkeypatch):
    monkeypatch.setattr(worker, "make_backends", lambda recipe, *_: [SimpleNamespace(name=n) for n in recipe.devices])
    assert set_up(100, ["cuda:0", "cuda:1"]).devices == ["cuda:1"]
