"""A chain of convolutions and poolings, and the order in which row bands pass through it."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np


@dataclass(frozen=True, eq=False)
class Layer:
    """Max pooling, or a convolution and ReLU if there is a `weight` (out, in, size, size).

    `head` weighs the channels of a layer at which two images' features are compared.
    With `l2`, pooling takes sqrt(blur(x²) + 1e-12) instead of the maximum, as in DISTS.
    """

    size: int
    stride: int = 1
    padding: int = 0
    round_up: bool = False
    weight: np.ndarray | None = None
    bias: np.ndarray | None = None
    head: np.ndarray | None = None
    l2: bool = False

    @property
    def halves(self) -> bool:
        """Whether it takes the maxima of whole 2x2 blocks."""
        is_max_pooling = self.weight is None and not self.l2
        return is_max_pooling and (self.size, self.stride, self.padding) == (2, 2, 0) and not self.round_up

    def output_length(self, length: int) -> int:
        rounded = math.ceil if self.round_up else math.floor
        return rounded((length + 2 * self.padding - self.size) / self.stride) + 1

    def rows_read(self, start: int, stop: int) -> range:
        """The input rows behind output rows start..stop, padding included."""
        return range(start * self.stride - self.padding, (stop - 1) * self.stride - self.padding + self.size)


@dataclass(frozen=True, eq=False)
class Network:
    """Level 0 is the input; level i is the output of `layers[i - 1]`."""

    layers: tuple[Layer, ...]

    def lengths(self, length: int) -> list[int]:
        """The height (or width) of each level."""
        lengths = [length]
        for layer in self.layers:
            lengths.append(layer.output_length(lengths[-1]))
        return lengths

    def channels(self) -> list[int]:
        channels = [3]
        for layer in self.layers:
            channels.append(channels[-1] if layer.weight is None else len(layer.weight))
        return channels


class Comparison(NamedTuple):
    """How images enter a network (value * gain + offset), and how features become unit vectors."""

    gain: np.ndarray
    offset: np.ndarray
    inside_root: float
    outside_root: float


class Band(NamedTuple):
    level: int
    start: int
    stop: int


def schedule(network: Network, height: int, steps: Sequence[int]) -> Iterator[Band]:
    """Feed `steps[0]` rows at a time, and advance each level by whole steps as soon as it can.

    No row is computed twice, and a level only has to keep the rows that the next has yet to read.
    """
    heights = network.lengths(height)
    done = [0] * len(heights)
    for start in range(0, height, steps[0]):
        done[0] = min(start + steps[0], height)
        yield Band(0, start, done[0])
        for level, layer in enumerate(network.layers, start=1):
            if done[level - 1] == heights[level - 1]:
                ready = heights[level]
            else:
                ready = (done[level - 1] + layer.padding - layer.size) // layer.stride + 1
                ready -= ready % steps[level]
            if ready > done[level]:
                yield Band(level, done[level], ready)
                done[level] = ready
