"""The primitives that a kind of hardware provides. Metrics are written once, on top of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Any, Protocol, TypeVar

import numpy as np

from splateval.backends.network import Comparison, Network
from splateval.backends.window import Window

if TYPE_CHECKING:
    import torch

Array = Any  # a NumPy array or a torch tensor, as the backend prefers
Images = Sequence[Array]  # each (height, width, channels), all of one shape and type
Result = TypeVar("Result")


class Backend(Protocol):
    """`x[i]` is compared with `y[i]`. Values are in the images' own units."""

    name: str
    batches_ahead: int  # that may be started before an earlier one's values are awaited
    xp: ModuleType  # numpy or torch, for the functions that both have

    def upload(self, image: np.ndarray) -> Array: ...

    def download(self, values: Array) -> Callable[[], np.ndarray]:
        """Start a copy to the host, and return a function that waits for it."""

    def to_torch(self, array: Array) -> torch.Tensor: ...

    def from_torch(self, tensor: torch.Tensor) -> Array: ...

    def run(self, work: Callable[[], Result]) -> Result:
        """Do `work` without gradients, again in smaller bands if memory runs out."""

    def error_means(self, x: Images, y: Images, power: int) -> Array:
        """(pairs,): the mean of |x - y| to the power 1 or 2."""

    def error_and_signal(self, x: Images, y: Images) -> Array:
        """(pairs, 2): the means of (x - y)² and of y²."""

    def channel_errors(self, x: Images, y: Images) -> Array:
        """(pairs, channels): the mean of (x - y)²."""

    def pixel_products(self, x: Array, y: Array) -> tuple[Array, Array]:
        """For one pair, the cross product's length and the dot product of each pixel's two vectors."""

    def halve(self, image: Array, pad_odd: bool) -> Array:
        """Means of 2x2 blocks. An odd axis gains a zero at its start, or else loses its end."""

    def window_means(self, x: Images, y: Images, window: Window, c1: float, c2: float) -> Array:
        """(pairs, channels, 2): the mean similarity of the local variances, and of variances times means."""

    def window_map(self, x: Array, y: Array, window: Window, c1: float, c2: float) -> Array:
        """For one pair, the second of those at each position and channel. An infinite constant makes its ratio 1."""

    def window_variances(self, image: Array, window: Window) -> Array:
        """The local variance at each position and channel."""

    def enlarge(self, maps: Array, height: int, width: int) -> Array:
        """(count, rows, columns) as (count, height, width), by bilinear interpolation between pixel centres."""

    def feature_distances(self, x: Images, y: Images, network: Network, comparison: Comparison) -> list[Array]:
        """(pairs, height, width) for each layer that has a head. Grey images count as three equal channels."""

    def feature_moments(
        self, x: Images, y: Images, network: Network, gain: np.ndarray, offset: np.ndarray
    ) -> list[Array]:
        """(pairs, channels, 4): over a whole map, the means of x + y and of x - y, and their variances.

        The first is of the images, as three channels. The others are of the layers that have a head,
        where the network's input is image * gain + offset. They never use lower precision.
        """


def distinct(x: Images, y: Images) -> tuple[list[Array], np.ndarray]:
    """Each image object once, and the pairs as (pairs, 2) indices into them."""
    images = {id(image): image for image in (*x, *y)}
    places = {identity: place for place, identity in enumerate(images)}
    return list(images.values()), np.array(
        [(places[id(a)], places[id(b)]) for a, b in zip(x, y, strict=True)], np.int64
    )
