"""FLIP (Andersson et al. 2020), computed by NVIDIA's own library on the CPU."""

from pathlib import Path
from typing import Any

import numpy as np

from splateval.backends.backend import Array
from splateval.extras import import_extra
from splateval.metrics.pairs import Pairs


def _library() -> Any:
    return import_extra("flip_evaluator", "flip-evaluator", "FLIP")


def load(weights: Path | None, **_: Any) -> None:
    _library()


def flip(pairs: Pairs, ppd: float) -> Array:
    """`ppd` is pixels per degree; the default is a 0.7 m wide 4K screen at 0.7 m."""
    means = []
    for pair in pairs.arrays():
        colours = (np.broadcast_to(image, (*image.shape[:2], 3)) for image in pair)
        render, truth = (
            np.ascontiguousarray((image / np.float32(pairs.data_range)).clip(0, 1), np.float32) for image in colours
        )
        errors = _library().evaluate(
            truth, render, "LDR", applyMagma=False, computeMeanError=False, parameters={"ppd": ppd}
        )[0]
        means.append(errors.mean(dtype=np.float64))
    return pairs.backend.upload(np.array(means, np.float32))
