from dataclasses import replace

import numpy as np
import pytest
from safetensors.numpy import load_file

from splateval.api.splats import Camera, Gaussians, load_cameras, load_gaussians, render
from splateval.errors import InputError
from splateval.splats.rasterizer import Rasterizer
from splateval.splats.rules import Rules
from support import scenes, splats


def in_memory(model):
    gaussians = Gaussians.allocate(len(model.means), round(model.sh.shape[1] ** 0.5) - 1)
    for name, values in vars(model).items():
        getattr(gaussians, name)[:] = values
    return gaussians


def camera_of(pinhole):
    pose = {"rotation": pinhole.rotation, "translation": -pinhole.rotation @ pinhole.position}
    return Camera(**pose, width=pinhole.width, height=pinhole.height, fx=pinhole.focal, fy=pinhole.focal)


@pytest.mark.parametrize(
    ("count", "degree", "size", "width", "height", "distance", "antialiasing"),
    [
        (400, 0, 0.08, 97, 65, 4, False),
        (400, 1, 0.01, 64, 64, 4, True),  # smaller than a pixel
        (400, 2, 0.6, 70, 33, 4, False),  # pixels end early
        (400, 3, 0.05, 131, 70, 0.7, True),  # the camera is inside
        (5000, 0, 0.01, 40, 30, 4, False),  # more than a chunk and a batch
        (17, 3, 0.5, 1, 1, 4, False),
        (1, 0, 30, 33, 3, 4, False),
    ],
)
def test_the_pixels_follow_the_formulas(count, degree, size, width, height, distance, antialiasing):
    model, camera = (
        splats.random_model(count + degree, count, degree, size),
        splats.orbit(5, width, height, distance)[1],
    )
    ours = render(in_memory(model), camera_of(camera), background=(0.2, 0.4, 1), antialiasing=antialiasing)
    expected = splats.reference_render(model, camera, np.array([0.2, 0.4, 1]), antialiasing)
    splats.assert_parity(splats.as_bytes(ours), splats.as_bytes(expected), decibels=78, worst=1)


def test_needles_keep_their_shape():
    model, camera = splats.random_model(1, 60), splats.orbit(5, 200, 150)[1]
    model.scales[:] = [400, 0.002, 0.002]
    ours = render(in_memory(model), camera_of(camera))
    splats.assert_parity(splats.as_bytes(ours), splats.as_bytes(splats.reference_render(model, camera)), worst=1)


def test_equal_depths_keep_the_order_of_the_file():
    model, camera = (
        splats.random_model(2, 200, size=0.2),
        splats.Pinhole("", np.eye(3), np.array([0, 0, -3]), 48, 32, 40),
    )
    model.means[:, 2] = 0
    ours = render(in_memory(model), camera_of(camera))
    splats.assert_parity(splats.as_bytes(ours), splats.as_bytes(splats.reference_render(model, camera)))


def test_the_image_does_not_depend_on_threads_or_earlier_views():
    gaussians = in_memory(splats.random_model(3, 20_000, 1, 0.02))
    first, second = map(camera_of, splats.orbit(2, 300, 200))
    used = Rasterizer(gaussians, threads=5)
    used.render(second.resized(400, 100), Rules())
    assert np.array_equal(used.render(first, Rules()), Rasterizer(gaussians, threads=1).render(first, Rules()))


@pytest.mark.parametrize("seed", range(5))
def test_extreme_values_give_a_finite_image(seed):
    random, gaussians = np.random.default_rng(seed), in_memory(splats.random_model(seed, 2000))
    for values in (gaussians.means, gaussians.scales, gaussians.rotations):
        values *= random.choice([1, 1, 1, 1, 0, 1e-38, 1e-12, 1e6, 1e12, 1e19, 1e37], values.shape)
    for rules in (Rules(), Rules().as_gsplat().with_filter("antialiased"), Rules().with_filter("mip", 0)):
        assert np.isfinite(Rasterizer(gaussians).render(camera_of(splats.orbit(1)[0]), rules)).all()


@pytest.mark.parametrize("case", ["tiny_case", "basic_case"])
def test_gsplat_rules_give_what_gsplat_rendered_on_a_gpu(data, case):
    saved = load_file(data / f"models/gsplat-cuda/{case}.safetensors")
    opacities = 1 / (1 + np.exp(-saved["opacities"]))
    model = splats.Model(saved["means"], np.exp(saved["scales"]), saved["quats"], opacities, saved["coeffs"])
    camera = camera_of(splats.Pinhole("", np.eye(3), np.array([0.123, 0.456, -8]), 123, 82, 61.5))
    image = Rasterizer(in_memory(model)).render(camera, Rules().as_gsplat())
    np.testing.assert_allclose(image, saved["out_img"][..., :3], atol=2e-5)


def test_a_principal_point_moves_the_image():
    gaussians, camera = in_memory(splats.random_model(4, size=0.02)), camera_of(splats.orbit(1)[0])
    moved = render(gaussians, replace(camera, principal_point=(32 + 16, 24)))
    np.testing.assert_allclose(moved[:, 24:], render(gaussians, camera)[:, 8:-16], atol=1e-4)


def test_the_api_renders_the_example_like_its_photo():
    example = scenes.ROOT / "examples/tabletop"
    cameras = load_cameras(example / "model")
    assert [camera.name for camera in cameras] == ["00.jpg", "08.jpg", "16.jpg"]
    assert len(load_cameras(example / "model/cameras.json")) == 17
    image = splats.as_bytes(render(load_gaussians(example / "model"), cameras[1]))
    splats.assert_parity(image, example / "dataset/images/08.jpg", decibels=18, worst=255)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"fx": 0}, "focal"),
        ({"width": 10**6}, "limits"),
        ({"height": 0}, "limits"),
        ({"translation": [0, np.nan, 0]}, "NaN"),
        ({"rotation": np.zeros((3, 3))}, "inverted"),
        ({"rotation": np.eye(4)}, "3x3"),
    ],
)
def test_impossible_cameras_are_refused(change, cause):
    with pytest.raises(InputError, match=cause):
        replace(Camera.look_at((0, 0, -1), (0, 0, 0)), **change)
