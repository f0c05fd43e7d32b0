"""Each metric from Python, beside its fastest peer on the same form of input."""

import warnings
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
_LARGEST_FOR_VGG = 2_000_000  # pixels; the lpips package needs over 25 GB at 4K


def use_random_weights(folder: Path) -> Path:
    """Time does not depend on the values, and torchvision's downloads may be out of reach."""
    fetch_weights("vgg", folder)
    FILES.update({net: save_seeded(net, folder) for net in ("alex", "squeeze", "inception")})
    return folder


def _networks() -> dict[str, dict[str, Peer]]:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        models = {f"LPIPS-{net}": lpips.LPIPS(net=net, pnet_rand=True, verbose=False) for net in ("alex", "squeeze")}
    models["LPIPS"] = build_lpips(fetch_weights("vgg", None))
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


def run(bench: Bench) -> None:
    bench.warm_up()
    weights, table = use_random_weights(bench.folder), PEERS | _networks()
    show("Metric", *(f"{width}x{height}" for width, height in SIZES))
    inputs = []
    for size in SIZES:
        pair = bench.pair(*size)
        inputs.append(
            {"bytes": pair, "floats": [i / np.float32(255) for i in pair], "tensors": [*map(to_tensor, pair)]}
        )
    cases = [(key, key, False) for key in table] + [
        (f"{k} as a loss", k, True) for k in ("PSNR", "SSIM", "MS-SSIM", "LPIPS")
    ]
    for case, key, with_gradient in (case for case in cases if bench.wants(case[0])):
        ours, cells = partial(splateval.measure, key, weights=weights), []
        for (width, height), forms in zip(SIZES, inputs, strict=True):
            if key == "LPIPS" and width * height * (4 if with_gradient else 1) > _LARGEST_FOR_VGG:
                cells.append("" if with_gradient else duration(seconds(partial(ours, *forms["tensors"]))))
                continue
            wrap = (lambda work: partial(_backward, work)) if with_gradient else (lambda work: work)
            usable = {name: peer for name, peer in table[key].items() if peer[0] == "tensors" or not with_gradient}
            peers = {name: partial(wrap(work), *forms[form]) for name, (form, work) in usable.items()}
            first = {name: seconds(work) for name, work in peers.items()}
            close = {name: peers[name] for name in peers if first[name] < 3 * min(first.values()) + 0.2}
            fastest = min(times := interleaved(close, 1, 0.1), key=times.get)
            rivals = {"ours": partial(wrap(ours), *forms[usable[fastest][0]]), fastest: peers[fastest]}
            rivals["ours"]()
            times = interleaved(rivals, bench.repeats, at_least=0.1)
            cells.append(f"{duration(times['ours'])}, {times[fastest] / times['ours']:.1f}x {fastest}")
        show(case, *cells)
    if bench.wants(case := "FID of 8 views"):
        show(case, *(_race_fid(bench, size, weights) for size in SIZES))
