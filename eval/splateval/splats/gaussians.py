"""A model in memory."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

MAX_GAUSSIANS = 100_000_000
SH_C0 = 0.28209479177387814

# The rows of the table. Colour takes three rows (red, green, blue) for each spherical harmonic.
MEAN, SCALE, ROTATION, OPACITY, COLOUR = 0, 3, 6, 10, 11

_CHUNK = 4096  # readers decode this many at a time, which stays in the cache


class FormatError(ValueError):
    """What is wrong with a Gaussian file, and the remedy. It completes a sentence that starts with the file's name."""


@dataclass(frozen=True, repr=False, eq=False)
class Gaussians:
    """3D Gaussians, with one column of `table` for each. The arrays below are views of it.

    `antialiased` is a flag that SPZ files can set. `mip_filtered` says that Mip-Splatting's 3D filter
    was in the file, and is now part of the scales and opacities.
    """

    table: np.ndarray
    count: int
    antialiased: bool = False
    mip_filtered: bool = False

    @classmethod
    def allocate(cls, count: int, degree: int, *, antialiased: bool = False, mip_filtered: bool = False) -> "Gaussians":
        check_count(count)
        # Whole cache lines in each row, and an odd number of them, so that the rows do not compete for cache sets.
        shape = COLOUR + 3 * (degree + 1) ** 2, (-(-count // 16) | 1) * 16
        memory = np.zeros(shape[0] * shape[1] + 16, np.float32)
        start = -memory.ctypes.data % 64 // 4
        return cls(memory[start : start + shape[0] * shape[1]].reshape(shape), count, antialiased, mip_filtered)

    def __len__(self) -> int:
        return self.count

    def __repr__(self) -> str:
        return f"<{self.count:,} Gaussians of degree {self.degree}>"

    @property
    def degree(self) -> int:
        return round(((len(self.table) - COLOUR) / 3) ** 0.5) - 1

    @property
    def means(self) -> np.ndarray:
        """(N, 3)."""
        return self.table[MEAN:SCALE, : self.count].T

    @property
    def scales(self) -> np.ndarray:
        """(N, 3) standard deviations, not their logarithms."""
        return self.table[SCALE:ROTATION, : self.count].T

    @property
    def rotations(self) -> np.ndarray:
        """(N, 4) quaternions w, x, y, z, of any length."""
        return self.table[ROTATION:OPACITY, : self.count].T

    @property
    def opacities(self) -> np.ndarray:
        """(N,) from 0 to 1."""
        return self.table[OPACITY, : self.count]

    @property
    def sh(self) -> np.ndarray:
        """(N, (degree + 1) ** 2, 3) coefficients of the spherical harmonics."""
        return self.table[COLOUR:].reshape(-1, 3, self.table.shape[1]).transpose(2, 0, 1)[: self.count]

    def chunks(self) -> Iterator[slice]:
        return (slice(start, min(start + _CHUNK, self.count)) for start in range(0, self.count, _CHUNK))


def check_count(count: int) -> None:
    if count < 1:
        raise FormatError("holds no Gaussians. Export the model again")
    if count > MAX_GAUSSIANS:
        raise FormatError(
            f"claims {count:,} Gaussians, and the limit is {MAX_GAUSSIANS:,}. If it is damaged, export it again"
        )


def check_length(found: int, needed: int, count: int) -> None:
    if found < needed:
        raise FormatError(
            f"is truncated: {count:,} Gaussians need {needed:,} bytes, and there are {found:,}. Copy it again"
        )


def complete_quaternions(three: np.ndarray, omitted: np.ndarray) -> np.ndarray:
    """Unit quaternions from three of their components (N, 3) and the place of the fourth, which is not negative."""
    fourth = np.sqrt(np.maximum(0, 1 - np.einsum("ij,ij->i", three, three)))
    orders = np.array([[3, 0, 1, 2], [0, 3, 1, 2], [0, 1, 3, 2], [0, 1, 2, 3]])
    return np.take_along_axis(np.column_stack([three, fourth]), orders[omitted], axis=1)


def bit_fields(words: np.ndarray, *widths: int) -> np.ndarray:
    """(N, fields): the low bits of each word, cut into fields. The first is the highest."""
    shifts = np.cumsum(widths[::-1])[::-1] - widths
    return (words[:, None] >> shifts) & ((1 << np.array(widths)) - 1)
