"""Where the field's rasterisers differ."""

from dataclasses import dataclass, replace
from typing import Literal

from splateval.scenes.cameras.setup import BLACK, Colour

Filter = Literal["none", "antialiased", "mip"]

MIP_KERNEL_SIZE = 0.1


@dataclass(frozen=True)
class Rules:
    """The defaults are those of the original 3DGS rasteriser.

    `kernel_size` is the variance, in square pixels, that is added to every projected Gaussian. `filter` says how
    opacity makes up for that: not at all, as 3DGS's and gsplat's antialiasing do, or as Mip-Splatting does.
    With `three_sigma_tiles`, a Gaussian ends at the 16 x 16 tiles that its 3-sigma square touches.
    Without `principal_point`, that of a dataset's camera is ignored.
    """

    background: Colour = BLACK
    filter: Filter = "none"
    kernel_size: float = 0.3
    near: float = 0.2
    max_alpha: float = 0.99
    three_sigma_tiles: bool = True
    principal_point: bool = False

    def with_filter(self, filter: Filter, mip_kernel_size: float = MIP_KERNEL_SIZE) -> "Rules":
        return replace(self, filter=filter, kernel_size=mip_kernel_size if filter == "mip" else 0.3)

    def as_gsplat(self) -> "Rules":
        """gsplat 1.5, which nerfstudio also uses."""
        return replace(self, near=0.01, max_alpha=0.999, three_sigma_tiles=False, principal_point=True)
