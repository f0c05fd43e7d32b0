import numpy as np
import pytest
import pytorch_msssim
import torch
from hypothesis import given
from hypothesis import strategies as st

import splateval
from support import formulas
from support.networks import reference_lpips, reference_model, tensor
from support.scenes import pair, read

RENDER, TRUTH = pair()

FORMS = {
    "uint8": lambda image: image,
    "uint16": lambda image: image.astype(np.uint16) * 257,
    "float64": lambda image: image / 255,
    "read-only": lambda image: np.broadcast_to(np.float32(image / 255), image.shape),
    "reversed": lambda image: image[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "tensor": lambda image: tensor(image)[0],
    "uint8 tensor": lambda image: torch.tensor(image).permute(2, 0, 1).contiguous(),
    "tensor with grad": lambda image: tensor(image)[0].requires_grad_(),
}


@pytest.mark.parametrize("form", FORMS)
def test_one_image_in_any_form(form):
    x, y = FORMS[form](RENDER), FORMS[form](TRUTH)
    for ours, reference in [
        (splateval.psnr, formulas.psnr),
        (splateval.ssim, formulas.ssim),
        (splateval.lpips, reference_lpips),
    ]:
        value = ours(x, y)
        assert value.shape == () if "tensor" in form else isinstance(value, float)
        assert torch.as_tensor(value).item() == pytest.approx(reference(RENDER, TRUTH), abs=1e-5)


def test_batches_grey_mixed_types_and_options():
    pairs = [pair(seed=seed) for seed in range(3)]
    expected = [formulas.ssim(*images) for images in pairs]
    x, y = map(np.stack, zip(*pairs, strict=True))
    assert splateval.ssim(x / 255, y) == pytest.approx(expected, abs=1e-6)
    assert splateval.ssim(
        torch.tensor(x * 4.0), torch.tensor(y * 4.0), channels="last", data_range=1020
    ).tolist() == pytest.approx(expected)
    assert splateval.ssim(x[0, ..., 0], y[0, ..., 0]) == pytest.approx(
        formulas.ssim(x[0, ..., :1], y[0, ..., :1]), abs=1e-6
    )
    assert splateval.lpips(RENDER, TRUTH, input="scaled") == pytest.approx(
        reference_lpips(RENDER, TRUTH, scaled=True), abs=1e-6
    )


@pytest.mark.parametrize(
    ("render", "truth", "message"),
    [
        (RENDER, TRUTH[1:], "shape"),
        (RENDER, tensor(TRUTH), "two torch tensors or two NumPy arrays"),
        (np.float32(RENDER), np.float32(TRUTH), "far outside.*data_range"),
        (tensor(RENDER) * 2 - 1, tensor(TRUTH), "far outside"),
        (tensor(RENDER) * np.nan, tensor(TRUTH), "NaN"),
        (RENDER.astype(int), TRUTH, "implies no range"),
        (torch.tensor(RENDER), torch.tensor(TRUTH), "channels at the other end"),
        (RENDER.transpose(2, 0, 1), TRUTH.transpose(2, 0, 1), "channels at the other end"),
        (RENDER[:0], TRUTH[:0], "expected the shape"),
        (RENDER[:9], TRUTH[:9], "at least 16x16"),
    ],
)
def test_what_does_not_fit_is_refused(render, truth, message):
    with pytest.raises(ValueError, match=message):
        splateval.lpips(render, truth)


@pytest.mark.parametrize("name", ["psnr", "ssim"])
def test_gradients_equal_finite_differences(name):
    x, y = (tensor(image).double().requires_grad_() for image in pair(9, 8))
    assert torch.autograd.gradcheck(getattr(splateval, name), (x, y))


@pytest.mark.parametrize("name", ["ms_ssim", "lpips"])
def test_gradients_equal_the_reference_librarys(name):
    x, y = map(tensor, pair(170, 161))
    with torch.inference_mode():  # as in a validation pass before the first training step
        getattr(splateval, name)(x, y)
    x.requires_grad_()
    reference = reference_model()(x, y) if name == "lpips" else pytorch_msssim.ms_ssim(x, y, data_range=1)
    (ours,), (expected,) = (
        torch.autograd.grad(value.sum(), x) for value in (getattr(splateval, name)(x, y), reference)
    )
    assert (ours - expected).norm() < 2e-3 * expected.norm()


@pytest.mark.parametrize("name", ["ssim", "ms_ssim", "lpips"])
@pytest.mark.parametrize("kind", ["black", "equal", "inverted"])
def test_gradients_stay_finite(name, kind):
    y = tensor(pair(161, 161)[1])
    x = {"black": y * 0, "equal": y.clone(), "inverted": 1 - y}[kind].requires_grad_()
    getattr(splateval, name)(x, y).backward()
    assert x.grad.isfinite().all()


@given(height=st.integers(1, 40), width=st.integers(1, 40), seed=st.integers(0, 99))
def test_ssim_is_symmetric_bounded_and_blind_to_transposing(height, width, seed):
    x, y = np.random.default_rng(seed).integers(0, 256, (2, height, width, 3), np.uint8)
    value = splateval.ssim(x, y, channels="last")
    assert -1 <= value <= 1 == splateval.ssim(x, x, channels="last")
    assert value == pytest.approx(splateval.ssim(y.swapaxes(0, 1), x.swapaxes(0, 1), channels="last"), abs=1e-6)


def test_evaluate_returns_what_it_stores_and_raises_on_failure(scene, tmp_path, capsys):
    with pytest.raises(splateval.EvaluationError, match="no such folder") as raised:
        splateval.evaluate([tmp_path / "missing", scene], metrics=["psnr"])
    method = raised.value.result.scenes[1].methods["ours_7000"]
    assert method.metrics == read(scene / "results.json")["ours_7000"]
    assert method.per_view == read(scene / "per_view.json")["ours_7000"]
    assert capsys.readouterr() == ("", "")


def test_a_misspelt_option_is_named(scene):
    with pytest.raises(ValueError, match=r"no option 'metric'\. Did you mean metrics"):
        splateval.evaluate(scene, metric="PSNR")


def test_a_reversed_array_reaches_torch():
    assert splateval.fsim(RENDER[..., ::-1], TRUTH[..., ::-1]) == splateval.fsim(*(i[..., [2, 1, 0]] for i in pair()))
