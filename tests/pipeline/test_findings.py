"""A spoilt pair gets no number, and what the user then decides is remembered."""

import json
import shutil
from unittest import mock

import numpy as np
import pytest
import tifffile

import splateval
from splateval.metrics.table import METRICS
from splateval.pipeline import scoring
from support import formulas
from support.scenes import degraded, load, make_scene, read, save, texture


@pytest.fixture
def scene(tmp_path):
    return make_scene(tmp_path / "garden", {"ours": 5})


def psnr_of(scene, name="results.json"):
    return read(scene / name)["ours"]["PSNR"]


def true_psnr(scene, split="test", change=lambda image: image):
    sides = (sorted((scene / split / "ours" / side).iterdir()) for side in ("renders", "gt"))
    return pytest.approx(
        np.mean([formulas.psnr(*(change(load(p)) for p in paths)) for paths in zip(*sides, strict=True)])
    )


def swap_channels(scene):
    for path in (scene / "test/ours/renders").iterdir():
        save(path, load(path)[..., ::-1])


def test_a_slip_is_refused_until_accepted_and_stays_visible(cli, score, scene):
    swap_channels(scene)
    for _ in range(2):
        ran = score(scene)
        assert ran.status == 2 and "--accept channel-order" in ran.err and "PSNR :" not in ran.out
        assert not (scene / "results.json").exists() and '"mean"' not in (scene / "evaluation.json").read_text()
    assert score(scene, "--accept", "gamma").status == score(scene, "--dry-run").status == 2
    for arguments in (["--accept", "channel-order"], [], ["--force"]):
        ran = score(scene, *arguments)
        assert ran.status == 0 and "[channel-order, accepted]" in ran.err and psnr_of(scene) == true_psnr(scene)
    assert score(scene, "--forget").status == cli("table", scene).status == 2
    assert "Did you mean channel-order" in score(scene, "--accept", "channel_ordr").err


def test_an_acceptance_does_not_wait_for_a_later_slip(score, scene):
    assert score(scene, "--accept", "channel-order").status == 0
    before = psnr_of(scene)
    swap_channels(scene)
    assert score(scene).status == 2 and psnr_of(scene) == before
    swap_channels(scene)
    assert score(scene).status == 0


def test_scores_from_before_the_checks_are_checked(score, scene):
    swap_channels(scene)
    score(scene, "--accept", "channel-order")
    document = read(scene / "evaluation.json") | {"format_version": 1}
    for field in ("findings", "checked", "options"):
        del document["methods"]["ours"][field]
    (scene / "evaluation.json").write_text(json.dumps(document))
    result = splateval.evaluate(scene, metrics="PSNR", strict=False)
    assert result.views_scored == 0 and "channel-order" in result.failures[0]


def test_a_data_range_is_asked_for_and_remembered(score, scene):
    expected = true_psnr(scene)
    for path in list(scene.rglob("*.png")):
        tifffile.imwrite(path.with_suffix(".tif"), load(path).astype(np.uint16) * 16)
        path.unlink()
    ran = score(scene)
    assert ran.status == 2 and "--data-range 4095" in ran.err
    for arguments in (["--data-range", "4080"], [], ["--force"], ["--metrics", "PSNR", "MAE"]):
        assert score(scene, *arguments).status == 0 and psnr_of(scene) == expected
    assert "--data-range 4080" in score(scene).err


def test_panels_are_asked_for_and_remembered(score, tmp_path):
    pairs = [(degraded(truth := texture(64, 80, seed)), truth) for seed in range(2)]
    for number, (render, truth) in enumerate(pairs):
        save(tmp_path / f"eval_img_{number}.png", np.hstack([truth, degraded(truth, 25, 7), render]))
    ran = score(tmp_path)
    assert ran.status == 2 and "gt,-,render" in ran.err
    for arguments in (["--panels", "gt,-,render"], []):
        assert score(tmp_path, *arguments).status == 0
        expected = np.mean([formulas.psnr(*images) for images in pairs])
        assert read(tmp_path / "results.json")["ns-eval"]["PSNR"] == pytest.approx(expected)


