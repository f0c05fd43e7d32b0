"""The files in version-1/ are what that format version wrote for the sample scene. Never edit them."""

import json
import shutil
from pathlib import Path

import splateval
from splateval.store.evaluation import evaluation_bytes
from splateval.store.folder import ResultFolder
from support.scenes import read

STORED = Path(__file__).with_name("version-1")


def test_version_1_opens_whole():
    written = json.loads(evaluation_bytes(ResultFolder(STORED).read_evaluation()))
    assert written == read(STORED / "evaluation.json") | {"format_version": 2}


def test_version_1_is_reused_and_gates(cli, marbles):
    shutil.copytree(STORED, marbles, dirs_exist_ok=True)
    assert splateval.evaluate(marbles).views_scored == 0
    for name in ("results.json", "per_view.json"):
        assert (marbles / name).read_bytes() == (STORED / name).read_bytes()
    methods = read(STORED / "evaluation.json")["methods"]
    assert read(marbles / "evaluation.json")["methods"] == {name: m | {"checked": True} for name, m in methods.items()}
    assert cli("check", "-m", marbles, "--baseline", STORED / "baseline.json").status == 0


def test_version_1_keeps_its_choices(tmp_path):
    document = read(STORED / "evaluation.json")
    method = document["methods"]["ours_7000"]
    method |= {"fewer_views": True, "warnings": ["the ground truth is blank (00000.png)"]}
    method["outdated"] = {"MAE": {"mean": "Infinity", "per_view": {"00000.png": None}}}
    method["views"]["00000.png"] |= {"canvas": True, "reading": {"data_range": "4095"}, "shift": [1, -2]}
    (tmp_path / "evaluation.json").write_text(json.dumps(document))
    written = json.loads(evaluation_bytes(ResultFolder(tmp_path).read_evaluation()))["methods"]["ours_7000"]
    del method["fewer_views"]
    assert written == method | {"options": {"data_range": "4095", "accept": "fewer-views"}}
