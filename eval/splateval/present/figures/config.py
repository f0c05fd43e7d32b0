"""The options of a figure. configs/figure.yaml explains each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from splateval.present.tables.config import TableConfig

_Offset = Annotated[int, Meta(ge=0)]
_Length = Annotated[int, Meta(ge=1)]
Box = tuple[_Offset, _Offset, _Length, _Length]  # x, y, width, height


class RowConfig(Struct, forbid_unknown_fields=True, omit_defaults=True):
    scene: str
    view: str | int | None = None
    boxes: Annotated[list[Box], Meta(max_length=4)] | None = None
    label: str | None = None


class FigureConfig(TableConfig, forbid_unknown_fields=True, omit_defaults=True):
    kind: Literal["comparison", "bars", "curves", "size"] = "comparison"
    width: Literal["single", "double"] = "double"
    error_maps: bool = False
    row_count: _Length = 3
    rows: list[RowConfig] = []  # noqa: RUF012
