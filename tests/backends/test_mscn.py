import numpy as np
import pytest

from support import blind
from support.scenes import texture


def plain_sums(image, border, block):
    def sums(x):
        return [(x < 0).sum(), (x > 0).sum(), (x[x < 0] ** 2).sum(), (x[x > 0] ** 2).sum(), abs(x).sum()]

    scales = blind.blocks(image, "constant" if border == "zero" else "nearest", block)
    return np.array([[[sums(x) for x in blind.series(block)] for block in scale] for scale in scales])


def on_white():
    image = np.full((200, 300, 3), 255, np.uint8)
    image[30:120, 50:170] = texture(90, 120)
    return image


IMAGES = {
    "odd": texture(101, 197),
    "grey": texture(96, 98, channels=1),
    "on white": on_white(),
    "diagonal steps": (np.add.outer(np.arange(100), np.arange(110)) // 2).astype(np.uint8)[..., None],
}


@pytest.mark.parametrize(("border", "block"), [("zero", None), ("replicate", 96)])
@pytest.mark.parametrize("name", IMAGES)
def test_sums_equal_the_plain_expression(backend, name, border, block):
    sums = np.asarray(backend.mscn_sums(backend.upload(IMAGES[name]), 255, border, block))
    expected = plain_sums(IMAGES[name], border, block)
    assert sums[..., :2] == pytest.approx(expected[..., :2], abs=8)  # a few values lie below NOISE
    assert sums[..., 2:] == pytest.approx(expected[..., 2:], rel=2e-5, abs=1e-6)


def test_floats_in_any_order_are_rounded_to_eight_bits(backend):
    image = texture(17, 9)
    floats = np.float32((image + np.random.default_rng(0).uniform(-0.45, 0.45, image.shape)) / 255)
    floats[image == 255] = 1.3
    planar = backend.upload(np.ascontiguousarray(floats.transpose(2, 0, 1))).swapaxes(0, 1).swapaxes(1, 2)
    for form in (backend.upload(floats), planar):
        sums = np.asarray(backend.mscn_sums(form, 1, "zero", None))
        assert sums == pytest.approx(plain_sums(image, "zero", None), rel=2e-5)
