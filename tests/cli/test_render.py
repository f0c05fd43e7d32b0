import json
import os
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import Image
from scipy.spatial.transform import Rotation

from splateval.pipeline.evaluate import Listener
from splateval.pipeline.rendering import RenderOptions, render_models
from splateval.pipeline.rendering_pair import render_pair
from splateval.splats.record import Choices, inspect_renders, read_record
from support import splats

MODEL = splats.random_model(0, 150, size=0.05)
CAMERAS = splats.orbit(10)
TEST = {"00000.png": 0, "00001.png": 8}
PLY = "point_cloud/iteration_7000/point_cloud.ply"
FLIP = np.diag([1, -1, -1])


@cache
def expected(number, antialiasing=False):
    return splats.as_bytes(splats.reference_render(MODEL, CAMERAS[number], antialiasing=antialiasing))


def write_photos(model, make):
    for number, camera in enumerate(CAMERAS):
        splats.save_image(model.parent / "dataset/images" / camera.name, make(number), format="PNG")


def assert_rendered(method, antialiasing=False, **bounds):
    assert sorted(os.listdir(method / "renders")) == list(TEST)
    for name, number in TEST.items():
        splats.assert_parity(method / "renders" / name, expected(number, antialiasing), **{"decibels": 75} | bounds)


def contents(folder):
    return {path: (path.read_bytes(), path.stat().st_mtime_ns) for path in folder.rglob("*") if path.is_file()}


@pytest.fixture
def model(tmp_path):
    splats.write_colmap(tmp_path / "dataset", CAMERAS, MODEL.means)
    splats.write_model(tmp_path / "model", MODEL)
    write_photos(tmp_path / "model", expected)
    return tmp_path / "model"


@pytest.mark.parametrize(
    ("name", "options", "ours", "theirs"),
    [
        ("sgcr", [], "test/ours_6000", "test/ours_6000/renders"),
        ("lego", [], "test/ours_1", "test/ours_1/renders"),
        ("leica", ["--split", "train"], "train/ours_1", "train/ours_1/renders"),
        ("leica", ["--split", "train", "--antialiasing"], "train/ours_1", "train/antialiased/renders"),
        ("tile-mip", ["--split", "train"], "train/ours_1", "train/ours_1/test_preds_-1"),
    ],
)
def test_parity_with_the_original(cli, data, tmp_path, name, options, ours, theirs):
    source = data / "models" / name
    model = shutil.copytree(source / "model", tmp_path / name, ignore=shutil.ignore_patterns("test", "train"))
    model.chmod(0o755)
    ran = cli("render", "-m", model, "-s", source / "dataset", *options)
    assert (ran.status, ran.err) == (0, "")
    saved = source / "model" / theirs
    assert sorted(os.listdir(model / ours / "renders")) == sorted(os.listdir(saved))
    for path in saved.iterdir():
        # The original's float32 arithmetic fails on lego's needles.
        splats.assert_parity(model / ours / "renders" / path.name, path, *((40, 85) if name == "lego" else ()))
    for path in saved.with_name("gt").glob("*"):
        splats.assert_parity(model / ours / "gt" / path.name, path, worst=0)


def test_a_second_run_changes_nothing_and_needs_no_numba(cli, model):
    assert "rendered 2 views of 150 Gaussians" in cli("render", "-m", model.parent).out
    assert_rendered(model / "test/ours_7000")
    before = contents(model)
    script = "import sys; from splateval.cli.main import main; main(sys.argv[1:]); assert 'numba' not in sys.modules"
    assert b"up to date" in subprocess.check_output([sys.executable, "-c", script, "render", "-m", model])
    assert contents(model) == before


def test_a_changed_model_is_not_scored_until_it_is_rendered_again(cli, model):
    method = model / "test/ours_7000"
    splats.write_model(model, MODEL.moved(np.eye(3), 0.01))
    cli("render", "-m", model)
    assert not inspect_renders(method).problems
    splats.write_model(model, MODEL)
    assert "has changed" in inspect_renders(method).problems[0]
    cli("render", "-m", model)
    assert_rendered(method)
    assert not inspect_renders(method).problems


