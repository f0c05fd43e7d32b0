"""How a table looks. configs/table.yaml explains each field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct

from splateval.study.config import Labelled, StudyConfig


class Caption(Struct, forbid_unknown_fields=True):
    text: str | None = None
    latex: str | None = None


class TableConfig(StudyConfig, forbid_unknown_fields=True):
    per_scene: bool = False
    checks: list[str] | dict[str, Labelled | None] = []  # noqa: RUF012
    highlight: Literal["bold", "colour", "color", "none"] = "bold"
    short_headings: bool = False
    width: Literal["single", "double"] | None = None
    tabular_only: bool = False
    caption: str | Caption | None = None
    legend: Literal["full", "marks"] = "full"
    label: Annotated[str, Meta(pattern=r"^[\w:.-]+\Z")] = "tab:results"
