"""The primitives that a kind of hardware provides. Metrics are written once, on top of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from types import ModuleType
from typing import TYPE_CHECKING, Protocol, TypeVar, cast

import numpy as np

from splateval.backends.array import Array as Array
from splateval.backends.network import Comparison, Network
from splateval.backends.window import Window

if TYPE_CHECKING:
    import torch

Native = TypeVar("Native")
Result = TypeVar("Result")


class Primitives(Protocol[Native]):
    """`x[i]` is compared with `y[i]`. Values are in the images' own units.

    `Native` is the backend's own type of array.
    """

    name: str
    batches_ahead: int  # that may be started before an earlier one's values are awaited
    xp: ModuleType  # numpy or torch, for the functions that both have

    def upload(self, image: np.ndarray) -> Native: ...

    def download(self, values: Native) -> Callable[[], np.ndarray]:
        """Start a copy to the host, and return a function that waits for it."""

    def to_torch(self, array: Native) -> torch.Tensor: ...

    def from_torch(self, tensor: torch.Tensor) -> Native: ...

    def run(self, work: Callable[[], Result]) -> Result:
        """Do `work` without gradients, again in smaller bands if memory runs out."""

    def error_means(self, x: Sequence[Native], y: Sequence[Native], power: int) -> Native:
        """(pairs,): the mean of |x - y| to the power 1 or 2."""

    def error_and_signal(self, x: Sequence[Native], y: Sequence[Native]) -> Native:
        """(pairs, 2): the means of (x - y)² and of y²."""

    def channel_errors(self, x: Sequence[Native], y: Sequence[Native]) -> Native:
        """(pairs, channels): the mean of (x - y)²."""

    def pixel_products(self, x: Native, y: Native) -> tuple[Native, Native]:
        """For one pair, the cross product's length and the dot product of each pixel's two vectors."""

    def halve(self, image: Native, pad_odd: bool) -> Native:
        """Means of 2x2 blocks. An odd axis gains a zero at its start, or else loses its end."""

    def window_means(self, x: Sequence[Native], y: Sequence[Native], window: Window, c1: float, c2: float) -> Native:
        """(pairs, channels, 2): the mean similarity of the local variances, and of variances times means."""

    def window_map(self, x: Native, y: Native, window: Window, c1: float, c2: float) -> Native:
        """For one pair, the second of those at each position and channel. An infinite constant makes its ratio 1."""

    def window_variances(self, image: Native, window: Window) -> Native:
        """The local variance at each position and channel."""

    def enlarge(self, maps: Native, height: int, width: int) -> Native:
        """(count, rows, columns) as (count, height, width), by bilinear interpolation between pixel centres."""

    def mscn_sums(
        self, image: Native, data_range: float, border: str, block: int | None, residues: bool = False
    ) -> Native:
        """(2 scales, blocks, 5, 5): statistics of one image's locally normalised luma, as mscn.py defines them."""

    def feature_distances(
        self, x: Sequence[Native], y: Sequence[Native], network: Network, comparison: Comparison
    ) -> list[Native]:
        """(pairs, height, width) for each layer that has a head. Grey images count as three equal channels."""

    def feature_moments(
        self, x: Sequence[Native], y: Sequence[Native], network: Network, gain: np.ndarray, offset: np.ndarray
    ) -> list[Native]:
        """(pairs, channels, 4): over a whole map, the means of x + y and of x - y, and their variances.

        The first is of the images, as three channels. The others are of the layers that have a head,
        where the network's input is image * gain + offset. They never use lower precision.
        """


Backend = Primitives[Array]
Images = Sequence[Array]  # each (height, width, channels), all of one shape and type


def as_backend(primitives: Primitives[Native]) -> Backend:
    """Hides the type of its arrays from the metrics. mypy checks here that no primitive is missing."""
    return cast(Backend, primitives)


def distinct(x: Sequence[Native], y: Sequence[Native]) -> tuple[list[Native], np.ndarray]:
    """Each image object once, and the pairs as (pairs, 2) indices into them."""
    images = {id(image): image for image in (*x, *y)}
    places = {identity: place for place, identity in enumerate(images)}
    return list(images.values()), np.array(
        [(places[id(a)], places[id(b)]) for a, b in zip(x, y, strict=True)], np.int64
    )