def test_a_stopped_run_leaves_no_old_image_and_resumes(cli, model):
    class Stopper(Listener):
        def advanced(self, views, pixels):
            raise KeyboardInterrupt

    method = model / "train/ours_7000"
    cli("render", "-m", model, "--split", "train", "--antialiasing")
    with pytest.raises(KeyboardInterrupt), pytest.MonkeyPatch.context() as patch:
        patch.setenv("OMP_NUM_THREADS", "1")
        list(render_models([model], RenderOptions(split="train"), Stopper()))
    assert "cut short" in inspect_renders(method).problems[0]
    assert sorted(os.listdir(method / "renders")) == ["00000.png", "00001.png"]
    os.truncate(method / "renders/00001.png", 20)
    assert "the missing 7 of 8 views" in cli("render", "-m", model, "--split", "train").out
    splats.assert_parity(method / "renders/00001.png", expected(2), decibels=75)
    assert not inspect_renders(method).problems


def test_views_that_the_dataset_has_lost_are_removed(cli, model):
    cli("render", "-m", model)
    splats.write_colmap(model.parent / "dataset", CAMERAS[:8])
    cli("render", "-m", model)
    assert [os.listdir(model / "test/ours_7000" / side) for side in ("renders", "gt")] == [["00000.png"]] * 2


@pytest.mark.parametrize("ours_first", [False, True])
def test_another_programs_renders_are_compared_and_kept(cli, model, ours_first):
    if ours_first:
        cli("render", "-m", model)
    for name, number in TEST.items():
        splats.save_image(model / "test/ours_7000/renders" / name, expected(number, True) | 1)
    before = contents(model)
    ran = cli("render", "-m", model, "--force")
    assert "Antialiasing: on, as the saved renders show" in ran.out
    assert "on 2 of 2 views, and no byte differs by more than 1." in ran.out
    assert "warning" in cli("render", "-m", model, "--no-antialiasing", "-r", 2).err
    assert contents(model) == before
    assert inspect_renders(model / "test/ours_7000") is None
    cli("render", "-m", model, "-o", model.parent / "elsewhere")
    assert_rendered(model.parent / "elsewhere/test/ours_7000", antialiasing=True)


@pytest.mark.parametrize(("number", "status"), [(0, 0), (1, 2)])
def test_another_programs_ground_truth_is_kept_and_must_be_right(cli, model, number, status):
    truth = model / "test/ours_7000/gt/00000.png"
    splats.save_image(truth, expected(number))
    before = truth.read_bytes()
    assert cli("render", "-m", model).status == status
    assert truth.read_bytes() == before


def softened(image):
    return np.asarray(Image.fromarray(image).resize((96, 72), Image.BILINEAR).resize((64, 48), Image.BICUBIC))


@pytest.mark.parametrize(
    ("photo", "antialiasing", "note"),
    [
        (lambda number: expected(number, True), True, "on, as the training photos show"),
        (expected, False, "off, as the training photos show"),
        (lambda number: softened(expected(number)), False, "off"),
        (lambda number: (0.8 * expected(number)).astype(np.uint8), False, "off"),
        (lambda number: 0 * expected(number), False, "off, since nothing shows"),
    ],
)
def test_antialiasing_is_settled_from_the_photos(cli, model, photo, antialiasing, note):
    write_photos(model, photo)
    ran = cli("render", "-m", model)
    assert (f"Antialiasing: {note}" in ran.out, ran.err) == (True, "")
    assert_rendered(model / "test/ours_7000", antialiasing)


