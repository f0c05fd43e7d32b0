import json
import struct

import numpy as np
import pytest
from PIL import Image

from splateval.errors import InputError
from splateval.scenes.cameras import colmap
from splateval.scenes.cameras.dataset import Dataset, find_dataset
from splateval.scenes.cameras.json_files import read_blender_cameras, read_saved_cameras
from splateval.scenes.cameras.photos import read_photo, scaled_size
from splateval.scenes.cameras.setup import TrainingSetup, read_setup
from support import splats


@pytest.mark.parametrize(
    ("size", "resolution", "expected"),
    [
        ((1297, 843), 2, (648, 422)),  # halves go to the even number
        ((1600, 900), -1, (1600, 900)),
        ((4946, 3286), -1, (1600, 1063)),
        ((5187, 3361), -1, (1600, 1036)),  # Mip-NeRF 360's garden
        ((5187, 3361), 4, (1297, 840)),
        ((800, 600), 400, (400, 300)),
    ],
)
def test_sizes_follow_the_original(size, resolution, expected):
    assert scaled_size(*size, resolution) == expected


@pytest.mark.parametrize(
    ("setup", "test", "train"),
    [
        (TrainingSetup(hold_out=2), ["a-1.png", "r_10.png", "z/b.png"], ["a.png", "r_2.png"]),
        (TrainingSetup(hold_out=2, before_2024=True), ["a.png", "z/b.png", "r_2.png"], ["a-1.png", "r_10.png"]),
        (TrainingSetup(hold_out=None), [], ["a-1.png", "a.png", "r_10.png", "r_2.png", "z/b.png"]),
    ],
)
def test_each_generation_has_its_order(tmp_path, setup, test, train):
    cameras = splats.orbit(5)
    for camera, name in zip(cameras, ["r_2.png", "z/b.png", "a.png", "r_10.png", "a-1.png"], strict=True):
        camera.name = name
    splats.write_colmap(tmp_path, cameras)
    dataset = Dataset(tmp_path, setup, tmp_path)
    assert [[camera.name for camera in dataset.cameras(split)] for split in ("test", "train")] == [test, train]


def write_blender(folder):
    frames = [{"file_path": "./r_0", "transform_matrix": np.eye(4).tolist()}]
    splats.save_image(folder / "r_0.png", np.full((4, 6, 4), [200, 101, 0, 100], np.uint8))
    for split in ("train", "test"):
        splats.write(folder / f"transforms_{split}.json", json.dumps({"camera_angle_x": 0.7, "frames": frames}))


@pytest.mark.parametrize(
    ("cfg", "pixel"),
    [
        ("eval=True, white_background=True", [233, 194, 155]),  # 233.4, 194.6 and 155 are cut down
        ("eval=True, white_background=False", [78, 39, 0]),
        ("eval=True, white_background=True, depths=''", [200, 101, 0]),
    ],
)
def test_only_the_older_code_puts_blender_photos_on_the_background(tmp_path, cfg, pixel):
    write_blender(tmp_path)
    splats.write(tmp_path / "cfg_args", f"Namespace({cfg})")
    (view,) = Dataset(tmp_path, read_setup(tmp_path), tmp_path).views("test")
    assert view.ground_truth()[0, 0].tolist() == pixel


@pytest.mark.parametrize("mode", ["P", "LA", "1", "CMYK"])
def test_photos_of_any_mode_give_their_colours(tmp_path, mode):
    Image.new("RGB", (4, 4), "white").convert(mode).save(tmp_path / "a.tif")
    assert (read_photo(tmp_path / "a.tif", (2, 2), None) == np.full((2, 2, 3), 255)).all()


@pytest.mark.parametrize("name", ["lego", "sgcr"])
def test_cameras_and_split_are_those_that_the_original_saved(data, name):
    model = data / "models" / name / "model"
    setup = read_setup(model)
    dataset = Dataset(find_dataset(model, setup, None), setup, model)
    cameras = dataset.cameras("test") + dataset.cameras("train")
    for ours, saved in zip(cameras, json.loads((model / "cameras.json").read_text()), strict=True):
        assert saved["img_name"] in ours.name
        np.testing.assert_allclose([*ours.position, ours.fx, ours.fy], [*saved["position"], saved["fx"], saved["fy"]])
        np.testing.assert_allclose(ours.rotation.T, saved["rotation"], atol=1e-6)


