"""NIQE and BRISQUE beside pyiqa, BasicSR and OpenCV's quality module.

The peers are no dependencies of this project, and pyiqa is non-commercial. Put them on PYTHONPATH, after
`pip install --no-deps --target DIR pyiqa basicsr-fixed opencv-contrib-python-headless`; pyiqa also needs requests.
The models are those that SPLATEVAL_WEIGHTS names, or else are downloaded.
"""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from importlib.util import find_spec, module_from_spec

import numpy as np
import torch

import splateval
from benchmarks.inputs import Bench
from benchmarks.timing import interleaved, seconds, show, show_times

SIZES = ((256, 256), (1920, 1080), (3840, 2160))


def _import_alone(module: str):
    """Skips the packages' own __init__, which import all that training needs."""
    parts = module.split(".")
    for package in (parts[0], ".".join(parts[:2])):
        spec = find_spec(package)
        if spec is None:
            raise ImportError(package)
        sys.modules.setdefault(package, module_from_spec(spec))
    return import_module(module)


def _peers(image: np.ndarray) -> dict[str, dict[str, Callable[[], object]]]:
    """With random models, on which time does not depend. OpenCV's time is for its features alone."""
    peers: dict[str, dict[str, Callable[[], object]]] = {"NIQE": {}, "BRISQUE": {}}
    tensor = torch.from_numpy(image).permute(2, 0, 1)[None].contiguous() / 255
    with suppress(ImportError):
        niqe, brisque = (_import_alone(f"pyiqa.archs.{name}_arch") for name in ("niqe", "brisque"))
        model = {"mu_pris_param": torch.rand(36), "cov_pris_param": torch.eye(36)}
        peers["NIQE"]["pyiqa"] = partial(niqe.calculate_niqe, tensor, **model)
        peers["BRISQUE"]["pyiqa"] = partial(brisque.brisque, tensor, sv_coef=torch.rand(774), sv=torch.rand(774, 36))
    with suppress(ImportError):
        peers["NIQE"]["BasicSR"] = partial(_import_alone("basicsr.metrics.niqe").calculate_niqe, image, 0)
    with suppress(ImportError, AttributeError):
        peers["BRISQUE"]["OpenCV"] = partial(import_module("cv2").quality.QualityBRISQUE_computeFeatures, image)
    return peers


def run(bench: Bench) -> None:
    show("Case", "splateval", "Peers")
    for key in ("NIQE", "BRISQUE"):
        splateval.measure(key, bench.pair(*SIZES[1])[0])  # large enough to compile the kernels
    for width, height in SIZES:
        image = bench.pair(width, height)[0]
        for key, peers in _peers(image).items():
            if bench.wants(case := f"{key} {width}x{height}"):
                slow = {name: time for name, work in peers.items() if (time := seconds(work)) > 1}  # timed only once
                rivals = {name: work for name, work in peers.items() if name not in slow}
                rivals = {"ours": partial(splateval.measure, key, image), **rivals}
                show_times(case, interleaved(rivals, bench.repeats, at_least=0.05) | slow)
