"""Fast, exact image metrics for Gaussian splatting and other novel-view synthesis."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from splateval.errors import SplatevalError

if TYPE_CHECKING:
    from splateval.api.custom import register_metric
    from splateval.api.jobs import EvaluationError, evaluate
    from splateval.api.scores import (
        avge,
        channel_psnr,
        dssim,
        fid,
        flip,
        fsim,
        fsimc,
        issm,
        lpips,
        mae,
        measure,
        ms_ssim,
        mse,
        psnr,
        rmse,
        sam,
        sre,
        ssim,
        ssim_pyramid,
        uiq,
    )
    from splateval.scores.model import MethodResult, RunResult, SceneResult

__version__ = "0.1.1"

__all__ = [
    "EvaluationError",
    "MethodResult",
    "RunResult",
    "SceneResult",
    "SplatevalError",
    "avge",
    "channel_psnr",
    "dssim",
    "evaluate",
    "fid",
    "flip",
    "fsim",
    "fsimc",
    "issm",
    "lpips",
    "mae",
    "measure",
    "ms_ssim",
    "mse",
    "psnr",
    "register_metric",
    "rmse",
    "sam",
    "sre",
    "ssim",
    "ssim_pyramid",
    "uiq",
]


def __getattr__(name: str) -> Any:
    """The API loads on first use, so that the command line starts quickly."""
    for module in ("scores.model", "api.scores", "api.custom", "api.jobs") if name in __all__ else ():
        if found := getattr(import_module(f"splateval.{module}"), name, None):
            globals()[name] = found
            return found
    raise AttributeError(f"module 'splateval' has no attribute {name!r}")
