"""What can be shown about the GPU path without a GPU."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from splateval.backends import sliding
from splateval.backends.numba.backend import NumbaBackend
from splateval.backends.precision import exact_convolutions
from splateval.backends.torch import backend as torch_backend
from splateval.backends.torch import stream
from splateval.backends.torch.backend import TorchBackend
from splateval.errors import DeviceError
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import LPIPS, METRICS
from support.networks import compute, reference_lpips
from support.scenes import pair

ON_THE_HOST = {"ISSM", "FLIP", "NIQE", "BRISQUE", "VMAF", "Flicker"}


class Watch(TorchDispatchMode):
    """Notes the types of tensors on the device, and operations that mix them with tensors on the host."""

    def __init__(self):
        super().__init__()
        self.types, self.mixed = set(), set()

    def __torch_dispatch__(self, function, types, args=(), kwargs=None):
        result = function(*args, **(kwargs or {}))
        if len({value.device for value in tree_leaves(args) if torch.is_tensor(value) and value.ndim}) > 1:
            self.mixed.add(function)
        self.types |= {value.dtype for value in tree_leaves(result) if torch.is_tensor(value) and value.is_meta}
        return result


@pytest.mark.parametrize("key", [key for key in METRICS if key not in ON_THE_HOST])
def test_stays_on_the_device_and_never_waits_for_it(key, seeded_weights):
    """A meta tensor has no values, so any attempt to read one raises."""
    backend, metric = TorchBackend("meta"), METRICS[key]
    metric.prepare(seeded_weights)
    render, truth = map(backend.upload, pair(170, 165))
    if key == "FID":
        metric.compute(Pairs([render], [truth], 255, backend, seeded_weights))  # moves the network
    with Watch() as watch:
        values = metric.compute(Pairs([render, render.clone()], [truth, truth], 255, backend, seeded_weights))
    assert values.is_meta and len(values) == 2
    assert not watch.mixed
    assert torch.float64 not in watch.types or metric.correction != "none"  # which moves to the CPU on MPS


@pytest.mark.parametrize(
    "message",
    [
        "CUDA out of memory. Tried to allocate 2.00 GiB",
        "HIP out of memory. Tried to allocate 2.00 GiB",
        "cuDNN error: CUDNN_STATUS_ALLOC_FAILED",
        "cuDNN error: CUDNN_STATUS_INTERNAL_ERROR_DEVICE_ALLOCATION_FAILED",
        "GET was unable to find an engine to execute this computation",
        "Unable to find a valid cuDNN algorithm to run convolution",
        "miopenStatusAllocFailed",
    ],
)
def test_lack_of_memory_means_smaller_bands(monkeypatch, message):
    apply = stream._apply

    def small_card(layer, rows, *padding):
        if rows.shape[2] > 24:
            raise RuntimeError(message)
        return apply(layer, rows, *padding)

    monkeypatch.setattr(stream, "_apply", small_card)
    monkeypatch.setattr(torch_backend, "_FEWEST_BYTES", 1)
    images = pair(32, 16)
    assert compute(LPIPS, TorchBackend("cpu", band_bytes=2**22), images) == pytest.approx(
        reference_lpips(*images), abs=1e-6
    )


def failing(message):
    def work(*_, **__):
        raise RuntimeError(message)

    return work


def test_bands_recover_after_a_metric_that_never_fits():
    backend = TorchBackend("cpu", band_bytes=2**30)
    with pytest.raises(DeviceError, match="out of memory"):
        backend.run(failing("CUDA out of memory."))
    assert backend.band_bytes == 2**30


def test_bands_follow_the_free_memory_and_count_torchs_cached_blocks(monkeypatch):
    card = {"free": 0, "reserved": 8 * 2**30, "allocated": 8 * 2**30 - 2**20}
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "card")
    monkeypatch.setattr(torch.cuda, "mem_get_info", lambda _: (card["free"], 8 * 2**30))
    monkeypatch.setattr(torch.cuda, "memory_reserved", lambda _: card["reserved"])
    monkeypatch.setattr(torch.cuda, "memory_allocated", lambda _: card["allocated"])
    backend = TorchBackend("cuda:0")
    assert backend.band_bytes == 2**19
    card["allocated"] = 2 * 2**30
    assert backend.band_bytes == 3 * 2**30


def test_a_late_cuda_error_is_a_device_error_and_a_bug_is_not(monkeypatch):
    backend, late = TorchBackend("cpu"), failing("CUDA error: an illegal memory access was encountered\nCUDA kernel...")
    with pytest.raises(DeviceError, match=r"illegal memory access was encountered\. Run again"):
        backend.run(late)
    with pytest.raises(RuntimeError, match="shapes"):
        backend.run(failing("shapes cannot be multiplied"))
    backend._is_cuda = True
    event = SimpleNamespace(synchronize=late)
    monkeypatch.setattr(torch.cuda, "current_stream", lambda _: SimpleNamespace(record_event=lambda: event))
    wait = backend.download(torch.ones(1))
    with pytest.raises(DeviceError, match="illegal memory access"):
        wait()


def tf32_is_allowed():
    cudnn = torch.backends.cudnn
    return cudnn.conv.fp32_precision == "tf32" if hasattr(cudnn, "conv") else cudnn.allow_tf32


def test_tf32_is_off_while_computing_and_restored(monkeypatch):
    seen, apply = [], stream._apply
    monkeypatch.setattr(stream, "_apply", lambda *arguments: seen.append(tf32_is_allowed()) or apply(*arguments))
    images = pair()
    with torch.autocast("cpu", dtype=torch.bfloat16):
        value = compute(LPIPS, TorchBackend("cpu"), images)
    assert value == pytest.approx(reference_lpips(*images), abs=1e-6)
    assert seen and not any(seen)
    assert tf32_is_allowed() and torch.backends.cudnn.allow_tf32


@pytest.mark.skipif(not hasattr(torch.backends.cudnn, "conv"), reason="torch before 2.9 has one switch")
@pytest.mark.parametrize("level", ["backends", "cudnn"])
def test_switches_behave_as_if_we_had_not_run(level):
    owner = {"backends": torch.backends, "cudnn": torch.backends.cudnn}[level]
    try:
        for setting in ("tf32", "none"):
            owner.fp32_precision = setting
            with exact_convolutions(torch.device("cpu")):
                assert not tf32_is_allowed()
            assert owner.fp32_precision == setting and tf32_is_allowed()
        owner.fp32_precision = "ieee"
        assert not tf32_is_allowed()
    finally:
        owner.fp32_precision = "none"


@pytest.mark.parametrize("key", ["SSIM", "SSIM-reflect", "UIQ", "LPIPS"])
def test_the_code_for_a_gpu_gives_the_same_values(monkeypatch, key):
    """Its windows are convolutions, and its features lie in planes."""
    render, truth = pair(45, 52)
    render[20:], truth[20:] = 254, 255
    expected = compute(METRICS[key], NumbaBackend(1), (render, truth))
    monkeypatch.setattr(sliding, "_tap_by_tap", sliding._convolved)
    monkeypatch.setattr(stream, "_layout", lambda *_: torch.contiguous_format)
    assert compute(METRICS[key], TorchBackend("cpu", band_bytes=1), (render, truth)) == pytest.approx(
        expected, abs=1e-6
    )


@pytest.mark.parametrize("half", [False, True])
def test_only_float16_is_channels_last_and_the_first_layer_is_float32(monkeypatch, half):
    seen, convolve = [], torch.nn.functional.conv2d

    def spy(rows, *arguments):
        seen.append((rows.dtype, rows.is_contiguous()))
        return convolve(rows, *arguments)

    monkeypatch.setattr(torch.nn.functional, "conv2d", spy)
    backend = TorchBackend("meta", half=half)
    LPIPS.compute(Pairs(*([backend.upload(image)] for image in pair()), 255, backend))
    assert seen == [(torch.float32, True)] + [(torch.float16, False) if half else (torch.float32, True)] * 12


def test_half_precision_is_close_but_not_exact():
    images = pair(32, 32)
    error = np.abs(compute(LPIPS, TorchBackend("cpu", half=True), images) - reference_lpips(*images))
    assert 0 < error < 2e-4
