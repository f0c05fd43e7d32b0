import csv
import io

import numpy as np
import pytest
from PIL import Image

from splateval.metrics.table import METRICS
from support import formulas
from support.networks import reference_model, tensor
from support.scenes import load, pair, read_strict, save


@pytest.fixture
def files(tmp_path):
    return [save(tmp_path / name, image) for name, image in zip(("out.png", "hr.png"), pair(50, 60), strict=True)]


def test_two_images_write_nothing(cli, files, tmp_path):
    ran = cli("compare", *files, "--metrics", "PSNR")
    assert ran.out.split() == ["PSNR", f"{np.float32(formulas.psnr(*map(load, files))):.7f}"]
    assert sorted(tmp_path.iterdir()) == sorted(files)


def test_all_gives_what_applies_and_says_why_not(cli, data, seeded_weights):
    images = [data / f"multiband/singapore_{name}.tif" for name in ("pred", "org")]
    ran = cli(
        "compare", *images, "--metrics", "all", "--data_range", 4095, "--format", "json", "--weights", seeded_weights
    )
    values = read_strict(ran.out)["metrics"]
    assert ran.status == 0 and "no LPIPS: LPIPS needs RGB or grey images, and these have 4 bands" in ran.err
    assert set(values) == {key for key, metric in METRICS.items() if not (metric.needs_colour or metric.sequence)}
    assert (values["PSNR"], values["ISSM"]) == pytest.approx((23.879423, 0.133648), abs=1e-5)


def test_folders(cli, scene):
    folders = [scene / "test/ours_7000" / side for side in ("renders", "gt")]
    for folder in folders:
        (folder / "00000.png").rename(folder / "=1+1.png")
    values = {path.name: formulas.psnr(load(path), load(folders[1] / path.name)) for path in folders[0].iterdir()}
    numbers = list(values.values())
    document = read_strict(cli("compare", *folders, "--metrics", "PSNR", "--format", "json").out)
    assert document["per_view"]["PSNR"] == pytest.approx(values)
    statistics = document["statistics"]["PSNR"]
    assert statistics.pop("worst_view") == min(values, key=values.get)
    expected = [np.mean(numbers), np.std(numbers, ddof=1), *np.percentile(numbers, [25, 50, 75]), min(numbers)]
    assert list(statistics.values()) == pytest.approx(expected, abs=1e-5)
    rows = dict(csv.reader(io.StringIO(cli("compare", *folders, "--metrics", "PSNR", "--format", "csv").out)))
    assert float(rows["'=1+1.png"]) == pytest.approx(values["=1+1.png"])
    assert "median" in cli("compare", *folders, "--metrics", "PSNR").out


@pytest.mark.parametrize("grey", [False, True])
def test_maps(cli, files, tmp_path, grey):
    if grey:
        for path in files:
            save(path, load(path)[..., :1].repeat(3, 2))
    assert cli("compare", *files, "--maps", tmp_path / "maps").status == 0
    maps = {path.suffixes[1][1:]: np.load(path) for path in (tmp_path / "maps").glob("*.npy")}
    render, truth = map(load, files)
    np.testing.assert_allclose(maps["error"], abs(render / 255 - truth / 255).mean(2), atol=1e-6)
    np.testing.assert_allclose(maps["ssim"], formulas.ssim_map(render, truth).mean(2), atol=1e-5)
    np.testing.assert_allclose(
        maps["lpips"], reference_model(spatial=True)(tensor(render), tensor(truth))[0, 0], atol=1e-5
    )
    assert maps["block-psnr"][49, 9] == pytest.approx(formulas.psnr(render[48:, 8:16], truth[48:, 8:16]), abs=1e-4)
    if grey:
        np.testing.assert_allclose(maps["luminance"] * maps["contrast"] * maps["structure"], maps["ssim"], atol=1e-4)
    assert [Image.open(path).size for path in (tmp_path / "maps").glob("*.png")] == [(60, 50)] * 7


def test_bad_pairs(cli, files, tmp_path):
    assert "two images or two folders" in cli("compare", files[0], tmp_path).err
    assert "does not exist" in cli("compare", files[0], tmp_path / "none.png").err
    ran = cli("compare", files[0], save(tmp_path / "small.png", pair()[0]))
    assert (ran.status, ran.out) == (2, "") and "60x50" in ran.err


def test_the_bank_is_listed(cli):
    assert [line.split()[0] for line in cli("metrics").out.splitlines()[1:]] == list(METRICS)
