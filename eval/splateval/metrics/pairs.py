"""What a metric is handed: pairs of one shape, and a memory of what was computed from them."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from splateval.backends.backend import Array, Backend, Images

if TYPE_CHECKING:
    import torch

Value = TypeVar("Value")


@dataclass
class Pairs:
    """Images are (height, width, channels), from 0 to `data_range`. Shared ground truth is one object.

    `inside` is the one (height, width) mask of all pairs, where `mask_policy` counts pixels by it.
    """

    renders: Images
    truths: Images
    data_range: float
    backend: Backend
    weights: Path | None = None
    inside: np.ndarray | None = None
    mask_policy: str | None = None
    _known: dict[Any, Any] = field(default_factory=dict, init=False)

    @property
    def xp(self) -> Any:
        return self.backend.xp

    def shared(self, function: Callable[..., Value], *arguments: Any, **options: Any) -> Value:
        """`function(self, ...)`, computed once however many metrics ask."""
        key = (function, arguments, frozenset(options.items()))
        if key not in self._known:
            self._known[key] = function(self, *arguments, **options)
        return self._known[key]

    def tensors(self) -> tuple[torch.Tensor, torch.Tensor]:
        """Renders and ground truth as (pairs, channels, height, width) floats from 0 to 1."""
        import torch

        x, y = (torch.stack([self.backend.to_torch(image) for image in side]) for side in (self.renders, self.truths))
        return (x / self.data_range).permute(0, 3, 1, 2), (y / self.data_range).permute(0, 3, 1, 2)

    def arrays(self) -> list[tuple[np.ndarray, np.ndarray]]:
        """The pairs on the host, in their own units, for code that runs only there."""
        download = self.backend.download
        return [(download(x)(), download(y)()) for x, y in zip(self.renders, self.truths, strict=True)]

    def mask(self) -> Array:
        """`inside` on the backend, as ones and zeros."""
        assert self.inside is not None
        return self.backend.upload(self.inside.astype(np.float32))

    def only_inside(self) -> Pairs:
        """The masked-in pixels as images of one row."""
        assert self.inside is not None
        places = self.backend.upload(np.flatnonzero(self.inside))
        x, y = (
            [image.reshape(-1, image.shape[2])[places][None] for image in side] for side in (self.renders, self.truths)
        )
        return replace(self, renders=x, truths=y, inside=None, mask_policy=None)


def in_float64(tensor: torch.Tensor) -> torch.Tensor:
    """Apple's GPUs have no float64, so there the work moves to the CPU."""
    return (tensor.cpu() if tensor.device.type == "mps" else tensor).double()
