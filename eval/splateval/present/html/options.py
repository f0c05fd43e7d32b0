"""Which images a report holds. Importable without NumPy."""

from pathlib import Path
from typing import NamedTuple

BUDGET_MB = 800


class ImageOptions(NamedTuple):
    """`budget` is in bytes."""

    budget: float = BUDGET_MB * 1e6
    lpips_maps: bool = False
    weights: Path | None = None

    @property
    def maps(self) -> dict[str, str]:
        """The title of each kind of map."""
        return {"error": "Error", "ssim": "SSIM"} | ({"lpips": "LPIPS"} if self.lpips_maps else {})
