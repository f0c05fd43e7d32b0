"""Means over the views of a validation pass."""

from collections.abc import Iterable
from typing import Any

from splateval.api.inputs import check_inputs
from splateval.api.scores import Channels, Image, check_blind, check_defined
from splateval.errors import InputError
from splateval.images.options import MaskPolicy
from splateval.metrics.table import find_metric
from splateval.pipeline.settings import PathLike, weights_folder
from splateval.scores.numbers import mean


class Accumulator:
    """Collects the scores of views, for validation inside a training loop.

    `metrics` are keys, which may carry options, as in "SSIM:border=valid". The other keywords, and the shapes of
    images and masks, are those of `measure`. As in results.json, a value is the mean over the views, however they
    were batched. No image and no gradient is kept.

    Examples:
        >>> import numpy as np, splateval
        >>> scores = splateval.Accumulator(["PSNR", "MAE"])
        >>> for error in (0.1, 0.01):
        ...     scores.update(np.full((8, 8, 3), error), np.zeros((8, 8, 3)))
        >>> {key: round(value, 3) for key, value in scores.compute().items()}
        {'PSNR': 30.0, 'MAE': 0.055}
        >>> scores.reset()
    """

    def __init__(
        self,
        metrics: str | Iterable[str] = ("SSIM", "PSNR", "LPIPS"),
        *,
        data_range: float | None = None,
        channels: Channels | None = None,
        mask_policy: MaskPolicy | None = None,
        check_range: bool = True,
        weights: PathLike | None = None,
    ) -> None:
        keys = metrics.split() if isinstance(metrics, str) else metrics
        # Only keys are kept, so that a checkpoint can pickle this object.
        self._scores: dict[str, list[Any]] = {find_metric(key).key: [] for key in keys}
        if not self._scores:
            raise InputError("no metrics were given. Name at least one.")
        self._weights = weights_folder(weights)
        self._options: dict[str, Any] = {
            "data_range": data_range,
            "channels": channels,
            "mask_policy": mask_policy,
            "check_range": check_range,
        }
        for key in self._scores:  # missing weights should not wait for the first validation to be noticed
            find_metric(key).prepare(self._weights)

    def update(self, render: Image, gt: Image | None = None, *, mask: Image | None = None) -> None:
        """Score one view or a batch. If that raises an error, nothing is added."""
        metrics = [find_metric(key) for key in self._scores]
        if gt is None:
            for metric in metrics:
                check_blind(metric)
        with_network = any(metric.uses_network for metric in metrics)
        inputs = check_inputs(_detached(render), _detached(gt), with_network, self._weights, mask=mask, **self._options)
        downloads = [inputs.backend.download(inputs.compute(metric)) for metric in metrics]
        arrived = [wait() for wait in downloads]
        for metric, scores in zip(metrics, arrived, strict=True):
            check_defined(metric, scores)
        for metric, scores in zip(metrics, arrived, strict=True):
            self._scores[metric.key].extend(scores.copy() if metric.reduce else scores.tolist())

    def compute(self) -> dict[str, float]:
        """Each metric's value over the views so far."""
        if not self.count:
            raise InputError("no view has been scored yet. Call update() before compute().")
        results = {}
        for key, scores in self._scores.items():
            metric = find_metric(key)
            results[key] = metric.combine(scores) if metric.reduce else mean(scores)
        return results

    def reset(self) -> None:
        """Forget all views."""
        for scores in self._scores.values():
            scores.clear()

    @property
    def count(self) -> int:
        """The number of views so far."""
        return len(next(iter(self._scores.values())))

    @property
    def per_view(self) -> dict[str, list[float]]:
        """Each view's value, in the order of the updates."""
        return {key: list(scores) for key, scores in self._scores.items() if not find_metric(key).reduce}


def _detached(image: Any) -> Any:
    return image.detach() if hasattr(image, "detach") else image
