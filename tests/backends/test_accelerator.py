"""What can be shown about the GPU path without a GPU."""

import numpy as np
import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

from splateval.backends.torch import stream
from splateval.backends.torch.backend import TorchBackend
from splateval.errors import DeviceError
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import LPIPS, METRICS
from support.networks import compute, reference_lpips
from support.scenes import pair

ON_THE_HOST = {"ISSM", "FLIP"}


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


def test_out_of_memory_means_smaller_bands(monkeypatch):
    apply = stream._apply

    def small_card(layer, rows, *padding):
        if rows.numel() > 2 * 64 * 40 * 300:
            raise torch.cuda.OutOfMemoryError("CUDA out of memory.")
        return apply(layer, rows, *padding)

    monkeypatch.setattr(stream, "_apply", small_card)
    backend, images = TorchBackend("cpu", band_bytes=2**30), pair(100, 300)
    assert compute(LPIPS, backend, images) == pytest.approx(reference_lpips(*images), abs=1e-6)
    with pytest.raises(DeviceError, match="out of memory"):
        compute(LPIPS, backend, pair(20, 2000))


def test_tf32_is_off_while_computing_and_restored(monkeypatch):
    def allowed():
        cudnn = torch.backends.cudnn
        return cudnn.conv.fp32_precision == "tf32" if hasattr(cudnn, "conv") else cudnn.allow_tf32

    seen, apply = [], stream._apply
    monkeypatch.setattr(stream, "_apply", lambda *arguments: seen.append(allowed()) or apply(*arguments))
    images = pair()
    with torch.autocast("cpu", dtype=torch.bfloat16):
        value = compute(LPIPS, TorchBackend("cpu"), images)
    assert value == pytest.approx(reference_lpips(*images), abs=1e-6)
    assert seen and not any(seen)
    assert allowed() and torch.backends.cudnn.allow_tf32


def test_half_precision_is_close_but_not_exact():
    images = pair(32, 32)
    error = np.abs(compute(LPIPS, TorchBackend("cpu", half=True), images) - reference_lpips(*images))
    assert 0 < error < 1e-3
