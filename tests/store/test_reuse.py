"""Nothing is scored twice, nothing is lost, and nothing stale passes as current."""

import json
import os
import shutil

import pytest

import splateval
from splateval.store import known_files
from support import formulas
from support.scenes import degraded, load, make_scene, modules_loaded_by, read, save, texture


def evaluate(scene, metrics="SSIM PSNR", **options):
    return splateval.evaluate(scene, metrics=metrics, **options)


def record(scene, method="ours_7000"):
    return read(scene / "evaluation.json")["methods"][method]


def render_again(scene, view="00001.png"):
    truth = load(scene / "test/ours_7000/gt" / view)
    return formulas.psnr(load(save(scene / "test/ours_7000/renders" / view, degraded(truth, 30))), truth)


def test_only_what_is_new_is_scored(scene):
    assert [evaluate(scene).views_scored for _ in range(2)] == [6, 0]
    render_again(scene)
    make_scene(scene, {"ours_15000": 7})
    assert evaluate(scene).views_scored == 4
    assert evaluate(scene, force=True).views_scored == 9
    assert evaluate(shutil.move(scene, scene.with_name("moved"))).views_scored == 0


def test_nothing_to_do_touches_nothing_and_loads_no_torch(cli, scene):
    cli("score", "-m", scene)
    stamps = [path.stat().st_mtime_ns for path in scene.glob("*.json")]
    assert not {"torch", "numba"} & modules_loaded_by("score", "-m", scene)
    assert stamps == [path.stat().st_mtime_ns for path in scene.glob("*.json")]


def test_same_size_and_time_stamp_is_not_enough(scene):
    path, truth = scene / "test/ours_7000/renders/00000.png", load(scene / "test/ours_7000/gt/00000.png")
    before = save(path, degraded(truth, 3), compress_level=0).stat()
    evaluate(scene)
    save(path, degraded(truth, 20), compress_level=0)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert path.stat().st_size == before.st_size and evaluate(scene).views_scored == 1
    assert read(scene / "per_view.json")["ours_7000"]["PSNR"]["00000.png"] == pytest.approx(
        formulas.psnr(load(path), truth)
    )


def test_another_signature_is_scored_again(scene):
    evaluate(scene)
    path = scene / "evaluation.json"
    path.write_text(path.read_text().replace("psnr/1", "psnr/0"))
    assert evaluate(scene, "SSIM").views_scored == 0
    assert evaluate(scene).views_scored == 6


def test_deleted_or_edited_files_are_restored_without_scoring(scene):
    evaluate(scene)
    text = (scene / "results.json").read_text()
    (scene / "results.json").unlink()
    assert evaluate(scene).views_scored == 0 and (scene / "results.json").read_text() == text


def test_fewer_metrics_keep_the_others_in_the_originals_order(scene):
    evaluate(scene, "psnr")
    first = read(scene / "results.json")["ours_7000"]
    evaluate(scene, "mae ssim"), evaluate(scene, "ssim", force=True)
    later = read(scene / "results.json")["ours_7000"]
    assert list(later) == ["SSIM", "PSNR", "MAE"] and later["PSNR"] == first["PSNR"]


def test_a_forks_keys_and_methods_survive(scene):
    (scene / "results.json").write_text(
        json.dumps({"ours_7000": {"Memory": 10**25, "LPIPS": 0.25}, "old": {"PSNR": 1.5}, "note": "é"}), "utf-16"
    )
    (scene / "per_view.json").write_text('{"ours_7000": {"VISIBLE_COUNT": {"00000.png": NaN}}}')
    evaluate(scene)
    results = read(scene / "results.json")
    assert list(results["ours_7000"]) == ["SSIM", "PSNR", "LPIPS", "Memory"]
    assert (results["ours_7000"]["Memory"], results["old"], results["note"]) == (10**25, {"PSNR": 1.5}, "é")
    assert '"00000.png": NaN' in (scene / "per_view.json").read_text()


def test_a_forks_keys_of_other_images_are_named(scene):
    (scene / "results.json").write_text(json.dumps({"ours_7000": {"PSNR": 1.5, "ATE": 0.25}}))
    warning, _ = evaluate(scene).scenes[0].methods["ours_7000"].warnings
    assert "ATE" in warning and read(scene / "results.json")["ours_7000"]["ATE"] == 0.25


