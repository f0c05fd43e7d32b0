"""Alpha, outliers, bit depths, ranges and masks in a caller's arrays."""

import numpy as np
import pytest
import torch

import splateval
from support import formulas
from support.networks import tensor
from support.scenes import pair, texture

RENDER, TRUTH = pair()
PSNR = formulas.psnr(RENDER, TRUTH)
MASK = texture(seed=7)[..., 0] > 100

FORMS = {
    "uint8": lambda image: image,
    "uint16": lambda image: image.astype(np.uint16) * 257,
    "float": lambda image: image / 255,
    "tensor": lambda image: tensor(image)[0],
    "batch with grad": lambda image: tensor(image).repeat(4, 1, 1, 1).requires_grad_(),
}


def first(values):
    return torch.as_tensor(values).flatten()[0].item()


def with_alpha(image, alpha=255):
    return np.dstack([image, np.broadcast_to(np.uint8(alpha), image.shape[:2])])


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_opaque_alpha_is_dropped_and_transparency_asks(form):
    for render, truth in ((with_alpha(RENDER), with_alpha(TRUTH)), (RENDER, with_alpha(TRUTH))):
        assert first(splateval.psnr(form(render), form(truth))) == pytest.approx(PSNR, abs=1e-4)
    with pytest.raises(ValueError, match="the ground truth is RGBA with transparent pixels"):
        splateval.psnr(form(with_alpha(RENDER)), form(with_alpha(TRUTH, MASK * 255)))


def test_a_fourth_measured_band_is_scored():
    x, y = pair(channels=4)
    assert splateval.psnr(x, y) == pytest.approx(formulas.psnr(x, y))


@pytest.mark.parametrize("outlier", [2.7, -3, 1e4])
def test_an_outlier_in_a_render_is_scored_as_it_is(outlier):
    render = RENDER / 255
    render[3, 4] = outlier
    loss = splateval.ssim(x := tensor(render * 255).requires_grad_(), tensor(TRUTH))
    loss.backward()
    assert loss.item() == pytest.approx(formulas.ssim(render * 255, TRUTH), abs=1e-5) and x.grad.isfinite().all()


def test_the_range_check_has_a_switch():
    with pytest.raises(ValueError, match=r"far outside.*check_range=False"):
        splateval.psnr(RENDER / 25, TRUTH / 255)
    expected = formulas.psnr(RENDER / 25, TRUTH / 255, 1)
    assert splateval.psnr(RENDER / 25, TRUTH / 255, check_range=False) == pytest.approx(expected)


@pytest.mark.parametrize("no_data", [False, True])
@pytest.mark.parametrize("bits", [8, 10, 12, 14])
def test_fewer_bits_in_sixteen_need_their_range(bits, no_data):
    x, y = (np.uint16(image / 255 * (2**bits - 1)) for image in (RENDER, TRUTH))
    if no_data:
        x[0, :3] = y[0, :3] = 65535
    with pytest.raises(ValueError, match=f"{bits}-bit data.*data_range={2**bits - 1},"):
        splateval.psnr(x, y)
    for data_range in (2**bits - 1, 65535):
        assert splateval.psnr(x, y, data_range=data_range) == pytest.approx(formulas.psnr(x, y, data_range), abs=1e-4)


def test_floats_divided_twice_are_refused_and_dark_images_are_not():
    with pytest.raises(ValueError, match="divided by 255 twice"):
        splateval.psnr(RENDER / 255**2, TRUTH / 255**2)
    with pytest.raises(ValueError, match="divided by 255 twice"):
        splateval.brisque(RENDER / 255**2)
    assert splateval.psnr(RENDER // 128 / 255, TRUTH // 128 / 255) == pytest.approx(
        formulas.psnr(RENDER // 128, TRUTH // 128)
    )
    assert splateval.psnr(RENDER / 255**2, TRUTH / 255) == pytest.approx(formulas.psnr(RENDER / 255, TRUTH))


def test_unit_floats_with_the_range_of_bytes_warn_at_the_call():
    with pytest.warns(UserWarning, match="data_range is 255") as caught:
        splateval.psnr(RENDER / 255, TRUTH / 255, data_range=255)
    assert caught[0].filename == __file__


@pytest.mark.parametrize("data_range", ["auto", "255", 0, -1, np.nan, np.inf, 1e300, 1e-300, True, (0, 1), [255]])
def test_a_range_that_is_no_usable_number(data_range):
    with pytest.raises(splateval.SplatevalError, match="data_range must be a number"):
        splateval.ssim(RENDER, TRUTH, data_range=data_range)


@pytest.mark.parametrize("form", FORMS.values(), ids=FORMS)
def test_mask_policies(form):
    x, y = form(RENDER), form(TRUTH)
    black, white = ([np.where(MASK[..., None], image, fill) for image in (RENDER, TRUTH)] for fill in (0, 255))
    inside = formulas.psnr(RENDER[MASK], TRUTH[MASK])
    expected = {
        "black": (formulas.psnr(*black), formulas.ssim(*black)),
        "white": (formulas.psnr(*white), formulas.ssim(*white)),
        "dtu": (inside, formulas.ssim(*white)),
        "dycheck": (inside, formulas.dycheck_ssim(RENDER, TRUTH, MASK)),
    }
    for policy, values in expected.items():
        options = {"mask": MASK, "mask_policy": policy}
        ssim = splateval.ssim(x, y, border="valid" if policy == "dycheck" else "zero", **options)
        assert (first(splateval.psnr(x, y, **options)), first(ssim)) == pytest.approx(values, abs=2e-5)


def test_each_image_of_a_batch_has_its_mask_and_no_gradient_outside():
    masks = torch.tensor(np.stack([MASK, ~MASK]))
    x, y = tensor(RENDER).repeat(2, 1, 1, 1).requires_grad_(), tensor(TRUTH).repeat(2, 1, 1, 1)
    expected = [formulas.psnr(RENDER[mask], TRUTH[mask]) for mask in (MASK, ~MASK)]
    for form in (masks, masks[:, None].float(), masks.byte(), masks[:, None].expand(2, 3, -1, -1).byte() * 255):
        values = splateval.psnr(x, y, mask=form, mask_policy="dtu")
        assert values.tolist() == pytest.approx(expected, abs=1e-4)
    values.sum().backward()
    assert not (x.grad * ~masks[:, None]).any() and x.grad.any()


@pytest.mark.parametrize(
    ("mask", "policy", "message"),
    [
        (MASK, None, "needs a policy"),
        (MASK.T, "black", "the mask has the shape"),
        (np.stack([MASK, MASK]), "black", "the mask has the shape"),
        (MASK * 0, "black", "mask is empty"),
        (MASK * np.nan, "black", "outside 0 to 1"),
        ("mask.png", "black", "tensor or a NumPy array"),
    ],
)
def test_a_bad_mask(mask, policy, message):
    with pytest.raises(splateval.SplatevalError, match=message):
        splateval.psnr(RENDER, TRUTH, mask=mask, mask_policy=policy)
