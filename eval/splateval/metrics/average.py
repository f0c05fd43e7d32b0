"""The "average error" of sparse-view papers (Barron et al. 2021)."""

from splateval.backends.backend import Array
from splateval.metrics.pairs import Pairs
from splateval.metrics.table import METRICS


def avge(pairs: Pairs, ssim: str) -> Array:
    error, similarity, distance = (METRICS[key].compute(pairs) for key in ("MSE", ssim, "LPIPS"))
    return (error * (1 - similarity).clip(min=0) ** 0.5 * distance) ** (1 / 3)
