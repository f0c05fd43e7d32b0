"""Each metric from Python, beside its fastest peer on the same form of input."""

import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import lpips
import numpy as np
import torch
import torch_fidelity

import splateval
from benchmarks.baselines import build_lpips, to_tensor
from benchmarks.inputs import Bench
from benchmarks.peers import PEERS, Peer
from benchmarks.timing import duration, interleaved, seconds, show
from splateval.metrics.weights import FILES, fetch_weights
from support.networks import save_seeded

SIZES = ((256, 256), (1600, 1036), (3840, 2160))


def use_random_weights(folder: Path) -> Path:
    """Time does not depend on the values, and torchvision's downloads may be out of reach."""
    fetch_weights("vgg", folder)
    FILES.update({net: save_seeded(net, folder) for net in ("alex", "squeeze", "inception")})
    return folder


def _networks() -> dict[str, dict[str, Peer]]:
    """VGG has a suite of its own."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        models = {f"LPIPS-{net}": lpips.LPIPS(net=net, pnet_rand=True, verbose=False) for net in ("alex", "squeeze")}
    return {key: {"lpips": ("tensors", model.requires_grad_(False))} for key, model in models.items()}


def _backward(loss, x: torch.Tensor, y: torch.Tensor) -> None:
    loss(x.detach().requires_grad_(), y).sum().backward()


def _race_fid(bench: Bench, size: tuple[int, int], weights: Path) -> str:
    pairs = np.array([bench.pair(*size, number) for number in range(8)])
    x, y = torch.from_numpy(pairs).permute(1, 0, 4, 2, 3).contiguous()
    theirs = partial(
        torch_fidelity.calculate_metrics, input1=torch.utils.data.Subset(x, range(8)),
        input2=torch.utils.data.Subset(y, range(8)), fid=True, cuda=False, verbose=False, save_cpu_ram=True,
        feature_extractor_weights_path=str(FILES["inception"].fetch(weights)),
    )  # fmt: skip
    times = interleaved({"ours": partial(splateval.fid, x, y, weights=weights), "theirs": theirs}, bench.repeats)
    return f"{duration(times['ours'])}, {times['theirs'] / times['ours']:.1f}x torch-fidelity"


def _race(ours: Callable, peers: dict[str, Peer], forms: dict[str, list], repeats: int) -> str:
    """Find the fastest peer, and then time it beside ours on its form of the images."""
    calls = {name: partial(work, *forms[form]) for name, (form, work) in peers.items()}
    first = {name: seconds(call) for name, call in calls.items()}
    close = {name: call for name, call in calls.items() if first[name] < 3 * min(first.values()) + 0.2}
    times = interleaved(close, 1, at_least=0.1)
    fastest = min(times, key=times.get)
    form, _ = peers[fastest]
    ours(*forms[form])
    times = interleaved({"ours": partial(ours, *forms[form]), fastest: calls[fastest]}, repeats, at_least=0.1)
    return f"{duration(times['ours'])}, {times[fastest] / times['ours']:.1f}x {fastest}"


def _forms(pair: list[np.ndarray]) -> dict[str, list]:
    return {"bytes": pair, "floats": [image / np.float32(255) for image in pair], "tensors": [*map(to_tensor, pair)]}


def run(bench: Bench) -> None:
    bench.warm_up()
    weights, table = use_random_weights(bench.folder), PEERS | _networks()
    inputs = [_forms(bench.pair(*size)) for size in SIZES]
    show("Metric", *(f"{width}x{height}" for width, height in SIZES))
    for key, peers in table.items():
        if bench.wants(key):
            ours = partial(splateval.measure, key, weights=weights)
            show(key, *(_race(ours, peers, forms, bench.repeats) for forms in inputs))
    for key in ("PSNR", "SSIM", "MS-SSIM", "LPIPS"):
        if bench.wants(case := f"{key} with its gradient"):
            ours = partial(_backward, partial(splateval.measure, key, weights=weights))
            peers = table.get(key) or {"lpips": ("tensors", build_lpips(fetch_weights("vgg", None)))}
            losses = {
                name: (form, partial(_backward, work)) for name, (form, work) in peers.items() if form == "tensors"
            }
            fitting = inputs[:1] if key == "LPIPS" else inputs  # VGG's gradient takes too much memory on the others
            show(case, *(_race(ours, losses, forms, bench.repeats) for forms in fitting))
    if bench.wants(case := "FID of 8 views"):
        show(case, *(_race_fid(bench, size, weights) for size in SIZES))
