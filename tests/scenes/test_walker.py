import shutil

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from splateval.scenes.methods import Search
from splateval.scenes.training import training_options
from splateval.scenes.walker import find_scenes
from splateval.words import natural_order
from support import formulas
from support.scenes import load, make_scene, modules_loaded_by, pair, read, save, writable_copy


def found(*paths, **options):
    return [
        (scene.name.as_posix(), [method.name for method in scene.methods])
        for scene in find_scenes(paths, Search(**options))
    ]


@pytest.mark.parametrize(
    ("render", "truth", "method", "view"),
    [
        ("test/ours_1/renders/cam 1/é.png", "test/ours_1/gt/cam 1/é.png", "ours_1", "cam 1/é.png"),
        ("test/ours_1/test_preds_-1/0.png", "test/ours_1/gt_-1/0.png", "ours_1", "0.png"),
        ("test/rgb/a/frame.1.png", "test/gt-rgb/a/frame.1.png", "nerfstudio", "a/frame.1.png"),
        ("color/DSC1.png", "gt-color/DSC1.png", "nerfbaselines", "DSC1.png"),
        ("predictions-30000/color/a.png", "predictions-30000/gt-color/a.png", "predictions-30000", "a.png"),
        ("renders/val_step6999_0003.png", None, "step6999", "0003.png"),
        ("renders/val_0003.png", None, "gsplat", "0003.png"),
        ("eval_img_0000.png", None, "ns-eval", "0000.png"),
    ],
)
def test_layouts(score, tmp_path, render, truth, method, view):
    x, y = pair()
    save(tmp_path / "s" / render, x if truth else np.hstack([y, x]))
    if truth:
        save(tmp_path / "s" / truth, y)
    assert score(tmp_path, "--metrics", "SRE").status == 0  # SRE tells which side is the ground truth
    expected = 10 * np.log10((y**2.0).sum() / ((y * 1.0 - x) ** 2).sum())
    assert read(tmp_path / "s/per_view.json") == {method: {"SRE": {view: pytest.approx(expected)}}}


def test_real_gsplat_canvases(score, data, tmp_path):
    scene = writable_copy(data / "gsplat-book", tmp_path / "book")
    assert score(scene).status == 0
    values = read(scene / "per_view.json")
    assert list(values) == ["step6999", "step29999"]
    expected = formulas.psnr(*np.hsplit(load(scene / "renders/val_step6999_0001.png"), 2))
    assert values["step6999"]["PSNR"]["0001.png"] == pytest.approx(expected)
    (scene / "renders/val_step29999_0001.png").unlink()
    assert "lacks views" in score(scene).err