def test_scoring_keeps_earlier_options_and_refreshes_exports(cli, model):
    dataset = (model.parent / "dataset").rename(model.parent / "moved")
    export = splats.write(model / "small.spz", splats.spz_bytes(MODEL.moved(np.eye(3), 0.01)))
    cli("render", "-m", model, "-s", dataset, "--antialiasing", "--splats", "small.spz")
    export.write_bytes(splats.spz_bytes(MODEL))
    results = list(render_models([model], RenderOptions(), Listener(), for_scoring=True))
    assert [(result.folder.name, result.written) for result in results] == [("ours_7000", 0), ("small.spz", 2)]
    assert_rendered(model / "test/small.spz", antialiasing=True, decibels=40, worst=40)
    shutil.rmtree(dataset)
    for choices, fails in ((Choices(), False), (Choices(antialiasing=False), True)):
        results = render_models([model], RenderOptions(choices=choices), Listener(), for_scoring=True)
        assert [bool(result.failure) for result in results] == [fails] * 2


@pytest.mark.parametrize("evidence", ["the source PLY", "the photos"])
def test_exports_become_methods_with_their_axes_and_sizes(cli, model, evidence):
    files = {"own": splats.spz_bytes(MODEL), "flipped": splats.spz_bytes(MODEL.moved(FLIP))}
    paths = [splats.write(model.parent / name / "scene.spz", data) for name, data in files.items()]
    if evidence == "the photos":
        shutil.rmtree(model / "point_cloud")
    ran = cli("render", "-m", model, "--splats", *paths)
    assert f"Axes: the file's own, which fits {evidence}" in ran.out
    assert f"Axes: y and z negated, which fits {evidence}" in ran.out
    for name, data in files.items():
        assert_rendered(model / f"test/{name}_scene.spz", decibels=40, worst=40)
        recorded = read_record(model / f"test/{name}_scene.spz").model
        assert (recorded.bytes, recorded.gaussians) == (len(data), 150)


@pytest.mark.parametrize(("shift", "note"), [(0, "on, as for the source PLY"), (0.01, "off, as the training photos")])
def test_only_a_copy_takes_its_sources_antialiasing_over_the_photos(cli, model, shift, note):
    for name, number in TEST.items():
        splats.save_image(model / "test/ours_7000/renders" / name, expected(number, True))
    export = splats.write(model / "other.ply", splats.ply_bytes(splats.ply_columns(MODEL.moved(np.eye(3), shift))))
    assert f"Antialiasing: {note}" in cli("render", "-m", model, "--splats", export).out


def test_one_command_renders_and_scores(score, model):
    assert "--render" in score(model).err
    splats.write_model(model, splats.random_model(1, 150))
    ran = score(model, "--render")
    assert (ran.status, "[camera-mismatch]" in ran.err) == (2, True)
    splats.write_model(model, MODEL)
    assert score(model, "--render").status == 0
    assert float(json.loads((model / "results.json").read_text())["ours_7000"]["PSNR"]) > 75


def as_gsplat_normalises(model):
    """The steps of gsplat's examples/datasets/normalize.py, with SciPy's rotations and an SVD."""
    up = -np.mean([camera.rotation[1] for camera in CAMERAS], axis=0)
    upright = Rotation.align_vectors([[0, -1, 0]], [up])[0].as_matrix()
    # Every camera looks at the origin, so that is their focus.
    model = model.moved(upright, 0, 1 / np.median([np.linalg.norm(camera.position) for camera in CAMERAS]))
    axes = np.linalg.svd(model.means - model.means.mean(axis=0), full_matrices=False)[2]
    axes[0] *= np.linalg.det(axes)
    return model.moved(axes, -axes @ np.median(model.means, axis=0))


def as_nerfstudio_normalises(model):
    turn = np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]])
    up = -np.mean([turn @ camera.rotation[1] for camera in CAMERAS], axis=0)
    rotation = Rotation.align_vectors([[0, 0, 1]], [up])[0].as_matrix() @ turn
    positions = np.array([rotation @ camera.position for camera in CAMERAS])
    scale = 1 / np.abs(positions - positions.mean(axis=0)).max()
    return model.moved(rotation, -scale * positions.mean(axis=0), scale)


