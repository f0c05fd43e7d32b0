"""The files in version-1/ are what that format version wrote for the sample scene. Never edit them."""

import shutil
from pathlib import Path

import msgspec

import splateval
from splateval.store.baseline import read_baseline
from splateval.store.folder import ResultFolder
from support.scenes import read

STORED = Path(__file__).with_name("version-1")


def test_version_1_opens_whole():
    for name, opened in (
        ("evaluation.json", ResultFolder(STORED).read_evaluation()),
        ("baseline.json", read_baseline(STORED / "baseline.json")),
    ):
        assert msgspec.json.decode(msgspec.json.encode(opened)) == read(STORED / name)


def test_version_1_is_reused_and_gates(cli, marbles):
    shutil.copytree(STORED, marbles, dirs_exist_ok=True)
    assert splateval.evaluate(marbles).views_scored == 0
    assert all((marbles / path.name).read_bytes() == path.read_bytes() for path in STORED.iterdir())
    assert cli("check", "-m", marbles, "--baseline", STORED / "baseline.json").status == 0
