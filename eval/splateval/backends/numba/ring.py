"""The few rows of one network level that are alive at a time."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import LINE, aligned_zeros, claim


class Ring(NamedTuple):
    """`data` is (image, slot, column, channel). Rows take the slots in turn.

    The last slot, `margin` columns on the left and all columns past the image stay zero, so
    kernels read padding like any other value.
    """

    data: np.ndarray
    height: int
    width: int
    margin: int


def allocate_together(shapes: Sequence[tuple[int, ...]]) -> list[np.ndarray]:
    """Zeros for several rings in one block, which is large enough for NumPy to ask for huge pages."""
    lengths = [LINE * math.ceil(math.prod(shape) / LINE) for shape in shapes]
    blocks = np.split(aligned_zeros(sum(lengths)), np.cumsum(lengths)[:-1])
    return [block[: math.prod(shape)].reshape(shape) for block, shape in zip(blocks, shapes, strict=True)]


@part
def locate(ring: Any, image: int, row: int, column: int) -> int:
    """The flat index of a pixel's first channel."""
    _, slots, columns, channels = ring.data.shape
    slot = np.int64(np.uint32(row) % np.uint32(slots - 1)) if 0 <= row < ring.height else slots - 1
    return ((image * slots + slot) * columns + ring.margin + column) * channels


@part
def claim_row(counter: Any, start: int, stop: int) -> tuple[int, int]:
    """The next image and row of a band that no thread has taken."""
    image, offset = divmod(claim(counter), stop - start)
    return image, start + offset
