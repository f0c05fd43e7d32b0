"""The options of a table. configs/table.yaml explains each."""

from typing import Annotated, Literal

from msgspec import Meta

from splateval.study.config import StudyConfig


class TableConfig(StudyConfig, forbid_unknown_fields=True):
    datasets: list[str] | dict[str, list[str] | str | None] = []  # noqa: RUF012
    groups: bool = False
    per_scene: bool = False
    baseline: str | None = None
    bootstrap: Literal["auto", "views", "scenes"] | None = None
    seed: Annotated[int, Meta(ge=0)] = 0
    statistic: Literal["mean", "median"] = "mean"
    highlight: Literal["bold", "colour", "color", "none"] = "bold"
    caption: str | None = None
    label: Annotated[str, Meta(pattern=r"^[\w:.-]+\Z")] = "tab:results"