def test_a_turned_render_of_another_size_is_named(score, scene):
    path = scene / "test/ours/renders/00000.png"
    save(path, np.rot90(load(path)))
    ran = score(scene)
    assert ran.status == 2 and "[orientation]" in ran.err and "40x48" in ran.err


@pytest.mark.parametrize(
    ("options", "seed", "status", "message"),
    [
        ("eval=False", 0, 2, "--accept trained-on"),
        ("eval=False", 1, 0, ""),
        ("eval=True", 0, 0, "Were they trained on?"),
        ("eval=True, train_test_exp=True", 0, 0, ""),
    ],
)
def test_views_that_were_trained_on(score, scene, options, seed, status, message):
    make_scene(scene, {"ours": 2}, views=4, split="train", seed=seed)
    (scene / "cfg_args").write_text(f"Namespace({options})")
    ran = score(scene)
    assert ran.status == status and message in ran.err and ("trained on" in ran.err) == bool(message)
    assert score(scene, "--split", "train").status == 0


def test_eval_beside_test_needs_a_choice(score, scene):
    make_scene(scene, {"ours": 20}, split="eval", seed=1)
    ran = score(scene)
    assert ran.status == 2 and "--split eval" in ran.err and not (scene / "results.json").exists()
    assert score(scene, "--split", "eval").status == score(scene, "--split", "test").status == 0
    assert psnr_of(scene, "results_eval.json") == true_psnr(scene, "eval") and psnr_of(scene) == true_psnr(scene)


def write_masks(folder, keep):
    for view in range(3):
        save(folder / f"{view:05}.png", np.repeat(np.arange(48)[None] < keep, 40, 0).astype(np.uint8) * 255)


def test_masks_beside_the_renders_need_a_choice(score, scene):
    write_masks(scene / "test/ours/masks", 6)
    assert "--accept unused-masks" in score(scene).err
    ran = score(scene, "--mask-policy", "black")
    assert ran.status == 0 and "[small-mask]" in ran.err and "the masks keep 12.5%" in ran.err
    expected = true_psnr(scene, change=lambda image: image * (np.arange(48) < 6)[:, None])
    assert psnr_of(scene, "results_mask-black.json") == expected
    assert score(scene, "--accept", "unused-masks").status == score(scene).status == 0


def test_a_crop_to_the_mask_and_empty_masks(cli, score, scene):
    write_masks(scene / "mask", 20)
    assert score(scene, "--mask-crop").status == 0
    assert psnr_of(scene, "results_bbox.json") == true_psnr(scene, change=lambda image: image[:, :20])
    save(scene / "mask/00001.png", np.zeros((40, 48), np.uint8))
    assert "--skip-empty-masks" in score(scene, "--mask-crop").err
    for arguments in (["--skip-empty-masks"], []):
        ran = score(scene, "--mask-crop", *arguments)
        assert ran.status == 0 and "skipped-views" in ran.err and "2 views" in ran.err
        assert list(read(scene / "per_view_bbox.json")["ours"]["PSNR"]) == ["00000.png", "00002.png"]
    assert cli("table", scene, "--variant", "bbox").status == 0


@pytest.mark.parametrize(("numbers", "has_gap"), [([0, 1, 2, 20, 21, 22, 23], True), ([0, 8, 16, 24], False)])
def test_a_gap_in_a_running_index(score, tmp_path, numbers, has_gap):
    for number in numbers:
        save(tmp_path / f"test/ours/gt/{number:05}.png", truth := texture(seed=number))
        save(tmp_path / f"test/ours/renders/{number:05}.png", degraded(truth))
    ran = score(tmp_path)
    assert ran.status == 0 and f"{len(numbers)} views" in ran.err and ("[fewer-views]" in ran.err) == has_gap


def test_a_folder_that_grows_during_the_run(score, scene, monkeypatch):
    upload = scoring.upload_pairs

    def upload_and_render(*arguments):
        for side in ("renders", "gt"):
            shutil.copy(scene / f"test/ours/{side}/00000.png", scene / f"test/ours/{side}/00003.png")
        return upload(*arguments)

    monkeypatch.setattr(scoring, "upload_pairs", upload_and_render)
    ran = score(scene)
    assert ran.status == 2 and "new renders appeared" in ran.err and not (scene / "results.json").exists()


