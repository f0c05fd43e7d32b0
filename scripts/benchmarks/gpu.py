"""What scripts/gpu_check does."""

from pathlib import Path

import numpy as np
import torch

from benchmarks.inputs import Bench, save, score
from benchmarks.timing import BASELINE, describe_machine, process, seconds, show, show_times
from splateval.backends.backend import Backend
from splateval.backends.torch.backend import TorchBackend
from splateval.metrics.table import METRICS
from splateval.metrics.weights import fetch_weights
from splateval.pipeline import local
from splateval.pipeline.devices import resolve_devices
from splateval.pipeline.evaluate import Listener, evaluate_paths
from splateval.pipeline.settings import make_settings, weights_folder

_SMALL_CARD = 1.5e9  # bytes for tensors; the CUDA context takes the rest of 2 GB
_VIEWS_FOR_A = 10  # it builds the network again for each
# Those that need no download and no library that an offline machine may lack.
_KEYS = [k for k, m in METRICS.items() if k not in ("FID", "FLIP", "ISSM") and m.options.get("net", "vgg") == "vgg"]


def _values(scene: Path, keys: list[str], backend: Backend) -> dict[str, np.ndarray]:
    """Through the whole pipeline, on a backend of our choice."""
    original, local.make_backends = local.make_backends, lambda *_: [backend]
    try:
        result = evaluate_paths([scene], make_settings(metrics=keys, force=True, device="cpu"), Listener())
    finally:
        local.make_backends = original
    if result.failures:
        raise SystemExit("\n".join(result.failures))
    methods = result.scenes[0].methods.values()
    return {key: np.array([value for method in methods for value in method.per_view[key].values()]) for key in keys}


def _agree(case: str, ours: dict[str, np.ndarray], exact: dict[str, np.ndarray]) -> bool:
    errors = {key: np.abs(ours[key] - exact[key]).max() for key in ours}
    limits = {key: 1e-4 if METRICS[key].unit or key.startswith("FSIM") else 1e-5 for key in ours}
    wrong = [f"{key} is off by {error:.1e}" for key, error in errors.items() if not error <= limits[key]]
    show(case, "; ".join(wrong) or f"agrees with the CPU; LPIPS within {errors['LPIPS']:.1e}")
    return not wrong


def check_device(bench: Bench, name: str, views: int, width: int, height: int) -> int:
    """Returns an exit status."""
    weights, device = fetch_weights("vgg", weights_folder(None)), resolve_devices((name,))[0]
    print(describe_machine(), TorchBackend(device).name, sep=", ")
    small = bench.make_scene("small", 203, 177, 3, methods=2)
    for side, level in (("renders", 254), ("gt", 255)):  # where float32 SSIM usually goes wrong
        pixels = bench.pair(203, 177)[side == "gt"]
        pixels[40:] = level
        for method in small.glob("test/*"):
            save(method / side / "bright.png", pixels)
    large, headline = bench.make_scene("large", width, height, 2, methods=2), ["SSIM", "PSNR", "LPIPS"]
    exact = _values(large, headline, TorchBackend("cpu"))
    right = _agree("All metrics", *(_values(small, _KEYS, TorchBackend(where)) for where in (device, "cpu")))
    right &= _agree(f"{width}x{height}", _values(large, headline, TorchBackend(device)), exact)
    half = _values(large, ["LPIPS"], TorchBackend(device, half=True))["LPIPS"]
    show("--precision fast", f"LPIPS moves by {np.abs(half - exact['LPIPS']).max():.1e}")
    if device.startswith("cuda"):
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(_SMALL_CARD / torch.cuda.mem_get_info(device)[1], device)
        right &= _agree("Within 2 GB", _values(large, headline, TorchBackend(device)), exact)
        torch.cuda.empty_cache()
    _time(bench, weights, device, views, width, height)
    return 0 if right else 1


def _time(bench: Bench, weights: Path, device: str, views: int, width: int, height: int) -> None:
    """A is timed on one view and on a few, and extrapolated."""
    job, few = bench.make_scene("job", width, height, views, methods=2), min(views, _VIEWS_FOR_A)
    times = {"ours": seconds(process(*score(job, "--device", device)))}
    times["B"] = seconds(process(*BASELINE, "B", job, weights, device))
    one, several = (
        seconds(process(*BASELINE, "A", bench.make_scene(f"A{count}", width, height, count), weights, device))
        for count in (1, few + 1)
    )
    times["A, extrapolated"] = one + (several - one) / few * (2 * views - 1)
    times["ours, fast"] = seconds(process(*score(job, "--device", device, "--precision", "fast")))
    show_times(f"{views} views of {width}x{height}, two checkpoints", times)