def test_mip_splatting_resolutions_side_by_side(score, tmp_path):
    def render(scene, factor):
        return make_scene(
            tmp_path / scene,
            {"ours_30000": 5},
            size=(64 // factor,) * 2,
            sides=(f"test_preds_{factor}", f"gt_{factor}"),
        )

    render("together", 1), render("together", 2)
    assert found(tmp_path / "together") == [("together", ["ours_30000_r1", "ours_30000_r2"])]
    score(render("later", 1))
    first = read(tmp_path / "later/results.json")["ours_30000"]
    score(render("later", 2))
    results = read(tmp_path / "later/results.json")
    assert list(results) == ["ours_30000", "ours_30000_r2"] and results["ours_30000"] == first


def test_a_parent_folder_with_traps(tmp_path):
    for name in ("tandt/train", "tandt/truck", "test", "scene10", "scene2"):
        make_scene(tmp_path / name, {"ours": 1}, views=1)
        make_scene(tmp_path / name, {"ours": 1}, views=1, split="train")
    (tmp_path / "tandt/loop").symlink_to(tmp_path)
    (tmp_path / "alias").symlink_to(tmp_path / "scene2")
    (tmp_path / "dangling").symlink_to(tmp_path / "nowhere")
    (tmp_path / "logs").mkdir()
    expected = [(name, ["ours"]) for name in ("scene2", "scene10", "tandt/train", "tandt/truck", "test")]
    assert (
        found(tmp_path)
        == found(tmp_path, split="train")
        == found(tmp_path, tmp_path / "alias", f"{tmp_path}/test/")
        == expected
    )
    assert found(tmp_path / "tandt") == [("train", ["ours"]), ("truck", ["ours"])]


@pytest.mark.parametrize(
    ("path", "methods"),
    [
        ("garden/test", ["ours_7000", "ours_30000"]),
        ("garden/test/ours_7000", ["ours_7000"]),
        ("garden/test/ours_7000/renders", ["ours_7000"]),
        ("garden/test/ours_7000/gt", ["ours_7000"]),
        ("gar*", ["ours_7000", "ours_30000"]),
    ],
)
def test_paths_that_plainly_mean_the_scene(scene, path, methods, monkeypatch):
    monkeypatch.chdir(scene.parent)
    assert found(path) == [("garden", methods)]


def test_litter_changes_nothing(score, scene):
    clean = score(scene)
    results = read(scene / "per_view.json")
    method = scene / "test/ours_7000"
    for folder in (scene / "test", method, method / "renders", method / "gt"):
        for name in (".DS_Store", "._00000.png", "Thumbs.db", "notes.txt", "video_rgb.mp4"):
            (folder / name).write_bytes(b"\0junk")
        save(folder / ".ipynb_checkpoints/00000-checkpoint.png", pair()[0])
    for name in ("ours_7000/depth", "ours_7000/renders/depth", "interpolate_30000/renders"):
        save(scene / "test" / name / "00000.png", pair()[0])
    assert score(scene, "--force") == clean
    assert read(scene / "per_view.json") == results


def test_unpaired_views_fail_their_method_and_are_listed(score, scene):
    (scene / "test/ours_7000/renders/00001.png").unlink()
    (scene / "test/ours_30000/gt/00002.png").unlink()
    ran = score(scene)
    assert (
        ran.status == 2
        and "no render for 1 of 3 views: 00001.png" in ran.err
        and "no ground truth for 00002.png" in ran.err
    )
    assert not (scene / "results.json").exists()


def test_a_method_without_its_gt_folder_fails(score, scene):
    shutil.rmtree(scene / "test/ours_7000/gt")
    assert "no ground truth" in score(scene).err


def test_training_without_eval_is_explained(score, tmp_path):
    for side in ("renders", "gt"):
        (tmp_path / "test/ours_30000" / side).mkdir(parents=True)
    (tmp_path / "cfg_args").write_text("Namespace(eval=False)")
    ran = score(tmp_path)
    assert ran.status == 2 and "trained without --eval, so" in ran.err
    assert not (tmp_path / "results.json").exists()


def test_bad_scenes_do_not_stop_good_ones(score, scene, tmp_path):
    (tmp_path / "unrendered").mkdir()
    (tmp_path / "unrendered/cfg_args").write_text("Namespace(eval=True)")
    ran = score(tmp_path / "missing", tmp_path)
    assert ran.status == 2 and "missing: no such folder" in ran.err and "unrendered: found no test/" in ran.err
    assert len(read(scene / "results.json")) == 2
    assert [path.name for path in (tmp_path / "unrendered").iterdir()] == ["cfg_args"]


def test_another_split_has_files_of_its_own(score, tmp_path):
    scene = make_scene(tmp_path / "s", split="train")
    assert "--split train" in score(scene).err and "--split train" in score(scene / "train").err
    assert score(scene, "--split", "train").status == 0
    assert sorted(path.name for path in scene.glob("*.json")) == [
        "evaluation_train.json",
        "per_view_train.json",
        "results_train.json",
    ]


def test_methods_filter(score, scene):
    assert score(scene, "--methods", "*_30000").status == 0
    assert list(read(scene / "results.json")) == ["ours_30000"]
    ran = score(scene, "--methods", "ours_30000", "typo")
    assert ran.status == 2 and "typo" in ran.err and "ours_7000" in ran.err


def test_cfg_args_is_data(tmp_path):
    (tmp_path / "cfg_args").write_text(
        f"Namespace(a=open({str(tmp_path / 'ran')!r}, 'w'), white_background=True)\r\n", "utf-8-sig"
    )
    assert training_options(tmp_path) == {"white_background": True}
    assert not (tmp_path / "ran").exists()


def test_dry_run(score, scene):
    (scene / "test/ours_7000/renders/00001.png").write_bytes(b"")
    ran = score(scene, "--dry-run")
    assert ran.status == 2 and "ours_30000: 3 views, 48x40" in ran.out and "00001.png" in ran.err
    assert [path.name for path in scene.iterdir()] == ["test"]
    assert "torch" not in modules_loaded_by("score", "-m", scene, "--dry-run")


@given(st.lists(st.integers(0, 10**6), unique=True))
def test_natural_order_is_numeric(numbers):
    assert natural_order(f"ours_{number}.png" for number in numbers) == [
        f"ours_{number}.png" for number in sorted(numbers)
    ]