def test_text_and_binary_agree(data):
    binary, text = (data / "models/lego/dataset/sparse" / name for name in ("0/images.bin", "0_text/images.txt"))
    first, second = ({c.name: (*c.position, c.fx) for c in colmap.read_cameras(path)} for path in (binary, text))
    np.testing.assert_allclose([first[name] for name in second], list(second.values()))
    np.testing.assert_allclose(*(np.sort(colmap.read_points(path), axis=0) for path in (binary, text)))


@pytest.mark.parametrize("between", ["\n\n", "\r\n1.5 2 -1 3 4 7\r\n", "\n", "\n# note\n\n\n"])
def test_text_images_with_or_without_points(tmp_path, between):
    splats.write(tmp_path / "cameras.txt", "\ufeff# cameras\n3 SIMPLE_PINHOLE 8 6 10 4 3\n")
    lines = [f"{number} 1 0 0 0 0 0 {number} 3 my photo {number}.jpg" for number in (1, 2)]
    cameras = colmap.read_cameras(splats.write(tmp_path / "images.txt", between.join(lines)))
    assert [(c.name, c.translation[2], c.fy) for c in cameras] == [("my photo 1.jpg", 1, 10), ("my photo 2.jpg", 2, 10)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("1 OPENCV 64 48 50 50 32 24 0.1 0 0 0", r"distorted camera \(OPENCV\)"),
        ("version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("1 PINHOLE 64 48 nan 50 32 24", "focal"),
        ("1 PINHOLE 64 48 50", "truncated"),
        ("2 PINHOLE 64 48 50 50 32 24", "not listed"),
    ],
)
def test_unusable_cameras_are_refused(tmp_path, content, cause):
    splats.write_colmap(tmp_path, splats.orbit(2))
    splats.write(tmp_path / "sparse/0/cameras.txt", content)
    with pytest.raises(InputError, match=cause):
        colmap.read_cameras(tmp_path / "sparse/0/images.txt")


def test_a_folder_of_datasets_is_searched_by_the_recorded_name(tmp_path):
    write_blender(tmp_path / "synthetic/lego")
    setup = TrainingSetup(source="D:\\data\\lego")
    assert find_dataset(tmp_path / "1f3a", setup, tmp_path) == tmp_path / "synthetic/lego"


READERS = {
    "images.bin": colmap.read_cameras,
    "cameras.bin": lambda path: colmap.read_cameras(path.with_stem("images")),
    "points3D.bin": colmap.read_points,
    "sparse/0/images.txt": colmap.read_cameras,
    "sparse/0/cameras.txt": lambda path: colmap.read_cameras(path.with_stem("images")),
    "sparse/0/points3D.txt": colmap.read_points,
    "transforms_test.json": read_blender_cameras,
    "cameras.json": read_saved_cameras,
    "r_0.png": lambda path: read_photo(path, (3, 2), (1, 1, 1)),
    "cfg_args": lambda path: read_setup(path.parent),
    "gsplat/cfg.yml": lambda path: read_setup(path.parent),
}


@pytest.mark.parametrize("name", READERS)
def test_damaged_files_are_read_or_refused(tmp_path, name):
    write_blender(tmp_path)
    splats.write_colmap(tmp_path, splats.orbit(2), np.eye(3))
    splats.write_saved_cameras(tmp_path, splats.orbit(2))
    splats.write_model(tmp_path, splats.random_model(0, 1))
    splats.write(tmp_path / "gsplat/cfg.yml", "data_dir: a\ndata_factor: 4\nstrategy: !!python/object:a.B\n  c: 1\n")
    splats.write(tmp_path / "cameras.bin", struct.pack("<QIIQQ4d", 1, 1, 1, 8, 6, 9, 9, 4, 3))
    splats.write(tmp_path / "images.bin", struct.pack("<QI7dI6sQ24x", 1, 1, 1, 0, 0, 0, 0, 0, 0, 1, b"a.png", 1))
    splats.write(tmp_path / "points3D.bin", struct.pack("<QQ3d11xQ8x", 1, 1, 0, 0, 0, 1))
    path, refused = tmp_path / name, 0
    READERS[name](path)
    for data in splats.damaged(path.read_bytes(), 100):
        path.write_bytes(data)
        try:
            READERS[name](path)
        except InputError as error:
            assert str(tmp_path) in str(error)
            refused += 1
    assert refused
