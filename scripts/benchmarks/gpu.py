"""What scripts/gpu_check does."""

from importlib.util import find_spec
from pathlib import Path

import numpy as np
import torch

import splateval
from benchmarks.inputs import Bench, save, score
from benchmarks.timing import BASELINE, describe_machine, process, seconds, show, show_times
from splateval.backends.choice import torch_backend
from splateval.metrics.table import METRICS
from splateval.metrics.weights import fetch_weights
from splateval.pipeline.devices import resolve_devices

_SMALL_CARD = 1.5e9  # bytes for tensors; the CUDA context takes the rest of 2 GB
_VIEWS_FOR_A = 10  # it builds the network again for each
_DEFAULT_KEYS = ["SSIM", "PSNR", "LPIPS"]
# Those that need no download and no library that an offline machine may lack.
_OFFLINE = (None, "lpips:load", "dists:load") if find_spec("DISTS_pytorch") else (None, "lpips:load")
_KEYS = [
    key
    for key, metric in METRICS.items()
    if metric.load in _OFFLINE and metric.options.get("net", "vgg") == "vgg" and not metric.sequence
]


def _values(scene: Path, keys: list[str], device: str, precision: str = "exact") -> dict[str, np.ndarray]:
    result = splateval.evaluate(scene, metrics=keys, force=True, device=device, precision=precision)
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


def check_device(bench: Bench, folder: Path, name: str, views: int, width: int, height: int) -> int:
    """`folder` holds the weights. Returns an exit status."""
    weights, device = fetch_weights("vgg", folder), resolve_devices((name,))[0]
    print(describe_machine(), torch_backend(device).name, sep=", ")
    small = bench.make_scene("small", 203, 177, 3, methods=2)
    for side, level in (("renders", 254), ("gt", 255)):  # where float32 SSIM usually goes wrong
        pixels = bench.pair(203, 177)[side == "gt"]
        pixels[40:] = level
        for method in small.glob("test/*"):
            save(method / side / "bright.png", pixels)
    large = bench.make_scene("large", width, height, 2, methods=2)
    exact = _values(large, _DEFAULT_KEYS, "cpu")
    right = _agree("All metrics", *(_values(small, _KEYS, where) for where in (device, "cpu")))
    right &= _agree(f"{width}x{height}", _values(large, _DEFAULT_KEYS, device), exact)
    half = _values(large, ["LPIPS"], device, "fast")["LPIPS"]
    show("--precision fast", f"LPIPS moves by {np.abs(half - exact['LPIPS']).max():.1e}")
    if device.startswith("cuda"):
        torch.cuda.empty_cache()
        torch.cuda.set_per_process_memory_fraction(_SMALL_CARD / torch.cuda.mem_get_info(device)[1], device)
        right &= _agree("Within 2 GB", _values(large, _DEFAULT_KEYS, device), exact)
        torch.cuda.empty_cache()
    _time(bench, weights, device, views, width, height)
    return 0 if right else 1


def _time(bench: Bench, weights: Path, device: str, views: int, width: int, height: int) -> None:
    """A is timed on one view and on a few, and extrapolated."""
    job, few = bench.make_scene("job", width, height, views, methods=2), min(views, _VIEWS_FOR_A)
    times = {"ours": seconds(process(*score(job, "--device", device)))}
    times["B with torch's defaults"] = seconds(process(*BASELINE, "B", job, weights, device))
    times["B without TF32"] = seconds(process(*BASELINE, "B", job, weights, device, NVIDIA_TF32_OVERRIDE="0"))
    one, several = (
        seconds(process(*BASELINE, "A", bench.make_scene(f"A{count}", width, height, count), weights, device))
        for count in (1, few + 1)
    )
    times["A, extrapolated"] = one + (several - one) / few * (2 * views - 1)
    times["ours, fast"] = seconds(process(*score(job, "--device", device, "--precision", "fast")))
    show_times(f"{views} views of {width}x{height}, two checkpoints", times)
