import json

import pandas as pd
import pytest

from splateval.api.results import load, table
from splateval.errors import InputError
from support.stored import plain_results, write


@pytest.fixture
def output(tmp_path):
    for gain, method in enumerate(("base", "<b>$x$")):
        plain_results(tmp_path / method / "truck", 25.123456 + gain, [24.123456 + gain, 26.123456 + gain])
        plain_results(tmp_path / method / "train", 21 + gain, [21 + gain])
    return tmp_path


def test_records_are_tidy_and_unrounded(output):
    scenes, views = pd.DataFrame(load(output)), pd.DataFrame(load([str(output)], per="view"))
    assert list(scenes) == ["method", "dataset", "scene", "run", "checkpoint", "views", "PSNR", "marks", "path"]
    assert scenes.set_index(["method", "scene"])["PSNR"]["base", "truck"] == 25.123456
    means = views.groupby(["method", "scene"])["PSNR"].mean()
    assert means.to_dict() == pytest.approx(scenes.set_index(["method", "scene"])["PSNR"].to_dict())
    assert json.loads(json.dumps(load(output))) == load(output)


def test_all_checkpoints_keep_their_methods_name(tmp_path):
    write(tmp_path / "a/truck/results.json", {"ours_7000": {"PSNR": 20}, "ours_30000": {"PSNR": 25}})
    records = load(tmp_path, checkpoint="all")
    assert [(r["method"], r["checkpoint"], r["PSNR"]) for r in records] == [("a", 7000, 20), ("a", 30000, 25)]


def test_a_table_is_the_commands_and_shows_in_a_notebook(cli, output):
    result = table(output, convention="3dgs", metrics=["PSNR"])
    assert result.to_latex() == cli("table", output, "--convention", "3dgs", "--format", "latex").out
    assert "<th>&lt;b&gt;$x$</th><td><b>24.06</b>" in result._repr_html_() and "24.06" in repr(result)
    assert [record["value"] for record in result.records()] == pytest.approx([24.061728, 23.061728])


def test_faults_are_not_silent(output):
    write(output / "base/train/results.json", "{}")
    for function in (load, table):
        with pytest.warns(UserWarning, match="holds no numbers"):
            function(output)
    with pytest.raises(InputError, match="statistic"):
        table(output, statistic="mode")