@pytest.mark.parametrize("deleted", ["ours_7000", "ours_7000/renders"])
def test_values_outlive_deleted_renders(scene, deleted):
    evaluate(scene)
    before = read(scene / "per_view.json")
    shutil.rmtree(scene / "test" / deleted)
    assert "are gone" in evaluate(scene, force=True).scenes[0].warnings[0]
    assert read(scene / "per_view.json") == before and record(scene)["status"] == "archived"


@pytest.mark.parametrize("written_by", ["splateval", "the original"])
def test_a_value_of_changed_images_is_retired_not_lost(scene, written_by):
    evaluate(scene)
    old = read(scene / "results.json")["ours_7000"]["SSIM"]
    if written_by == "the original":
        (scene / "evaluation.json").unlink()
    expected = render_again(scene)
    assert "outdated" in evaluate(scene, "PSNR").scenes[0].methods["ours_7000"].warnings[0]
    assert (
        list(read(scene / "results.json")["ours_7000"]) == ["PSNR"]
        and "SSIM" in read(scene / "results.json")["ours_30000"]
    )
    assert read(scene / "per_view.json")["ours_7000"]["PSNR"]["00001.png"] == pytest.approx(expected)
    assert record(scene)["outdated"]["SSIM"]["mean"] == old
    evaluate(scene)
    assert read(scene / "results.json")["ours_7000"]["SSIM"] < old and "outdated" not in record(scene)


def test_removed_views_leave_the_mean(scene):
    evaluate(scene)
    for side in ("renders", "gt"):
        (scene / f"test/ours_7000/{side}/00002.png").unlink()
    assert evaluate(scene, "PSNR", fewer_views=True).views_scored == 0
    values = read(scene / "per_view.json")["ours_7000"]["SSIM"].values()
    assert len(values) == 2 and read(scene / "results.json")["ours_7000"]["SSIM"] == pytest.approx(sum(values) / 2)


@pytest.mark.parametrize("kept", [0, 200])
def test_a_failure_keeps_old_numbers_but_marks_them(score, scene, kept):
    score(scene)
    path = scene / "test/ours_7000/renders/00001.png"
    before, whole = (scene / "results.json").read_text(), path.read_bytes()
    path.write_bytes(whole[:kept])
    ran = score(scene)
    assert ran.status == 2 and str(path) in ran.err and "method ours_7000" in ran.err
    assert (scene / "results.json").read_text() == before
    assert record(scene)["status"] == "failed" and record(scene, "ours_30000")["status"] == "complete"
    path.write_bytes(whole)
    assert evaluate(scene).views_scored <= 1 and record(scene)["status"] == "complete"


@pytest.mark.parametrize("name", ["results.json", "per_view.json", "evaluation.json"])
def test_an_unreadable_file_is_set_aside(score, scene, name):
    for number, text in enumerate(['{"half": ', "[1]"], 1):
        (scene / name).write_text(text)
        ran = score(scene)
        assert ran.status == 0 and "set aside" in ran.err
        assert (scene / f"{name}.unreadable-{number}").read_text() == text and read(scene / name)


def test_a_newer_format_is_left_alone(score, scene):
    (scene / "evaluation.json").write_text('{"format_version": 99}')
    ran = score(scene)
    assert ran.status == 2 and "Upgrade" in ran.err
    assert [path.name for path in scene.glob("*.json*")] == ["evaluation.json"]


def test_a_set_metric_is_recomputed_when_any_view_changes(scene, seeded_weights):
    options = {"metrics": "FID", "weights": seeded_weights, "methods": "ours_7000"}
    assert [evaluate(scene, **options).views_scored for _ in range(2)] == [3, 0]
    assert record(scene)["metrics"]["FID"]["views"] == 3 and read(scene / "results.json")["ours_7000"]["FID"] > 0
    render_again(scene)
    assert evaluate(scene, **options).views_scored == 3


def test_output_folder(score, scene, tmp_path):
    twin = make_scene(tmp_path / "other/garden", seed=1)
    assert score(scene, "--output", tmp_path / "out").status == 0
    assert [path.name for path in scene.iterdir()] == ["test"] and read(tmp_path / "out/garden/results.json")
    assert "another scene" in score(twin, "--output", tmp_path / "out").err
    assert score(scene, twin, "--output", tmp_path / "out").status == 0
    assert read(tmp_path / "out/other/garden/results.json") != read(tmp_path / "out/garden/results.json")


