"""A user's own metric, from Python and through an entry point."""

import sys
from unittest import mock

import pytest

import splateval
from splateval.metrics.table import METRICS
from support.scenes import load, make_scene, read

MODULE = '''
import splateval

def largest_error(render, gt):
    """The largest error of any pixel."""
    return (render - gt).abs().amax((1, 2, 3))

splateval.register_metric("MaxError", largest_error, higher_is_better=False, tolerance=0.01)
'''


@pytest.fixture(autouse=True)
def own_table():
    with mock.patch.dict(METRICS):
        yield


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays a package out as pip would."""

    def run(code):
        info = tmp_path / "site/my_metrics-1.dist-info"
        info.mkdir(parents=True)
        (info / "METADATA").write_text("Name: my-metrics\nVersion: 1\n")
        (info / "entry_points.txt").write_text("[splateval.metrics]\nMaxError = my_metrics\n")
        (info.parent / "my_metrics.py").write_text(code)
        monkeypatch.syspath_prepend(info.parent)

    yield run
    sys.modules.pop("my_metrics", None)


def largest_error(scene):
    x, y = (load(scene / f"test/ours_7000/{side}/00000.png") / 255 for side in ("renders", "gt"))
    return pytest.approx(abs(x - y).max())


def test_from_python(scene):
    splateval.register_metric("Max", lambda x, y: (x - y).abs().amax((1, 2, 3)), higher_is_better=False)
    splateval.register_metric("Broken", lambda x, y: (x - y).mean(), higher_is_better=False)
    result = splateval.evaluate(scene, metrics="max broken", strict=False)
    assert read(scene / "per_view.json")["ours_7000"]["Max"]["00000.png"] == largest_error(scene)
    assert "one value per image" in result.failures[0]
    for key in ("psnr", "MAX"):
        with pytest.raises(ValueError, match="taken"):
            splateval.register_metric(key, max, higher_is_better=True)


def test_from_the_command_line_and_the_gate(install, cli, score, scene, tmp_path):
    install(MODULE)
    assert score(scene).status == 0 and "my_metrics" not in sys.modules
    assert "Did you mean MaxError" in score(scene, "--metrics", "MaxEror").err
    assert score(scene, "--metrics", "maxerror").status == 0
    assert read(scene / "per_view.json")["ours_7000"]["MaxError"]["00000.png"] == largest_error(scene)
    assert "The largest error of any pixel" in cli("metrics").out

    def in_a_new_process(*arguments):
        METRICS.pop("MaxError", None)
        sys.modules.pop("my_metrics", None)
        return cli(*arguments)

    baseline = tmp_path / "baseline.json"
    assert in_a_new_process("baseline", "-m", scene, "--metrics", "MaxError", "-o", baseline).status == 0
    assert in_a_new_process("check", "-m", scene, "--baseline", baseline).status == 0
    make_scene(scene, {"ours_7000": 20, "ours_30000": 8})
    assert in_a_new_process("score", "-m", scene, "--metrics", "MaxError").status == 0
    ran = in_a_new_process("check", "-m", scene, "--baseline", baseline)
    assert ran.status == 1 and "MaxError" in ran.out


@pytest.mark.parametrize(("code", "message"), [("1 / 0", "ZeroDivisionError"), ("", "does not register it")])
def test_a_broken_plugin_is_named_and_harms_no_other_metric(install, score, scene, code, message):
    install(code)
    ran = score(scene, "--metrics", "MaxError")
    assert ran.status == 2 and message in ran.err and "my_metrics" in ran.err
    assert score(scene).status == 0
