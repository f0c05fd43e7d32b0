"""Odd pairs, as a user meets them through `score`."""

import numpy as np
import pytest

from support import formulas
from support.scenes import load, pair, read, read_strict, save, texture


@pytest.fixture
def method(scene):
    return scene / "test/ours_7000"


def psnr_of(scene, view="00000.png"):
    return read(scene / "per_view.json")["ours_7000"]["PSNR"][view]


def test_one_pixel_of_difference_is_refused_unless_cropping_is_asked_for(score, scene, method):
    render = load(method / "renders/00001.png")[:, :47]
    save(method / "renders/00001.png", render)
    ran = score(scene)
    assert ran.status == 2 and all(
        part in ran.err for part in ("ours_7000", "00001.png", "47x40", "48x40", "--center-crop")
    )
    assert list(read(scene / "results.json")) == ["ours_30000"]
    assert score(scene, "--center-crop").status == 0
    expected = formulas.psnr(render, load(method / "gt/00001.png")[:, :47])
    assert read(scene / "per_view_center.json")["ours_7000"]["PSNR"]["00001.png"] == pytest.approx(expected)


def test_views_of_different_sizes_score_as_they_would_alone(score, scene, method):
    pairs = {f"extra{height}.png": pair(height, 90 - height) for height in (20, 45, 70)}
    for name, (render, truth) in pairs.items():
        save(method / "renders" / name, render), save(method / "gt" / name, truth)
    assert score(scene, "--fewer-views").status == 0
    values = read(scene / "per_view.json")["ours_7000"]["SSIM"]
    assert [values[name] for name in pairs] == pytest.approx(
        [formulas.ssim(*images) for images in pairs.values()], abs=1e-6
    )


def test_the_background_comes_from_the_option_or_the_model(score, scene, method):
    truth, render = load(method / "gt/00000.png"), load(method / "renders/00000.png")
    alpha = texture(seed=9, channels=1)
    save(method / "gt/00000.png", np.dstack([truth, alpha]))
    assert "--background" in score(scene).err
    (scene / "cfg_args").write_text("Namespace(white_background=True, eval=True)")
    for arguments, level in (([], 255), (["--background", "black"], 0)):
        assert score(scene, *arguments).status == 0
        assert psnr_of(scene) == pytest.approx(formulas.psnr(render, truth * (alpha / 255) + (1 - alpha / 255) * level))


def test_different_backgrounds_are_refused(score, scene, method):
    for side, level in (("renders", 255), ("gt", 0)):
        save(method / side / "00000.png", np.pad(texture(), [(5, 5), (5, 5), (0, 0)], constant_values=level))
    ran = score(scene)
    assert ran.status == 2 and "--accept background" in ran.err and "00000.png" in ran.err


def test_stems_pair_across_formats_and_a_lossy_render_is_noted(score, scene, method):
    save(method / "renders/00000.JPG", load(method / "renders/00000.png"), format="JPEG")
    (method / "renders/00000.png").unlink()
    ran = score(scene)
    assert ran.status == 0 and "lossy" in ran.err
    assert psnr_of(scene, "00000.JPG") == pytest.approx(
        formulas.psnr(load(method / "renders/00000.JPG"), load(method / "gt/00000.png"))
    )
    save(method / "renders/00000.bmp", texture())
    assert "unclear" in score(scene).err


def test_a_float_render_against_eight_bits_keeps_its_depth(score, scene, method):
    truth = load(method / "gt/00000.png")
    (method / "renders/00000.png").unlink()
    np.save(method / "renders/00000.npy", truth / 255 * 0.99)
    for arguments, factor in (([], 1), (["--data-range", "2"], 0.5)):
        assert score(scene, *arguments).status == 0
        assert psnr_of(scene, "00000.npy") == pytest.approx(formulas.psnr(truth * 0.99 * factor, truth), abs=1e-4)


def test_a_perfect_view_is_infinite_and_named(score, scene, method):
    save(method / "renders/00002.png", load(method / "gt/00002.png"))
    ran = score(scene)
    assert ran.status == 0 and "infinite (00002.png)" in ran.err
    assert '"PSNR": Infinity' in (scene / "results.json").read_text()
    assert (
        read_strict((scene / "evaluation.json").read_text())["methods"]["ours_7000"]["metrics"]["PSNR"]["mean"]
        == "Infinity"
    )
    again = score(scene)
    assert again.out == ran.out and "infinite (00002.png)" in again.err


def test_fly_through_frames_get_no_mean_until_accepted(score, scene, method):
    for view in range(3):
        save(method / f"gt/{view:05}.png", np.zeros((40, 48, 3), np.uint8))
    assert score(scene).status == 2 and "ours_7000" not in read(scene / "results.json")
    ran = score(scene, "--accept", "placeholder-gt")
    assert ran.status == 0 and "blank" in ran.err and "same ground truth" in ran.err
