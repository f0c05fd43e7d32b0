"""Fast, exact image metrics for Gaussian splatting and other novel-view synthesis."""

from importlib import import_module
from typing import TYPE_CHECKING

from splateval.errors import SplatevalError as SplatevalError

__version__ = "0.2.0"

# Each name loads on first use, so that the command line starts quickly.
_EXPORTS = {
    "api.accumulator": "Accumulator",
    "api.custom": "register_metric",
    "api.functions": "avge brisque channel_psnr dists dssim fid flip fsim fsimc issm lpips mae ms_ssim mse niqe psnr"
    " rmse sam sre ssim ssim_pyramid uiq",
    "api.jobs": "EvaluationError evaluate",
    "api.results": "Tables load table",
    "api.scores": "measure",
    "api.splats": "Camera Gaussians load_cameras load_gaussians render",
    "errors": "SplatevalError",
    "pipeline.options": "ScoringOptions",
    "scores.findings": "Finding",
    "scores.model": "MethodResult RunResult SceneResult",
}
_MODULES = {name: module for module, names in _EXPORTS.items() for name in names.split()}

if TYPE_CHECKING:
    from splateval.api.accumulator import Accumulator as Accumulator
    from splateval.api.custom import register_metric as register_metric
    from splateval.api.functions import *  # noqa: F403
    from splateval.api.jobs import EvaluationError as EvaluationError
    from splateval.api.jobs import evaluate as evaluate
    from splateval.api.results import Tables as Tables
    from splateval.api.results import load as load
    from splateval.api.results import table as table
    from splateval.api.scores import measure as measure
    from splateval.api.splats import *  # noqa: F403
    from splateval.pipeline.options import ScoringOptions as ScoringOptions
    from splateval.scores.findings import Finding as Finding
    from splateval.scores.model import MethodResult as MethodResult
    from splateval.scores.model import RunResult as RunResult
    from splateval.scores.model import SceneResult as SceneResult
else:  # hidden from type checkers, which would otherwise accept any misspelt name
    __all__ = sorted(_MODULES)

    def __getattr__(name: str) -> object:
        if name not in _MODULES:
            raise AttributeError(f"module 'splateval' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"splateval.{_MODULES[name]}"), name)
        return globals()[name]

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
