"""Each codebase's folders give its own pairs, or one message that leads to them."""

import io
import json
import re
import shlex
import shutil
import tarfile

import numpy as np
import pytest

from splateval.scenes.layouts import built_in
from support import formulas
from support.scenes import make_scene, pair, read, save, texture

PAIRS = [pair(seed=seed) for seed in range(3)]
PSNR = np.mean([formulas.psnr(*images) for images in PAIRS])


def write(scene, renders, truths=None, gap=0):
    """`{}` stands for the view's number. Without `truths`, each file is a canvas."""
    for number, (render, truth) in enumerate(PAIRS):
        canvas = np.hstack([truth, np.full((len(truth), gap, 3), 255, np.uint8), render])
        save(scene / renders.format(number), render if truths else canvas)
        if truths:
            save(scene / truths.format(number), truth)
    return scene


def psnrs(scene, name="results.json"):
    return {method: pytest.approx(values["PSNR"]) for method, values in read(scene / name).items()}


@pytest.mark.parametrize(
    ("renders", "truths", "gap", "method", "protocol"),
    [
        ("ours_30000/renders/{:05}.png", "ours_30000/gt/{:05}.png", 0, "ours_30000", "3dgrut"),
        ("test/ours_500/{:06}_0_rgb.png", "test/ours_500/{:06}_0_gt.png", 0, "ours_500", "street_gaussians"),
        ("val/epoch=9-step=300/DSC{}.JPG.png", None, 0, "step300", "lightning"),
        ("test/epoch=9-step=300/DSC{}.png", None, 0, "step300", "lightning"),
        ("eval_step_7000/{}.png", None, 4, "step7000", None),
        ("eval/rendered_rgb/gs_{:04}.png", "eval/rgb/gt_{:04}.png", 0, "splatam", "splatam-unmasked"),
    ],
)
def test_built_in_layouts(score, tmp_path, renders, truths, gap, method, protocol):
    scene = write(tmp_path / "run", renders, truths, gap)
    if "_rgb.png" in renders:
        save(scene / "test/ours_500/000000_0_diff.png", texture())
    ran = score(tmp_path)
    assert ran.status == 0 and psnrs(scene) == {method: PSNR}
    assert (f"--protocol {protocol}." in ran.err) == bool(protocol)


def test_every_layout_names_a_protocol_that_exists():
    from splateval.metrics.protocol import BUILT_IN

    assert {layout.protocol for layout in built_in().layouts} <= {None, *BUILT_IN}


@pytest.mark.parametrize("extra", ["{}_depth.png", "{}_depth.npy", "{}.npy", "depth_{}.png", "{}_normal_vis.png"])
def test_by_products_among_the_renders(cli, score, tmp_path, extra):
    scene = write(tmp_path / "s", "test/ours_1/renders/im{}.png", "test/ours_1/gt/im{}.png")
    (scene / "test/ours_1/renders" / extra.format("im1")).write_bytes(b"not read")
    assert score(scene).status == cli("table", scene).status == 0 and psnrs(scene) == {"ours_1": PSNR}


@pytest.mark.parametrize(
    ("renders", "truths", "patterns", "method"),
    [
        ("out/a/p_{}.png", "out/a/t_{}.png", ("out/{method}/p_{view}.png", "out/{method}/t_{view}.png"), "a"),
        ("pred/{}.png", "../data/s/images/{}.PNG", ("pred/{view}", "../data/{scene}/images/{view}"), "pred"),
        ("pred/{}.png", "../data/s/{}.BMP", ("pred/{view}.png", "ROOT/data/{scene}/{view}.bmp"), "pred"),
        ("pred/cam {0}/{0}.png", "real/cam {0}/{0}.png", ("pred", "real/"), "pred"),
        ("{}/rgb.png", "{}/gt.png", ("{view}/rgb.png", "{view}/gt.png"), "ours"),
        ("v/{}.png", "v/{}_gt.png", ("v/{view}.png", "v/{view}_gt.png"), "v"),
        ("v/{}_mine.png", "v/{}.png", ("v/{view}_mine.png", "v/{view}.png"), "v"),
        ("x (1)+/{}_a.png", "t/{}.png", ("x (1)+/{view}_{method}.png", "t/{view}.*"), "a"),
    ],
)
def test_patterns_of_ones_own(score, cli, tmp_path, renders, truths, patterns, method):
    scene = write(tmp_path / "s", renders, truths)
    ran = score(tmp_path, "--renders", patterns[0], "--gt", patterns[1].replace("ROOT", str(tmp_path)))
    assert ran.status == 0 and psnrs(scene) == {method: PSNR} and "3 views" in ran.err
    assert cli("table", scene).status == 0