@pytest.mark.parametrize("trainer", ["gsplat", "nerfstudio"])
def test_a_normalised_world_is_recognised(cli, model, trainer):
    splats.write_model(model, {"gsplat": as_gsplat_normalises, "nerfstudio": as_nerfstudio_normalises}[trainer](MODEL))
    ran = cli("render", "-m", model)
    assert (f"World: normalised as by {trainer}, which fits the photos" in ran.out, ran.err) == (True, "")
    assert_rendered(model / "test/ours_7000")


def test_nerfstudios_stored_transform_is_used(cli, model):
    rotation, shift = Rotation.from_rotvec([0.4, 1, -2]).as_matrix(), np.array([1, 2, 3])
    splats.write_model(model, MODEL.moved(rotation, 0.3 * shift, 0.3))
    stored = {"transform": np.c_[rotation, shift].tolist(), "scale": 0.3}
    splats.write(model / "dataparser_transforms.json", json.dumps(stored))
    cli("render", "-m", model)
    assert_rendered(model / "test/ours_7000")


def test_a_gsplat_folder_is_rendered_with_its_settings_and_principal_point(cli, model):
    folder, dataset = model.parent / "results", model.parent / "dataset"
    splats.write(
        folder / "ply/point_cloud_29999.ply", splats.ply_bytes(splats.ply_columns(as_gsplat_normalises(MODEL)))
    )
    config = "antialiased: true\ndata_dir: ../dataset\ndata_factor: 2\ntest_every: 5\nx: !!python/object:a.B\n  c: 1\n"
    splats.write(folder / "cfg.yml", config)
    splats.write(dataset / "sparse/0/cameras.txt", "1 PINHOLE 128 96 115.2 115.2 70 48")
    write_photos(model, lambda number: np.roll(expected(number, True), 3, axis=1))
    (dataset / "images").rename(dataset / "images_2")
    assert "Rasteriser: gsplat's" in cli("render", "-m", folder).out
    ours = np.asarray(Image.open(folder / "test/ours_29999/renders/00001.png"))
    splats.assert_parity(ours[:, 3:], expected(5, True)[:, :-3], decibels=60)


@pytest.mark.parametrize(
    ("other", "cause"),
    [
        (splats.random_model(1, 150, size=0.05), "do not look like the photos"),
        (MODEL.moved(np.eye(3), 0, 40), "do not look like the photos"),
        (MODEL.moved(np.eye(3), [0, 0.08, 0]), "displaced"),
    ],
)
def test_a_model_that_does_not_fit_is_a_finding(cli, model, other, cause):
    splats.write_model(model, other)
    assert "[camera-mismatch]" in cli("render", "-m", model).err
    (finding,) = inspect_renders(model / "test/ours_7000").findings
    assert finding.refuses
    assert cause in finding.message


def findings(model, method="ours_7000"):
    return {finding.name: finding.refuses for finding in inspect_renders(model / "test" / method).findings}


FAILED = {
    "black": replace(MODEL, opacities=MODEL.opacities * 1e-4),
    "blurred": replace(MODEL, scales=np.ones_like(MODEL.scales), sh=-MODEL.sh),
    "pruned": splats.Model(*(values[:12] for values in vars(replace(MODEL, sh=0 * MODEL.sh - 9)).values())),
}


@pytest.mark.parametrize("failure", FAILED)
@pytest.mark.parametrize("evidence", ["points", "cameras.json"])
def test_a_failed_training_with_the_right_cameras_is_scored(score, model, failure, evidence):
    splats.write_model(model, FAILED[failure])
    if evidence == "cameras.json":
        splats.write_colmap(model.parent / "dataset", CAMERAS)
        splats.write_saved_cameras(model, CAMERAS)
    ran = score(model, "--render")
    assert (ran.status, findings(model)) == (0, {"poor-fit": False})
    assert evidence in ran.err


