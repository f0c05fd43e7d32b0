import multiprocessing
import sys
import weakref

import pytest
import torch

from splateval.backends import choice
from splateval.metrics.table import SSIM
from support import formulas
from support.networks import compute
from support.scenes import pair


def test_torch_serves_if_numba_cannot(monkeypatch):
    monkeypatch.setitem(sys.modules, "splateval.backends.numba.backend", None)
    monkeypatch.setattr(choice, "_numba_fault", choice._numba_fault.__wrapped__)
    notes = []
    (backend,) = choice.cpu_backends(10**9, True, 32, 9, notify=notes.append)
    assert backend.name == "cpu (torch)" and "numba does not work" in notes[0]


@pytest.mark.parametrize(("cores", "batches", "threads"), [(2, 9, [2]), (20, 9, [6, 7, 7]), (20, 1, [20])])
def test_many_cores_take_several_batches_at_once(cores, batches, threads):
    assert [backend._pool.size for backend in choice.cpu_backends(10**9, True, cores, batches)] == threads


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.skipif(sys.platform != "linux", reason="forks")
@pytest.mark.parametrize("compiled", [False, True])
def test_a_forked_worker_scores_and_keeps_no_image(monkeypatch, compiled):
    monkeypatch.setattr(choice, "_own", choice._Backends())
    monkeypatch.setattr(choice, "should_compile", lambda *_: compiled)
    monkeypatch.setattr(choice, "usable_cores", lambda: 2)
    expected = formulas.ssim(*pair(300, 300))

    def score():
        images = pair(300, 300)
        assert compute(SSIM, choice.backend_for(None, 1, False), images) == pytest.approx(expected, abs=1e-6)
        return weakref.ref(images[0])

    def in_the_worker():
        first = score()
        score()
        assert first() is None

    threads = torch.get_num_threads()
    score()
    worker = multiprocessing.get_context("fork").Process(target=in_the_worker, daemon=True)
    worker.start()
    worker.join(60)
    worker.kill()
    assert worker.exitcode == 0 and torch.get_num_threads() == threads