def test_a_dataset_may_hold_more_photos_and_a_methods_own_folder_may_not(score, tmp_path):
    scene = write(tmp_path / "s", "a/pred/{}.png", "a/photos/{}.png")
    for number in range(3, 9):
        save(scene / f"a/photos/{number}.png", texture(seed=number))
    assert score(scene, "--renders", "a/pred/{view}", "--gt", "a/photos/{view}").status == 0
    assert psnrs(scene) == {"pred": PSNR}
    ran = score(scene, "--renders", "{method}/pred/{view}", "--gt", "{method}/photos/{view}")
    assert ran.status == 2 and "no render for 6 of 9" in ran.err


def test_two_patterns_in_one_scene_keep_their_own_results(score, tmp_path):
    for folder in "ab":
        write(tmp_path, folder + "/pred/{}.png", "photos/{}.png")
        assert score(tmp_path, "--renders", folder + "/pred/{view}", "--gt", "photos/{view}").status == 0
    assert psnrs(tmp_path) == {"pred": PSNR, "b/pred": PSNR}


@pytest.mark.parametrize(
    ("renders", "name", "method"),
    [
        ("color/{:06}.png", "mvsplat", "mvsplat"),
        ("test_preds/color_{:06}.png", "multinerf", "multinerf"),
        ("eval_300/{:06}.png", "brush", "step300"),
        ("render_0.0/{:06}.png", "hierarchical-3d-gaussians", "render_0.0"),
    ],
)
def test_codebases_that_save_no_ground_truth(score, tmp_path, renders, name, method):
    scene = write(tmp_path / "out/5aca", renders, "../../data/5aca/{:06}.png")
    if name == "multinerf":
        save(scene / "test_preds/color_cc_000000.png", texture())
    ran = score(tmp_path / "out")
    assert ran.status == 2 and f"looks like {name}" in ran.err and "--gt" in ran.err
    assert score(tmp_path / "out", "--gt", tmp_path / "data/{scene}/{view}").status == 0
    assert psnrs(scene) == {method: PSNR}


@pytest.mark.parametrize(
    ("renders", "truths"),
    [
        ("eval/pred/{}.png", "eval/target/{}.png"),
        ("vis/{:03}_render.png", "vis/{:03}_gt.png"),
        ("results/gt_out/fake_{}.png", "results/gt_out/real_{}.png"),
        ("novel/{}.png", "images/{}.bmp"),
    ],
)
@pytest.mark.parametrize("scenes", [["."], ["a", "b"]])
def test_the_suggested_patterns_work(score, tmp_path, renders, truths, scenes):
    for scene in scenes:
        write(tmp_path / scene, renders, truths)
        save(tmp_path / scene / "depth/0.png", texture())
    ran = score(tmp_path)
    assert ran.status == 2 and "(3 files)" in ran.err
    options = shlex.split(re.search(r"give (--renders .*)\.$", ran.err, re.M)[1])
    assert score(tmp_path, *options, "--metrics", "SRE").status == 0  # SRE tells which side is the ground truth
    expected = np.mean([10 * np.log10((y**2.0).sum() / ((y * 1.0 - x) ** 2).sum()) for x, y in PAIRS])
    for scene in scenes:
        assert list(read(tmp_path / scene / "results.json").values()) == [{"SRE": pytest.approx(expected)}]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--renders", "a/{frame}.png", "--gt", "b"], "{frame}"),
        (["--renders", "a/0.png", "--gt", "b"], "no {view}"),
        (["--renders", "a/{view}", "--gt", "{method}/{view}"], "has none"),
        (["--renders", "a/{view}", "--gt", "a/{view}"], "--panels"),
        (["--renders", "c/{view}", "--gt", "b/{view}"], "--renders 'a/{view}.png'"),
        (["--renders", "a/{view}", "--gt", "c/{view}"], "no ground truth"),
        (["--renders", "a/{view}"], "--gt"),
        (["--panels", "gt,gt"], "once each"),
    ],
)
def test_wrong_patterns(score, tmp_path, options, message):
    ran = score(write(tmp_path, "a/{}.png", "b/{}.png") and save(tmp_path / "b/9.png", texture()).parents[1], *options)
    assert ran.status == 2 and message in ran.err


def pack(folder, target):
    with tarfile.open(target, "w:gz") as archive:
        for path in folder.iterdir():
            archive.add(path, path.name)
        for name in ("../escaped.png", "color/../../escaped.png"):
            archive.addfile(tarfile.TarInfo(name), io.BytesIO())
    shutil.rmtree(folder)
    return target


