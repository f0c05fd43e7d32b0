"""The main job from Python, and metrics of the user's own."""

import os
import re
from collections.abc import Callable, Iterable
from typing import Any

from splateval.errors import InputError
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import BUILT_IN_KEYS, METRICS
from splateval.pipeline.evaluate import Listener, evaluate_paths
from splateval.pipeline.settings import PathLike, make_settings
from splateval.scores.model import RunResult


class EvaluationError(InputError):
    """Something could not be scored. `result` holds all that could, which has been stored as usual."""

    def __init__(self, result: RunResult) -> None:
        super().__init__("\n".join(result.failures))
        self.result = result


def evaluate(paths: PathLike | Iterable[PathLike], *, strict: bool = True, **options: Any) -> RunResult:
    """Do what `splateval score -m PATHS` does, without printing. `options` are its options, in snake_case.

    Everything that can be scored is. If anything cannot, this then raises `EvaluationError`,
    unless `strict` is off.
    """
    given = [paths] if isinstance(paths, (str, os.PathLike)) else list(paths)
    if not given:
        raise InputError("no paths were given. Name at least one scene folder.")
    settings = make_settings(**{name: value for name, value in options.items() if value is not None})
    result = evaluate_paths(given, settings, Listener())
    if strict and result.failures:
        raise EvaluationError(result)
    return result


def register_metric(
    key: str,
    function: Callable[[Any, Any], Any],
    *,
    higher_is_better: bool,
    revision: int = 1,
    unit: str = "",
    decimals: int = 3,
    tolerance: float = 0.0,
) -> None:
    """Add a metric. `function(render, gt)` gets (N, C, H, W) tensors from 0 to 1, and returns N values.

    Stored scores are reused until `revision` changes, so raise it when you change the function.
    """
    taken = ("all", *BUILT_IN_KEYS, *METRICS.keys() - {key})  # a user's own key may be registered again
    if not re.fullmatch(r"\w[\w.+-]*", key) or key.lower() in map(str.lower, taken):
        raise InputError(f"{key!r} is taken or is not a plain name. Choose another key.")

    def compute(pairs: Pairs) -> Any:
        import torch

        render, gt = pairs.tensors()
        values = torch.as_tensor(function(render, gt), device=render.device)
        if values.shape != (len(render),):
            raise InputError(
                f"{key} must return one value per image, shape ({len(render)},), not {tuple(values.shape)}."
            )
        return pairs.backend.from_torch(values.float())

    METRICS[key] = Metric(
        key, f"user.{key}", compute, "Registered by the user", higher_is_better=higher_is_better, tolerance=tolerance,
        unit=unit, decimals=decimals, revision=revision,
    )  # fmt: skip
