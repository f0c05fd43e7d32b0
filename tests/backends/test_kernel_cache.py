import os
import time
from pathlib import Path

import numba
import pytest

from splateval.backends.numba import cache, internals


def doubled(value):
    return 2 * value


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Calls a kernel as a new process would, and tells whether it had to be compiled."""
    monkeypatch.setenv("SPLATEVAL_CACHE", str(tmp_path))

    def call():
        kernel = internals.cached_njit(doubled)
        assert kernel(21) == 42
        return not kernel.stats.cache_hits

    return call


@pytest.mark.parametrize(
    "damage", [lambda data: data[:-99], lambda data: data[:600] + bytes(4096) + data[4696:], lambda _: b""]
)
def test_a_damaged_file_heals(compiles, tmp_path, damage):
    assert compiles() and not compiles()
    (file,) = tmp_path.glob("kernels/*/*")
    file.write_bytes(damage(file.read_bytes()))
    assert compiles() and not compiles()


def test_a_full_disk_only_costs_time(compiles, tmp_path, monkeypatch):
    def over_quota(path, data):
        path.touch()
        raise OSError(122, "Disk quota exceeded")

    monkeypatch.setattr(Path, "write_bytes", over_quota)
    assert compiles() and compiles()
    assert not list(tmp_path.glob("kernels/*/*")) and not cache.is_compiled(doubled.__module__)


def test_two_kinds_of_cpu_never_share_a_file(compiles, tmp_path, monkeypatch):
    assert compiles()
    with monkeypatch.context() as patch:
        patch.setattr(numba.core.codegen.JITCPUCodegen, "magic_tuple", lambda _: ("another", "kind"))
        assert compiles()
    assert not compiles() and len(list(tmp_path.glob("kernels/*/*"))) == 2


def test_numbas_own_cache_serves_if_its_internals_change(compiles, tmp_path, monkeypatch):
    monkeypatch.setattr(internals, "_CodeCache", lambda _: numba.no_longer_there)
    assert compiles() and not compiles()
    assert list(tmp_path.glob("kernels/*/*/*.nbi"))


def test_only_folders_unused_for_a_month_are_removed(tmp_path):
    files = {name: tmp_path / name / "code" for name in ("old", "old but read", "recent")}
    for file in files.values():
        cache.write_code(file, b"code")
    for name, file in files.items():
        os.utime(file.parent, (0, time.time() - (29 if name == "recent" else 31) * 24 * 3600))
    assert cache.read_code(files["old but read"]) == b"code"
    cache.write_code(tmp_path / "new/code", b"code")
    assert {folder.name for folder in tmp_path.iterdir()} == {"old but read", "recent", "new"}


@pytest.mark.parametrize(
    ("edited", "changes"), [("kernel", True), ("part", True), ("constants", True), ("other", False)]
)
def test_the_id_follows_the_sources_that_a_kernel_imports(monkeypatch, edited, changes):
    sources = {
        "splateval.splats.kernel": "from splateval.splats import (\n    part,\n)\n",
        "splateval.splats.part": "from splateval.splats.constants import SIZE\n",
        "splateval.splats.constants": "SIZE = 1\n",
        "splateval.splats.other": "from splateval.splats.kernel import draw\n",
    }
    monkeypatch.setattr(cache, "_source", lambda name: sources.get(name, ""))
    before = cache._build_id.__wrapped__("splateval.splats.kernel")
    sources[f"splateval.splats.{edited}"] += "EDITED = True\n"
    assert (cache._build_id.__wrapped__("splateval.splats.kernel") != before) == changes
