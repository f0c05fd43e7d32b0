"""The image folder, without a browser."""

import numpy as np
import pytest
from matplotlib import colormaps
from PIL import Image
from skimage.metrics import structural_similarity

from splateval.present.html.layers import LayerMaker
from support.reports import document, run
from support.scenes import degraded, load, make_scene, save
from support.stored import write


def size_of(report):
    return sum(path.stat().st_size for path in report.glob("*/*") if path.suffix != ".json")


def with_images(report):
    return [[view["name"] for view in scene["views"] if view["images"]] for scene in document(report)["scenes"]]


def test_a_default_build_holds_every_file_that_fits(report, results):
    assert {path.read_bytes() for path in report.rglob("*.png")} >= {p.read_bytes() for p in results.rglob("*.png")}


def test_a_budget_is_used_and_shared_and_the_worst_views_come_first(cli, report, results, tmp_path):
    budget = size_of(report) * 0.4
    assert "of 16 views" in cli("report", results, "-o", tmp_path, "--budget", budget / 1e6).err
    hall, yard = with_images(tmp_path)
    assert 0.8 * budget < size_of(tmp_path) <= budget and len(hall) > 1 and "00005.png" in yard


def test_each_worst_view_gets_its_own_methods_file_before_others_are_whole(cli, report, results, tmp_path):
    cli("report", results, "-o", tmp_path, "--budget", size_of(report) * 0.35 / 1e6)
    for scene in document(tmp_path)["scenes"]:
        for result in scene["results"]:
            for metric in result["metrics"]:
                view = scene["views"][metric["worst"]]
                (own,) = (images for images in view["images"] if images["name"] == result["name"])
                saved = results / result["name"] / scene["name"] / "test/ours_30000/renders" / view["name"]
                assert (tmp_path / own["render"]).read_bytes() == saved.read_bytes()
    # A larger budget adds the maps that the first build left out.
    cli("report", results, "-o", tmp_path)
    assert document(tmp_path)["scenes"] == document(report)["scenes"]


@pytest.mark.parametrize("budget", ["-1", "nan"])
def test_a_budget_that_is_no_size(cli, results, tmp_path, budget):
    assert cli("report", results, "-o", tmp_path, "--budget", budget).status == 2 and not any(tmp_path.iterdir())


def test_a_rebuild_makes_only_what_changed_and_leaves_other_files(cli, score, scene, tmp_path, monkeypatch):
    report, made, make = tmp_path / "report", [], LayerMaker.make
    mine = write(report / "splateval-images/mine.png", "")
    score(scene)
    cli("report", scene, "-o", report)
    views = document(report)["scenes"][0]["views"]
    (report / views[0]["images"][0]["maps"][0]["source"]).write_text("damaged")
    save(scene / "test/ours_7000/renders/00001.png", degraded(load(scene / "test/ours_7000/gt/00001.png"), 9))
    score(scene)
    monkeypatch.setattr(LayerMaker, "make", lambda *given: made.append(given[1].view.render.path) or make(*given))
    cli("report", scene, "-o", report)
    assert sorted(set(made)) == ["test/ours_7000/renders/00000.png", "test/ours_7000/renders/00001.png"]
    assert mine.exists() and not (report / views[1]["images"][0]["render"]).exists()
    write(report / "index.html", "my own page")
    assert cli("report", scene, "-o", report).status == 2 and (report / "index.html").read_text() == "my own page"


def test_maps_are_those_of_the_scored_ssim_and_crop(tmp_path):
    scene = make_scene(tmp_path / "yard", {"ours": 25}, views=1, size=(48, 64))
    protocol = tmp_path / "mine.yaml"
    options = "{window: uniform, size: 7, border: valid, sample_covariance: true}"
    protocol.write_text(f"metrics:\n  SSIM: {options}\npreparation:\n  crop_border: 4\n")
    assert run("score", "-q", "-m", scene, "--protocol", protocol) == 0
    assert run("report", scene, "--protocol", protocol, "-o", tmp_path / "report") == 0
    images = document(tmp_path / "report")["scenes"][0]["views"][0]["images"][0]
    error, ssim = images["maps"]
    assert (images["box"], error["box"], ssim["box"]) == ([4, 4, 56, 40], [4, 4, 56, 40], [7, 7, 50, 34])
    pair = [load(scene / f"test/ours/{side}/00000.png")[4:-4, 4:-4] for side in ("renders", "gt")]
    expected = structural_similarity(*pair, channel_axis=2, full=True)[1].mean(2)[3:-3, 3:-3]
    shown = Image.open(tmp_path / "report" / ssim["source"])
    assert 1 - np.asarray(shown) / 255 == pytest.approx(expected.clip(0, 1), abs=4.6 / 255)
    assert shown.getpalette() == colormaps["inferno"](np.arange(256), bytes=True)[:, :3].ravel().tolist()


def test_lpips_maps(cli, score, tmp_path):
    score(scene := make_scene(tmp_path / "yard", {"ours": 8}, views=1))
    assert cli("report", scene, "-o", tmp_path / "report", "--all-views", "--lpips-maps").status == 0
    lpips = document(tmp_path / "report")["scenes"][0]["views"][0]["images"][0]["maps"][2]
    assert lpips["name"] == "lpips" and load(tmp_path / "report" / lpips["source"]).shape == (40, 48)


def test_the_originals_results_find_their_images(cli, score, scene, tmp_path):
    score(scene)
    (scene / "evaluation.json").unlink()
    assert "3 views" in cli("report", scene, "-o", tmp_path / "report").out
