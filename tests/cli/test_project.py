"""splateval.yaml, and the ones that ship for forks."""

import shutil
import subprocess
import sys

import numpy as np
import pytest
from skimage import metrics

from support import formulas
from support.networks import reference_lpips
from support.scenes import ROOT, load, make_scene, read, save


@pytest.fixture
def fork(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda name: shutil.copy(ROOT / f"configs/forks/{name}.yaml", tmp_path / "splateval.yaml")


def first_pair(folder):
    return [load(folder / side / "00000.png") for side in ("renders", "gt")]


def test_found_upwards_announced_and_overridden(cli, scene, tmp_path, monkeypatch):
    (tmp_path / "splateval.yaml").write_text("metrics: MAE\noutput: scores\ncrop_border: 2")
    monkeypatch.chdir(scene / "test")
    assert f"defaults in {tmp_path / 'splateval.yaml'}" in cli("score", "-m", scene).err
    assert cli("score", "-m", scene, "--metrics", "PSNR").status == 0
    assert list(read(tmp_path / "scores/garden/results_border2.json")["ours_7000"]) == ["PSNR", "MAE"]
    assert cli("score", "-m", scene, "--metrics", "PSNR", "--no-project").status == 0
    assert list(read(scene / "results.json")["ours_7000"]) == ["PSNR"]
    assert cli("compare", "ours_7000/renders", "ours_7000/gt").out.split()[:2] == ["view", "MAE"]


def test_found_beside_the_launcher(scene, tmp_path):
    (tmp_path / "fork").mkdir()
    (tmp_path / "fork/splateval.yaml").write_text(
        "metrics: [MAE]\nrenders: test/{method}/renders\ngt: test/{method}/gt"
    )
    launcher = shutil.copy(ROOT / "metrics.py", tmp_path / "fork")
    subprocess.run([sys.executable, launcher, "-m", scene], cwd=scene, check=True)
    assert list(read(scene / "results.json")["ours_7000"]) == ["MAE"]


def test_a_wrong_key_is_named(cli, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "splateval.yaml").write_text("split: test\nmetric: [PSNR]")
    ran = cli("score", "-m", scene)
    assert ran.status == 2 and "line 2: there is no key metric. Did you mean metrics?" in ran.err


def test_the_example_changes_nothing(cli, scene, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "configs/splateval.yaml", tmp_path)
    assert "3 to score" in cli("score", "-m", scene, "--dry-run").out


def test_4dgaussians(cli, fork, tmp_path, seeded_weights):
    scene = make_scene(tmp_path / "hook", {"ours_14000": 10}, views=1, size=(161, 170))
    (scene / "cfg_args").write_text("Namespace(kplanes_config={'grid_dimensions': 2})")
    assert "4dgaussians.yaml" in cli("score", "-m", scene, "--dry-run").err
    fork("4dgaussians")
    assert cli("score", "--model_path", scene, "--weights", seeded_weights).status == 0
    values = read(scene / "results.json")["ours_14000"]
    assert set(values) == {"SSIM", "PSNR", "LPIPS-vgg", "LPIPS-alex", "MS-SSIM", "D-SSIM"}
    assert values["LPIPS-alex"] == pytest.approx(
        reference_lpips(*first_pair(scene / "test/ours_14000"), "alex"), abs=1e-5
    )


def test_dngaussian(cli, fork, tmp_path):
    scene = make_scene(
        make_scene(tmp_path / "fern", {"ours_6000": 2}, views=1), {"ours_6000": 20}, 1, split="eval", seed=1
    )
    fork("dngaussian")
    assert cli("score", "--model_path", scene).status == 0
    images, values = first_pair(scene / "eval/ours_6000"), read(scene / "results_eval.json")["ours_6000"]
    assert values["PSNR"] == pytest.approx(formulas.psnr(*images))
    assert values["SSIM_sk"] == pytest.approx(metrics.structural_similarity(*images, channel_axis=2), abs=1e-5)


def test_endogaussian(cli, fork, tmp_path, seeded_weights):
    scene = make_scene(tmp_path / "pulling", {"ours_3000": 10}, views=1)
    tissue = np.broadcast_to(np.arange(48) > 9, (40, 48))
    save(scene / "test/ours_3000/masks/00000.png", tissue.astype(np.uint8) * 255)
    fork("endogaussian")
    assert cli("score", "--model_path", scene, "--weights", seeded_weights).status == 0
    images = [image * tissue[..., None] for image in first_pair(scene / "test/ours_3000")]
    values = read(scene / "results_endogaussian.json")["ours_3000"]
    expected = formulas.psnr(*images), reference_lpips(*images, "alex", scaled=True)
    assert (values["PSNR"], values["LPIPS"]) == pytest.approx(expected, abs=1e-5)
