"""What holds for every row of the table of metrics, on every backend."""

import math

import numpy as np
import pytest

from splateval.backends.torch.backend import TorchBackend
from splateval.errors import InputError, NotApplicableError
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS, find_metric
from support.networks import compute
from support.scenes import degraded, pair

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


# Aliases, and networks that differ only in the range of their input, run the same code as another key.
REPEATED = ("SSIM_sk", "LPIPS-vgg", "LPIPS-vgg-scaled", "LPIPS-squeeze-scaled", "LPIPS-alex")
PAIRWISE = [key for key, m in METRICS.items() if m.needs_reference and not m.reduce and not m.sequence]


@pytest.fixture(params=[key for key in PAIRWISE if key not in REPEATED])
def metric(request):
    return METRICS[request.param]


@pytest.fixture
def run(metric, backend, seeded_weights):
    return lambda *pairs: compute(metric, backend, *pairs, weights=seeded_weights)


@pytest.fixture
def size(metric):
    return max(metric.smallest_side, 33), max(metric.smallest_side, 33) + 8


def test_more_noise_scores_worse(metric, run, size):
    truth = pair(*size)[1]
    same, near, far = run(*((render, truth) for render in (truth.copy(), degraded(truth, 4), degraded(truth, 40))))
    assert same > near > far if metric.higher_is_better else same < near < far
    if metric.correction == "none" and metric.key != "ISSM":
        assert same == pytest.approx(
            (math.inf if metric.unit == "dB" else 1) if metric.higher_is_better else 0, abs=1e-7
        )


@pytest.mark.parametrize("levels", [(0, 0), (0, 255), (255, 255), (130, 90)])
def test_flat_pairs_have_a_value_or_a_reason(metric, run, size, levels):
    (value,) = run(tuple(np.full((*size, 3), level, np.uint8) for level in levels))
    assert not math.isnan(value) or metric.undefined
    assert "SSIM" not in metric.key or value <= 1


def test_smallest_size_works_and_less_says_why(metric, run):
    side = metric.smallest_side
    assert not math.isnan(run(pair(side, side, seed=3))[0]) or metric.undefined
    if side > 1:
        with pytest.raises(NotApplicableError, match=f"{metric.key} needs at least {side}x{side}"):
            run(pair(side - 1, side + 5))


def test_grey_equals_three_equal_channels(metric, run, size):
    grey = pair(*size, channels=1)
    if metric.key != "ISSM":  # its entropy counts values
        assert run(grey) == pytest.approx(run(tuple(image.repeat(3, 2) for image in grey)), rel=1e-5, abs=1e-5)
    assert np.isfinite(run(grey))


def test_many_bands_work_or_say_why(metric, run, size):
    if metric.needs_colour or metric.correction == "quadratic":
        with pytest.raises(NotApplicableError, match="bands"):
            run(pair(*size, channels=7))
    else:
        assert np.isfinite(run(pair(*size, channels=7)))


def test_a_batch_equals_its_pairs_alone(run, size):
    first, second = pair(*size), pair(*size, seed=1)
    pairs = [first, second, (second[0], first[1])]
    assert run(*pairs) == pytest.approx(np.concatenate([run(images) for images in pairs]), rel=1e-6, abs=1e-6)


def test_memory_order_type_and_backend_do_not_matter(metric, backend, seeded_weights, size):
    images = pair(*size)
    expected = compute(metric, TorchBackend("cpu"), images, weights=seeded_weights)
    wide = [backend.upload(np.float32(image.transpose(1, 0, 2).repeat(2, 0) / 255)) for image in images]
    render, truth = (image[::2].swapaxes(0, 1) for image in wide)
    if metric.key == "ISSM":  # its bins' edges fall on whole levels
        render, truth = ((image * 255).round() for image in (render, truth))
    values = metric.compute(Pairs([render], [truth], 255 if metric.key == "ISSM" else 1, backend, seeded_weights))
    assert np.asarray(values) == pytest.approx(expected, rel=2e-6, abs=5e-6)


def test_signatures_tell_all_formulas_apart():
    signatures = {metric.signature() for key, metric in METRICS.items() if key not in ("LPIPS-vgg", "SSIM_sk")}
    assert len(signatures) == len(METRICS) - 2
    assert METRICS["LPIPS-vgg"].signature() == METRICS["LPIPS"].signature()


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("SSMI", "Did you mean SSIM"),
        ("SSIM:border=wrap", "zero, valid, reflect"),
        ("SSIM:size=8", "even size"),
        ("SSIM:sigma=-1", "positive"),
        ("PSNR:size=3", "no option"),
    ],
)
def test_wrong_names_and_options(name, message):
    with pytest.raises(InputError, match=message):
        find_metric(name)
