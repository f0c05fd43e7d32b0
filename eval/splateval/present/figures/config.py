"""The options of a figure. configs/figure.yaml explains each."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from splateval.present.tables.config import TableConfig
from splateval.study.config import Labelled

_Offset = Annotated[int, Meta(ge=0)]
_Length = Annotated[int, Meta(ge=1)]
Box = tuple[_Offset, _Offset, _Length, _Length]  # x, y, width, height
Kind = Literal["comparison", "bars", "curves", "rate-distortion", "size", "training", "video"]


class RowConfig(Struct, forbid_unknown_fields=True, omit_defaults=True):
    scene: str
    view: str | int | None = None
    boxes: Annotated[list[Box], Meta(max_length=4)] | None = None
    label: str | None = None
    latex: str | None = None


class SweepConfig(Labelled):
    methods: list[str] = []  # noqa: RUF012


class FigureConfig(TableConfig, forbid_unknown_fields=True, omit_defaults=True):
    kind: Kind = "comparison"

    error_maps: bool = False
    row_count: _Length = 3
    rows: list[RowConfig] = []  # noqa: RUF012
    highlight_method: str | None = None
    failures: bool = False

    against: str | None = None
    x_scale: Literal["log", "linear"] | None = None
    sweeps: dict[str, SweepConfig | list[str] | str] = {}  # noqa: RUF012

    layout: Literal["side", "wipe"] = "side"
    fps: Annotated[float, Meta(ge=0.05, le=240)] | None = None
    scores: bool = False
    no_gt: bool = False
    labels: list[str] = []  # noqa: RUF012
