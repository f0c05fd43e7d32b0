"""Which images a report holds. Importable without NumPy."""

from pathlib import Path
from typing import NamedTuple

BUDGET_MB = 800


class ImageOptions(NamedTuple):
    budget: float = BUDGET_MB * 1e6
    all_views: bool = False
    lpips_maps: bool = False
    weights: Path | None = None