def test_the_export_of_a_failed_training_is_scored_and_a_stranger_is_not(cli, model):
    splats.write_colmap(model.parent / "dataset", CAMERAS)
    splats.write_saved_cameras(model, CAMERAS)
    splats.write_model(model, FAILED["blurred"])
    splats.write(model / "copy.spz", splats.spz_bytes(FAILED["blurred"]))
    splats.write(model / "stranger.spz", splats.spz_bytes(splats.random_model(1, 150, size=0.05)))
    cli("render", "-m", model, "--splats", "copy.spz", "stranger.spz")
    assert findings(model, "copy.spz") == {"poor-fit": False}
    assert findings(model, "stranger.spz") == {"camera-mismatch": True}


@pytest.mark.parametrize(
    ("moved", "points"),
    [(MODEL.moved(Rotation.from_rotvec([1, 2, 0]).as_matrix()), MODEL.means), (MODEL.moved(np.eye(3), 0, 40), [])],
)
def test_the_right_cameras_do_not_excuse_a_moved_model(cli, model, moved, points):
    splats.write_colmap(model.parent / "dataset", CAMERAS, points)
    splats.write_saved_cameras(model, CAMERAS)
    splats.write_model(model, moved)
    cli("render", "-m", model)
    assert findings(model) == {"camera-mismatch": True}


@pytest.mark.parametrize(
    ("options", "trained_hold_out", "listed", "photos", "found"),
    [
        ({}, 8, [0, 5], [0, 8], {}),
        ({}, 5, [5, 0], [0, 5], {}),
        ({"llffhold": 0}, None, [3, 4], [3, 4], {}),
        ({}, 5, None, [0, 8], {"other-split": True}),
        (None, None, None, [0, 8], {"other-split": True}),
        (None, 8, None, [0, 8], {}),
    ],
)
def test_a_split_is_known_or_refused(cli, model, options, trained_hold_out, listed, photos, found):
    splats.write_model(model, MODEL, **options or {})
    if options is None:
        (model / "cfg_args").unlink()
    if trained_hold_out:
        splats.write_saved_cameras(model, CAMERAS, trained_hold_out)
    if listed:
        splats.write(model.parent / "dataset/sparse/0/test.txt", "".join(f"r_{number}.png\r\n" for number in listed))
    cli("render", "-m", model, "-s", model.parent / "dataset")
    assert list(read_record(model / "test/ours_7000").views.values()) == [f"r_{number}.png" for number in photos]
    assert findings(model) == found


def test_the_flags_of_the_originals_scripts_are_taken(cli, model):
    assert "2 views" in cli("render", "--model_path", model, "--iteration", 7000, "--eval", "--skip_train").out
    assert "8 views" in cli("render", "-m", model, "--skip_test").out


def test_several_datasets_pair_with_the_models_in_order(cli, model):
    other = shutil.copytree(model, model.parent / "other")
    datasets = model.parent / "dataset", shutil.copytree(model.parent / "dataset", model.parent / "fewer")
    splats.write_colmap(datasets[1], CAMERAS[:8])
    ran = cli("score", "--source_paths", *datasets, "-m", model, other, "--render", "--metrics", "PSNR")
    assert (ran.status, [len(os.listdir(path / "test/ours_7000/gt")) for path in (model, other)]) == (0, [2, 1])
    assert "Give one for each" in cli("render", "--source_paths", *datasets, "-m", model).err


def test_without_photos_the_saved_cameras_show_a_wrong_dataset(cli, model):
    write_photos(model, lambda number: 0 * expected(number))
    splats.write_saved_cameras(model, splats.orbit(10, distance=6))
    assert "not those of its cameras.json" in cli("render", "-m", model).err
    splats.write_saved_cameras(model, CAMERAS)
    assert cli("render", "-m", model).err == ""


