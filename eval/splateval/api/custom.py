"""Metrics of the user's own."""

import re
from collections.abc import Callable
from typing import Any

from splateval.errors import InputError
from splateval.metrics.metric import Metric
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import BUILT_IN_KEYS, METRICS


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

    Args:
        key: Its name in options, files and tables.
        revision: Stored scores are reused until this changes, so raise it when you change the function.
        unit: Shown beside its name.
        decimals: How many are shown.
        tolerance: By how much a scene's mean may get worse before the gate fails.

    Examples:
        >>> import numpy as np, splateval
        >>> splateval.register_metric("MaxError", lambda x, y: (x - y).abs().amax((1, 2, 3)), higher_is_better=False)
        >>> splateval.measure("MaxError", np.eye(8) / 2, np.zeros((8, 8)))
        0.5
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

    summary = (function.__doc__ or "").strip().partition("\n")[0] or "Registered by the user"
    METRICS[key] = Metric(
        key, f"user.{key}", compute, summary, higher_is_better=higher_is_better, tolerance=tolerance,
        unit=unit, decimals=decimals, revision=revision,
    )  # fmt: skip