def test_black_renders_are_scored_with_a_finding(score, scene):
    for path in (scene / "test/ours/renders").iterdir():
        save(path, load(path) * 0)
    ran = score(scene)
    assert ran.status == 0 and "[blank-renders]" in ran.err and psnr_of(scene) == true_psnr(scene)


@pytest.fixture
def few_metrics():
    """`patch.dict` restores the table's order too, which is that of the result files."""
    with mock.patch.dict(METRICS, {key: METRICS[key] for key in ("SSIM", "PSNR", "MSE", "MS-SSIM")}, clear=True):
        yield


@pytest.mark.parametrize("error", [MemoryError(), RuntimeError("crash")])
def test_a_crash_is_a_failure_even_under_all(score, scene, few_metrics, error):
    def crash(render, gt):
        raise error

    (scene / "p.yaml").write_text("metrics: [PSNR]")
    options = ["--protocol", scene / "p.yaml", "--metrics", "all"]
    assert score(scene, *options).status == 0  # MS-SSIM does not apply to so small an image
    splateval.register_metric("Mine", crash, higher_is_better=True)
    ran = score(scene, *options)
    assert ran.status == 2 and "error" in ran.err and "Mine failed" in ran.err


def test_a_step_that_is_turned_off_has_files_of_its_own(score, scene):
    (scene / "p.yaml").write_text("metrics: [PSNR]\npreparation: {crop_border: 4}")
    for arguments in ([], ["--crop-border", "0"]):
        assert score(scene, "--protocol", scene / "p.yaml", *arguments).status == 0
    assert psnr_of(scene, "results_p_no-border4.json") == true_psnr(scene)
    assert psnr_of(scene, "results_p.json") == true_psnr(scene, change=lambda image: image[4:-4, 4:-4])


def test_the_originals_nan_is_no_stored_value(score, tmp_path):
    for side in ("renders", "gt"):
        (tmp_path / "test/ours" / side).mkdir(parents=True)
    (tmp_path / "results.json").write_text('{"ours": {"SSIM": NaN, "PSNR": NaN}}')
    ran = score(tmp_path)
    assert ran.status == 2 and "--eval" in ran.err and "gone" not in ran.err


def test_another_programs_value_is_kept_when_it_is_replaced(score, scene):
    (scene / "results.json").write_text('{"ours": {"PSNR": 21.5}}')
    ran = score(scene)
    assert f"PSNR of 21.5 was replaced by {psnr_of(scene):.7g}" in ran.err
    make_scene(scene, {"ours": 9})
    assert "replaced" not in score(scene).err
    assert read(scene / "evaluation.json")["methods"]["ours"]["replaced"]["PSNR"]["mean"] == 21.5


@pytest.mark.parametrize(("gain", "status"), [(16, 0), (4, 2), (1, 2)])
def test_a_remembered_range_must_fit_new_files(score, tmp_path, gain, status):
    def write(gain, noise):
        truth = texture()
        for side, image in (("renders", degraded(truth, noise)), ("gt", truth)):
            (tmp_path / "test/ours" / side).mkdir(parents=True, exist_ok=True)
            tifffile.imwrite(tmp_path / f"test/ours/{side}/0.tif", image.astype(np.uint16) * gain)

    write(16, 5)
    assert score(tmp_path, "--data-range", "4080").status == 0
    write(gain, 9)
    ran = score(tmp_path)
    assert ran.status == status and ("no longer fit --data-range 4080" in ran.err) == bool(status)


def test_remembered_panels_must_fit_new_files(score, tmp_path):
    truth = texture(64, 80)
    for extra, arguments, status in ((1, ["--panels", "gt,render,-"], 0), (4, [], 2)):
        save(tmp_path / "eval_img_0.png", np.hstack([truth, degraded(truth), *[texture(64, 80, 5)] * extra]))
        assert score(tmp_path, *arguments).status == status