def test_exposure_is_applied_and_the_right_half_is_kept(cli, model):
    splats.write_model(model, MODEL, train_test_exp=True)
    matrix = [[0.9, 0.1, 0, 0.02], [0, 0.8, 0, 0], [0, 0, 1.1, 0.05]]
    splats.write(model / "exposure.json", json.dumps({camera.name: matrix for camera in CAMERAS}))
    cli("render", "-m", model)
    red, green, blue = np.moveaxis(splats.reference_render(MODEL, CAMERAS[8])[:, 32:], 2, 0)
    exposed = np.dstack([0.9 * red + 0.02, 0.1 * red + 0.8 * green, 1.1 * blue + 0.05])
    splats.assert_parity(model / "test/ours_7000/renders/00001.png", splats.as_bytes(exposed), decibels=75)
    splats.assert_parity(model / "test/ours_7000/gt/00001.png", expected(8)[:, 32:], worst=0)


def as_nerfstudio_dataset(model):
    (model.parent / "dataset/sparse").rename(model.parent / "dataset/colmap")
    splats.write(model.parent / "dataset/transforms.json", "{}")


@pytest.mark.parametrize(
    ("damage", "options", "cause"),
    [
        (lambda model: shutil.rmtree(model.parent / "dataset"), [], "not at ../dataset.* -s"),
        (as_nerfstudio_dataset, [], "dataset of nerfstudio"),
        (lambda model: splats.write_model(model, MODEL, llffhold=0), [], "test.txt"),
        (lambda model: (model / "cfg_args").unlink(), [], "no cfg_args"),
        (lambda model: (model / "cfg_args").write_text("Namespace(eval="), [], "cfg_args"),
        (lambda model: splats.write_model(model, MODEL, eval=False), [], "--split train"),
        (lambda model: (model.parent / "dataset/images/r_8.png").unlink(), [], "r_8.png is missing"),
        (lambda model: (model / PLY).unlink(), [], "no point_cloud"),
        (lambda model: os.truncate(model / PLY, 999), [], "truncated"),
        (lambda model: None, ["--iteration", 5], "one of: 7000"),
        (lambda model: None, ["--split", "val"], "no split val"),
        (lambda model: None, ["-r", 0], "resolution"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(cli, model, damage, options, cause):
    damage(model)
    ran = cli("render", "-m", model, *options)
    assert (ran.status, ran.out) == (2, "")
    assert re.search(cause, ran.err)
    assert not (model / "test").exists()


def test_a_pair_is_rendered_from_the_saved_cameras(model, tmp_path):
    splats.write_saved_cameras(model, CAMERAS)
    export = splats.write(tmp_path / "a.spz", splats.spz_bytes(MODEL.moved(FLIP)))
    result = render_pair(model / PLY, export, tmp_path / "source", tmp_path / "export")
    assert "10 of the 10 cameras" in result.notes[0]
    assert (result.notes[1], result.findings) == ("Axes of a.spz: y and z negated, which fits point_cloud.ply.", [])
    splats.assert_parity(tmp_path / "source/00001.png", expected(8), decibels=75)
    splats.assert_parity(tmp_path / "export/00001.png", expected(8), decibels=40, worst=40)


def test_seeded_views_frame_a_tiny_model_with_floaters(tmp_path):
    model = MODEL.moved(np.eye(3), 5, 0.01)
    model.means[:5] *= 1000
    source = splats.write(tmp_path / "a.ply", splats.ply_bytes(splats.ply_columns(model)))
    other = splats.write(tmp_path / "b.ply", splats.ply_bytes(splats.ply_columns(MODEL)))
    result = render_pair(other, source, tmp_path / "other", tmp_path / "source")
    assert [finding.name for finding in result.findings] == ["camera-mismatch"]
    shares = [np.asarray(Image.open(path)).any(axis=2).mean() for path in (tmp_path / "source").iterdir()]
    assert len(shares) == 12
    assert min(shares) > 0.2