def test_remembered_fingerprints_notice_a_change_behind_the_same_size_and_time(tmp_path, monkeypatch):
    monkeypatch.setenv("SPLATEVAL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(known_files, "_SETTLED_NANOSECONDS", 0)
    render, truth = (
        save(tmp_path / f"scene/test/ours/{side}/0.bmp", texture(seed=len(side))) for side in ("renders", "gt")
    )
    read_files, inspect = [], known_files.read_file
    monkeypatch.setattr(known_files, "read_file", lambda path: read_files.append(path) or inspect(path))
    assert [splateval.evaluate(tmp_path / "scene", metrics="PSNR").views_scored for _ in range(2)] == [1, 0]
    assert read_files == [render, truth]
    before = render.stat()
    while render.stat().st_ctime_ns == before.st_ctime_ns:
        os.utime(save(render, texture(seed=9)), ns=(before.st_atime_ns, before.st_mtime_ns))
    assert splateval.evaluate(tmp_path / "scene", metrics="PSNR").views_scored == 1


def keep_first_view(method):
    for path in method.glob("*/0000[12].png"):
        path.unlink()


def test_a_render_that_died_beside_a_whole_one(score, scene):
    keep_first_view(scene / "test/ours_30000")
    ran = score(scene)
    assert ran.status == score(scene, "--dry-run").status == 2 and "00001.png, 00002.png" in ran.err
    assert list(read(scene / "results.json")) == ["ours_7000"]
    assert score(scene, "--fewer-views").status == score(scene).status == 0


def test_a_render_that_died_after_a_whole_one(score, tmp_path):
    scene = make_scene(tmp_path, {"ours": 5})
    score(scene)
    before = (scene / "per_view.json").read_text()
    keep_first_view(scene / "test/ours")
    assert score(scene).status == 2 and (scene / "per_view.json").read_text() == before
    assert score(scene, "--fewer-views").status == score(scene).status == 0


def test_the_only_method_may_be_archived(cli, score, tmp_path):
    scene = make_scene(tmp_path, {"ours": 5})
    score(scene)
    shutil.rmtree(scene / "test/ours/renders")
    assert score(scene).status == score(scene, "--dry-run").status == cli("table", scene).status == 0
    assert read(scene / "evaluation.json")["methods"]["ours"]["status"] == "archived"


def test_another_programs_means_give_a_change_away(scene):
    (scene / "results.json").write_text(json.dumps({"ours_7000": {"PSNR": 12.0, "LPIPS": 0.1}}))
    evaluate(scene)
    assert list(read(scene / "results.json")["ours_7000"]) == ["SSIM", "PSNR"]


def test_an_edited_protocol_outdates_what_it_no_longer_names(scene, tmp_path):
    for text in ("metrics: [PSNR, SSIM]", "metrics: [PSNR]\npreparation: {crop_border: 9}"):
        (tmp_path / "p.yaml").write_text(text)
        splateval.evaluate(scene, protocol=tmp_path / "p.yaml")
    assert list(read(scene / "results_p.json")["ours_7000"]) == ["PSNR"]


def test_an_output_folder_follows_a_moved_scene_and_refuses_a_stranger(score, scene, tmp_path):
    output = ("--output", tmp_path / "out")
    score(scene, *output)
    moved = shutil.move(scene, tmp_path / "kept/garden")
    assert score(moved, *output).status == 0
    shutil.rmtree(moved)
    assert "another scene" in score(make_scene(tmp_path / "other/garden", seed=1), *output).err


def test_scores_of_a_file_that_an_earlier_release_misread(score, scene):
    score(scene)
    document = read(scene / "evaluation.json")
    del document["methods"]["ours_7000"]["checked"]
    document["methods"]["ours_7000"]["views"]["00001.png"]["gt_pixels"] = "0" * 32
    (scene / "evaluation.json").write_text(json.dumps(document))
    assert ["--force" in score(scene).err for _ in range(2)] == [True, True]
    assert score(scene, "--force").status == score(scene).status == 0
