"""What people run instead of splateval: python -m benchmarks.baselines A|B|C|skimage SCENE [WEIGHTS] [DEVICE].

A is in the style of the original script: all images loaded first, and LPIPS built again for each view.
B is a careful loop: the `lpips` package built once, under no_grad. C is B with the network in ONNX Runtime.
Each prints the mean of every metric. WEIGHTS is a file of `splateval weights --dir`, or for C of `export_onnx`.
"""

import json
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from PIL import Image


def read(path: Path) -> np.ndarray:
    return np.load(path) * 255 if path.suffix == ".npy" else np.array(Image.open(path))[..., :3]


def to_tensor(image: np.ndarray, device: str = "cpu") -> Any:
    import torch

    return (torch.from_numpy(image).permute(2, 0, 1)[None].contiguous() / 255).to(device)


def build_lpips(weights: Path, device: str = "cpu", whole_network: bool = False) -> Any:
    """Only A pays for setting up VGG's classifier, as it does with torchvision."""
    import lpips
    import torch
    import torchvision
    from safetensors.torch import load_file

    original = torchvision.models.vgg16
    if not whole_network:
        layers = torchvision.models.vgg.make_layers(torchvision.models.vgg.cfgs["D"])
        torchvision.models.vgg16 = lambda **_: torch.nn.ModuleDict({"features": layers})
    else:
        torchvision.models.vgg16 = lambda **_: original(init_weights=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        model = lpips.LPIPS(net="vgg", pnet_rand=True, verbose=False)
    torchvision.models.vgg16 = original
    state = load_file(weights)
    model.net.load_state_dict({key: state["features." + key.split(".", 1)[1]] for key in model.net.state_dict()})
    return model.eval().requires_grad_(False).to(device)


def export_onnx(weights: Path, target: Path) -> Path:
    import torch

    axes = {name: {2: "height", 3: "width"} for name in ("x", "y")}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        images = tuple(torch.rand(2, 1, 3, 64, 64))
        torch.onnx.export(build_lpips(weights), images, target, input_names=list(axes), dynamic_axes=axes, dynamo=False)
    return target


def onnx_lpips(model: Path) -> Callable[[Any, Any], Any]:
    import onnxruntime
    import torch

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = torch.get_num_threads()
    session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])
    return lambda x, y: session.run(None, {"x": x.numpy(), "y": y.numpy()})[0]


def torch_ssim(x: Any, y: Any) -> Any:
    """Five convolutions with the whole 11x11 window, as is usual in the field."""
    import torch

    taps = torch.exp(-(torch.arange(-5.0, 6, device=x.device) ** 2) / 4.5)
    window = (torch.outer(taps, taps) / taps.sum() ** 2).expand(3, 1, 11, 11).contiguous()
    mx, my, xx, yy, xy = (torch.conv2d(v, window, padding=5, groups=3) for v in (x, y, x * x, y * y, x * y))
    top = (2 * mx * my + 0.01**2) * (2 * (xy - mx * my) + 0.03**2)
    return (top / ((mx * mx + my * my + 0.01**2) * (xx + yy - mx * mx - my * my + 0.03**2))).mean()


@cache
def _built_once(kind: str, weights: Path, device: str) -> Callable[[Any, Any], Any]:
    return build_lpips(weights, device) if kind == "B" else onnx_lpips(weights)


def torch_scores(kind: str, files: list[list[Path]], weights: Path, device: str) -> list[list[float]]:
    import torch

    pairs: Any = ([to_tensor(read(path), device) for path in pair] for pair in files)
    if kind == "A":
        pairs, distance = list(pairs), lambda x, y: build_lpips(weights, device, whole_network=True)(x, y)
    else:
        distance = _built_once(kind, weights, device)
    with torch.no_grad():
        values = [(torch_ssim(x, y), -10 * (x - y).square().mean().log10(), distance(x, y)) for x, y in pairs]
    return [[value.item() for value in view] for view in values]


def skimage_scores(files: list[list[Path]]) -> list[list[float]]:
    from skimage.metrics import peak_signal_noise_ratio, structural_similarity

    options = {"gaussian_weights": True, "use_sample_covariance": False, "channel_axis": 2, "data_range": 1}
    pairs = ([read(path).astype(np.float32) / 255 for path in pair] for pair in files)
    return [[structural_similarity(x, y, **options), peak_signal_noise_ratio(y, x, data_range=1)] for x, y in pairs]


def main(kind: str, scene: str, weights: str = "", device: str = "cpu") -> None:
    means = {}
    for method in sorted(Path(scene).glob("test/*")):
        files = [[path, method / "gt" / path.name] for path in sorted(method.glob("renders/*"))]
        scores = skimage_scores(files) if kind == "skimage" else torch_scores(kind, files, Path(weights), device)
        means[method.name] = dict(zip(("SSIM", "PSNR", "LPIPS"), np.mean(scores, 0).tolist(), strict=False))
    print(json.dumps(means))


if __name__ == "__main__":
    main(*sys.argv[1:])
