"""A real scheduler and real worker processes, on loopback."""

import os
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from distributed import Client

import splateval
from splateval.pipeline import work
from splateval.pipeline.evaluate import Listener, evaluate_paths
from splateval.pipeline.settings import make_settings
from support.scenes import make_scene, read

DASK = str(Path(sys.executable).with_name("dask"))


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


class Cluster:
    def __init__(self):
        port = free_port()
        self.address, self.processes = f"tcp://127.0.0.1:{port}", []
        self.start("scheduler", "--host", "127.0.0.1", "--port", str(port), "--dashboard-address", "127.0.0.1:0")
        self.client = Client(self.address, timeout=60, set_as_default=False)

    def start(self, *arguments, **options):
        self.processes.append(
            subprocess.Popen([DASK, *arguments, "--no-dashboard"], stderr=subprocess.DEVNULL, **options)
        )
        return self.processes[-1]

    def add_worker(self, **options):
        count = len(self.client.nthreads())
        worker = self.start("worker", self.address, "--host", "127.0.0.1", "--nthreads", "1", "--no-nanny", **options)
        self.client.wait_for_workers(count + 1, timeout=60)
        return worker

    def close(self):
        self.client.close()
        for process in self.processes:
            process.kill()
            process.wait()


@pytest.fixture
def cluster():
    cluster = Cluster()
    yield cluster
    cluster.close()


def assert_same(first, second):
    for method, metrics in read(first / "per_view.json").items():
        for key, views in metrics.items():
            assert read(second / "per_view.json")[method][key] == pytest.approx(views, abs=1e-5)


def test_a_killed_worker_loses_nothing_and_a_bad_image_fails_one_method(cluster, tmp_path, monkeypatch):
    scene, control = (make_scene(tmp_path / name, {"a": 3, "b": 9}, views=20) for name in ("scene", "control"))
    splateval.evaluate(control)
    make_scene(scene, {"c": 5}, views=20)
    damaged = scene / "test/c/renders/00001.png"
    damaged.write_bytes(damaged.read_bytes()[:500])
    victim, _ = cluster.add_worker(), cluster.add_worker()

    class Killer(Listener):
        def advanced(self, views, pixels):
            if views:
                victim.kill()

    monkeypatch.setattr(work, "_MOST_VIEWS", 2)
    result = evaluate_paths([scene], make_settings(cluster=cluster.address), Killer())
    assert victim.wait() == -9
    assert len(result.failures) == 1 and str(damaged) in result.failures[0]
    assert list(read(scene / "results.json")) == ["a", "b"]
    assert_same(control, scene)


def test_a_local_cluster(score, tmp_path):
    scene, control = make_scene(tmp_path / "scene"), make_scene(tmp_path / "control")
    before = dict(os.environ)
    ran = score(scene, "--cluster", "local")
    assert ran.status == score(control).status == 0 and " x cpu" in ran.err
    assert dict(os.environ) == before
    assert_same(control, scene)


def test_an_unreachable_scheduler(score, scene):
    ran = score(scene, "--cluster", f"tcp://127.0.0.1:{free_port()}")
    assert ran.status == 2 and "no Dask scheduler answers" in ran.err


def test_a_worker_with_another_version(score, cluster, scene, tmp_path):
    (tmp_path / "old").mkdir()
    (tmp_path / "old/splateval.py").write_text("__version__ = '0.0.1'")
    cluster.add_worker(env=os.environ | {"PYTHONPATH": str(tmp_path / "old")})
    ran = score(scene, "--cluster", cluster.address)
    assert ran.status == 2 and "has splateval 0.0.1" in ran.err


@pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")
def test_a_worker_without_the_files(score, cluster, scene, monkeypatch):
    cluster.add_worker(cwd="/")
    monkeypatch.chdir(scene.parent)
    ran = score("/proc/self/cwd/garden", "--cluster", cluster.address)  # another folder for each process
    assert ran.status == 2 and "cannot see" in ran.err


def test_a_scheduler_lost_mid_run(cluster, tmp_path, monkeypatch):
    scene = make_scene(tmp_path / "scene", views=30)
    cluster.add_worker()

    class Killer(Listener):
        def advanced(self, views, pixels):
            if views:
                cluster.processes[0].kill()

    monkeypatch.setattr(work, "_MOST_VIEWS", 2)
    with pytest.raises(splateval.SplatevalError, match="lost the Dask scheduler"):
        evaluate_paths([scene], make_settings(cluster=cluster.address, metrics="PSNR"), Killer())
    assert 0 < splateval.evaluate(scene, metrics="PSNR").views_scored < 60
