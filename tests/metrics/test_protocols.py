"""Each protocol against the library calls that its codebase makes."""

import pytest
import pytorch_msssim
from skimage.metrics import structural_similarity
from torchmetrics.functional import image as torchmetrics

from splateval.backends.torch.backend import TorchBackend
from splateval.metrics.protocol import BUILT_IN, load_protocol
from support import formulas
from support.networks import compute, reference_lpips, tensor
from support.scenes import pair


def lpips(net, scaled):
    return lambda x, y: reference_lpips(x, y, net, scaled)


def scikit(**options):
    return lambda x, y: structural_similarity(x / 255, y / 255, channel_axis=2, **options)


def on_tensors(function):
    return lambda x, y: function(tensor(x), tensor(y), data_range=1.0).item()


def channel_psnr(x, y):
    return sum(formulas.psnr(x[..., channel], y[..., channel]) for channel in range(3)) / 3


PLAIN = {"SSIM": formulas.ssim, "PSNR": formulas.psnr}
SPLATAM = {"SSIM": on_tensors(pytorch_msssim.ms_ssim), "PSNR": channel_psnr, "LPIPS": lpips("alex", True)}
CODEBASES = {
    "mvsplat": PLAIN | {"SSIM": scikit(win_size=11, gaussian_weights=True, data_range=1), "LPIPS": lpips("vgg", True)},
    "street_gaussians": PLAIN | {"LPIPS": lpips("alex", False)},
    "splatam": SPLATAM,
    "splatam-unmasked": SPLATAM,
    "endogaussian": PLAIN | {"LPIPS": lpips("alex", True)},
    "dngaussian": PLAIN | {"SSIM_sk": scikit(data_range=1), "LPIPS": lpips("vgg", False)},
    "spacetimegaussians": PLAIN
    | {"LPIPS": lpips("alex", False), "ssimsv2": scikit(data_range=2), "LPIPSVGG": lpips("vgg", False)},
    "lightning": PLAIN | {"LPIPS": lpips("alex", True)},
    "3dgrut": PLAIN
    | {"SSIM": on_tensors(torchmetrics.structural_similarity_index_measure), "LPIPS": lpips("vgg", True)},
}


@pytest.mark.parametrize("name", CODEBASES)
def test_a_protocol_gives_its_codebases_numbers(name, seeded_weights):
    images = pair(161, 163) if "splatam" in name else pair()
    values = {
        key: compute(metric, TorchBackend("cpu"), images, weights=seeded_weights).item()
        for key, metric in load_protocol(name).metrics.items()
    }
    assert values == pytest.approx({key: function(*images) for key, function in CODEBASES[name].items()}, abs=1e-5)


def test_multinerf_scores_complete_windows_before_and_after_correction():
    signatures = [str(metric.signature()) for metric in load_protocol("multinerf").metrics.values()]
    assert ["border:valid" in text for text in signatures] == [True, False, True, False]
    assert ["correction:quadratic" in text for text in signatures] == [False, False, True, True]


@pytest.mark.parametrize("name", BUILT_IN)
def test_a_protocol_that_needs_masks_says_where_they_come_from(name):
    protocol = load_protocol(name)
    assert bool(protocol.masks) == bool(protocol.preparation.mask_policy)
