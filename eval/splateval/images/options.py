"""The choices in reading and preparing a pair. Importable without NumPy."""

import math
from collections.abc import Collection
from typing import Annotated, Literal, get_args

import msgspec

from splateval.errors import InputError

MaskPolicy = Literal["black", "white", "dtu", "dycheck"]
MASK_POLICIES: tuple[str, ...] = get_args(MaskPolicy)

_Count = Annotated[int, msgspec.Meta(ge=0)]
_Length = Annotated[int, msgspec.Meta(ge=1)]


def parse_colour(text: str) -> tuple[float, ...]:
    """Fractions from "white", "black" or "R,G,B". Numbers count to 255, unless none exceeds 1."""
    try:
        numbers = [float(part) for part in {"white": "1,1,1", "black": "0,0,0"}.get(text.lower(), text).split(",")]
    except ValueError:
        numbers = []
    if len(numbers) != 3 or not all(0 <= number <= 255 for number in numbers):
        raise InputError(f"the background {text!r} is not white, black or R,G,B with numbers from 0 to 255.")
    return tuple(number / (255 if max(numbers) > 1 else 1) for number in numbers)


def check_data_range(data_range: float | None) -> None:
    if data_range is not None and not 0 < data_range < math.inf:
        raise InputError(f"the data range must be a positive number, not {data_range}.")


class Reading(msgspec.Struct, frozen=True):
    """How samples become pixels. Each choice affects only the files that need it."""

    background: str | None = None
    data_range: float | None = None

    def __post_init__(self) -> None:
        check_data_range(self.data_range)
        if self.background is not None:
            parse_colour(self.background)

    def describe(self) -> dict[str, str]:
        colour = ",".join(f"{value:.6g}" for value in parse_colour(self.background)) if self.background else "none"
        return {"background": colour, "data_range": f"{self.data_range:.12g}" if self.data_range else "type"}

    @classmethod
    def from_description(cls, described: dict[str, str]) -> "Reading":
        background, data_range = described.get("background", "none"), described.get("data_range", "type")
        return cls(None if background == "none" else background, None if data_range == "type" else float(data_range))


class Preparation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    """What is done to both images before scoring, in this order."""

    quantize: bool = False
    center_crop: bool = False
    align: bool = False
    right_half: bool = False
    roi: tuple[_Count, _Count, _Length, _Length] | None = None
    crop_border: _Count = 0
    mask_crop: bool = False
    mask_policy: MaskPolicy | None = None
    luma: Literal["studio", "full"] | None = None
    skip_empty_masks: bool = False  # chooses views and changes none, so it is no step

    @property
    def uses_masks(self) -> bool:
        return self.mask_crop or self.mask_policy is not None

    def steps(self) -> dict[str, str]:
        """A short name for each step that is on, for signatures and file names."""
        names = {
            "quantize": "8bit",
            "center_crop": "center",
            "align": "aligned",
            "right_half": "right",
            "roi": "roi" + "-".join(map(str, self.roi or ())),
            "crop_border": f"border{self.crop_border}",
            "mask_crop": "bbox",
            "mask_policy": f"mask-{self.mask_policy}",
            "luma": "luma" if self.luma == "studio" else "luma-full",
        }
        return {field: name for field, name in names.items() if getattr(self, field)}

    @classmethod
    def from_steps(cls, steps: Collection[str]) -> "Preparation":
        """The inverse of `steps`, for a stored signature."""

        def after(prefix: str) -> str | None:
            return next((step.removeprefix(prefix) for step in steps if step.startswith(prefix)), None)

        roi, luma = after("roi"), after("luma")
        fields = {
            "quantize": "8bit" in steps,
            "center_crop": "center" in steps,
            "align": "aligned" in steps,
            "right_half": "right" in steps,
            "roi": roi.split("-") if roi else None,
            "crop_border": after("border") or 0,
            "mask_crop": "bbox" in steps,
            "mask_policy": after("mask-"),
            "luma": None if luma is None else "full" if luma == "-full" else "studio",
        }
        return msgspec.convert(fields, cls, strict=False)