def test_an_archive_of_nerfbaselines(cli, score, tmp_path):
    folder = write(tmp_path / "s/p", "color/a/{}.png", "gt-color/a/{}.png")
    alpha = texture(seed=9, channels=1)
    save(folder / "gt-color/a/0.png", np.dstack([PAIRS[0][1], alpha // 64 + 252]))
    (folder / "info.json").write_text(json.dumps({"render_dataset_metadata": {"background_color": [255, 255, 255]}}))
    archive = pack(folder, tmp_path / "s/predictions-30000.tar.gz")
    cover = (alpha // 64 + 252) / 255
    first = formulas.psnr(PAIRS[0][0], PAIRS[0][1] * cover + 255 * (1 - cover))
    for path in (archive, tmp_path):
        assert score(path).status == 0
        values = read(tmp_path / "s/per_view.json")["predictions-30000"]["PSNR"]
        assert list(values.values()) == pytest.approx([first, *(formulas.psnr(*images) for images in PAIRS[1:])])
    assert cli("table", tmp_path).status == 0 and "splateval-" not in (tmp_path / "s/evaluation.json").read_text()
    archive.write_bytes(archive.read_bytes()[:-2000])
    assert "cannot be unpacked" in score(tmp_path).err and not list(tmp_path.rglob("escaped.png"))


def test_a_model_inside_another(score, tmp_path):
    for folder in (tmp_path, tmp_path / "exp1/garden", tmp_path / "train"):
        make_scene(folder, {"ours_1": 5}, views=1, seed=len(folder.name))
    make_scene(tmp_path, {"ours_1": 5}, views=1, split="novel")
    assert score(tmp_path).out.count("Scene:") == len(list(tmp_path.rglob("results.json"))) == 3


def test_resolution_chooses_the_folders_and_keeps_the_key(score, tmp_path):
    for factor in (-1, 2, 4):
        make_scene(tmp_path, {"ours_30000": 8 + factor}, views=1, sides=(f"test_preds_{factor}", f"gt_{factor}"))
    values = {}
    for factor in (2, 4, -1, 2):
        assert score(tmp_path, "-r", factor).status == 0
        truth = texture()
        expected = formulas.psnr(
            (truth + np.random.default_rng(0).normal(0, 8 + factor, truth.shape)).clip(0, 255) // 1, truth
        )
        values[factor] = pytest.approx(expected)
        others = {f"ours_30000_r{other}": value for other, value in values.items() if other != factor}
        assert {name: v["PSNR"] for name, v in read(tmp_path / "results.json").items()} == others | {
            "ours_30000": values[factor]
        }
    ran = score(tmp_path, "--resolution", "8")
    assert ran.status == 2 and "test_preds_4" in ran.err


@pytest.mark.parametrize(
    "flags",
    [
        ["--model_path", "SCENE", "-r", "-1"],
        ["-s", "data/fern", "--model_path", "SCENE", "--iteration", "10000"],
        ["--source_paths", "data/fern", "-m", "SCENE"],
        ["--source_path", "data/fern", "-m", "SCENE", "--n_views", "3"],
    ],
)
def test_forks_flags(cli, scene, flags):
    assert cli("score", *(scene if flag == "SCENE" else flag for flag in flags), "--metrics", "PSNR").status == 0
    assert list(read(scene / "results.json")) == ["ours_7000", "ours_30000"]


def test_compare_takes_patterns(cli, tmp_path, monkeypatch):
    monkeypatch.chdir(write(tmp_path, "a/p{}.png", "b/t{}.bmp"))
    for arguments in (
        ["a/p{view}.png", "b/t{view}.bmp"],
        ["--renders", "a/p{view}.png", "--gt", "b/t{view}.bmp"],
        ["a", "b", "--renders", "p{view}.png", "--gt", "t{view}.bmp"],
        [tmp_path, "--renders", "a/p{view}.png", "--gt", "b/t{view}.bmp"],
    ):
        ran = cli("compare", *arguments, "--metrics", "PSNR", "--format", "json")
        assert json.loads(ran.out)["metrics"]["PSNR"] == pytest.approx(PSNR)


def test_numbered_renders_of_every_fourth_photo(score, tmp_path):
    scene = write(tmp_path / "s", "test_preds/color_{:03}.png", "../first/{}.png")
    for number in range(12):
        photo = PAIRS[number // 4][1] if number % 4 == 0 else texture(seed=10 + number)
        for name in (f"numbered/{number:03}.png", f"named/DSC{number:04}.png"):
            save(tmp_path / name, photo)
    assert "--gt-every 4" in score(scene, "--gt", "../numbered/{view}").err
    assert "--gt-every 8" in score(scene, "--gt", "../named/{view}").err
    assert "takes 2 photos" in score(scene, "--gt", "../named", "--gt-every", "8").err
    assert not (scene / "results.json").exists()
    for photos in ("../numbered/{view}", "../named"):
        assert score(scene, "--gt", photos, "--gt-every", "4").status == 0 and psnrs(scene) == {"multinerf": PSNR}


@pytest.mark.parametrize("folders", [("render_0.0", "render_3.0"), ("a/color", "b/color"), ("it_1/x", "it_2/x")])
def test_other_renders_are_never_suggested_as_ground_truth(score, tmp_path, folders):
    ran = score(write(tmp_path, *(folder + "/{}.png" for folder in folders)))
    assert ran.status == 2 and "--gt '/path/to/" in ran.err


@pytest.mark.parametrize(
    ("renders", "truths", "path", "message"),
    [
        ("out/pred/{}.png", "out/gt/{}.png", ".", "--renders 'out/pred/{view}.png'"),
        ("test/ours_1/pred/{}.png", "test/ours_1/gt/{}.png", ".", "--renders 'test/ours_1/pred/{view}.png'"),
        ("train/ours_1/renders/{}.png", "train/ours_1/gt/{}.png", "train/ours_1", "--split train"),
    ],
)
def test_the_remedy_leads_on(score, tmp_path, renders, truths, path, message):
    assert message in score(write(tmp_path / "s", renders, truths) / path).err


def test_a_baseline_does_not_take_one_split_for_another(cli, tmp_path):
    scene, file = write(tmp_path / "s", "test/renders/{}.png", "test/gt/{}.png"), tmp_path / "baseline.json"
    options = ["--renders", "test/renders/{view}.png", "--gt", "test/gt/{view}.png", "--metrics", "PSNR"]
    refused = cli("baseline", "-m", scene, *options, "--split", "train", "-o", file)
    assert refused.status == 2 and "{split}" in refused.err and not file.exists()
    assert cli("baseline", "-m", scene, *options, "-o", file).status == 0


def test_patterns_keep_to_their_split_and_their_method(score, tmp_path):
    scene = make_scene(make_scene(tmp_path, {"ours": 9}), {"ours": 2}, split="train")
    score(scene)
    write(scene, "test/ours/renders/{:05}.png", "test/ours/gt/{:05}.png")
    patterns = ["--renders", "test/{method}/renders/{view}.png", "--gt", "test/{method}/gt/{view}.png"]
    assert score(scene, *patterns).status == 0 and psnrs(scene) == {"ours": PSNR}
    assert "{split}" in score(scene, *patterns, "--split", "train").err
    assert "--split train" in score(scene, *(text.replace("test/", "train/") for text in patterns)).err
    (scene / "cfg_args").write_text("Namespace(eval=False)")
    save(scene / "test/ours/masks/00000.png", texture())
    ran = score(scene, *patterns)
    assert "--accept trained-on" in ran.err and "--accept unused-masks" in ran.err


def test_runs_of_3dgrut_on_tanks_and_temples(score, tmp_path):
    for name in ("train", "truck"):
        write(tmp_path / name, "ours_7/renders/{}.png", "ours_7/gt/{}.png")
    assert score(tmp_path).status == 0
    assert [psnrs(tmp_path / name) for name in ("train", "truck")] == [{"ours_7": PSNR}] * 2


def test_a_resolution_takes_its_key_without_losing_the_originals_values(score, tmp_path):
    for factor in (1, -1):
        make_scene(tmp_path, {"ours_3": 8 + factor}, views=1, sides=(f"test_preds_{factor}", f"gt_{factor}"))
    score(tmp_path, "-r", "1")
    first = psnrs(tmp_path)["ours_3"]
    score(tmp_path)
    values = read(tmp_path / "results.json")
    assert values["ours_3_r1"]["PSNR"] == first != values["ours_3"]["PSNR"]
    shutil.move(tmp_path / "test/ours_3/test_preds_-1", tmp_path / "test/ours_3/test_preds_2")
    shutil.move(tmp_path / "test/ours_3/gt_-1", tmp_path / "test/ours_3/gt_2")
    (tmp_path / "evaluation.json").unlink()
    (tmp_path / "results.json").write_text('{"ours_3": {"FPS": 99}}')
    score(tmp_path), score(tmp_path, "-r", "1")
    assert read(tmp_path / "results.json")["ours_3"]["FPS"] == 99
    assert read(tmp_path / "results.json")["ours_3"]["PSNR"] == first


def test_compare_takes_folders_with_any_name(cli, tmp_path):
    write(tmp_path / "a{b}*", "r/{}.png", "g/{}.png")
    assert f"{PSNR:.4f}" in cli("compare", tmp_path / "a{b}*/r", tmp_path / "a{b}*/g", "--metrics", "PSNR").out
