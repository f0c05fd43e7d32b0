"""Which results to use, what to call them and how to average them. configs/table.yaml explains each field."""

from typing import Annotated, Literal, TypeVar

from msgspec import Meta, Struct


class Labelled(Struct, forbid_unknown_fields=True, omit_defaults=True):
    """`label` stays text in every format. `latex` replaces it in LaTeX, and is set verbatim."""

    label: str | None = None
    latex: str | None = None


class MethodConfig(Labelled):
    cite: Annotated[str, Meta(pattern=r"^[\w:./+,-]+\Z")] | None = None
    convention: str | None = None
    checkpoint: Annotated[int, Meta(ge=0)] | None = None
    quoted: bool | dict[str, dict[str, float | str | None]] = False
    size: list[str] = []
    checks: list[str] = []
    group: str | int | None = None


class ColumnConfig(Labelled):
    decimals: Annotated[int, Meta(ge=0, le=12)] | None = None
    better: Literal["higher", "lower"] | None = None
    unit: str | None = None
    scale: Annotated[float, Meta(gt=0)] | None = None
    file: str | None = None
    key: str | None = None
    files: list[str] = []
    once: bool | str = False


class DatasetConfig(Labelled):
    dataset: str | None = None
    scenes: list[str] | None = None


class StudyConfig(Struct, forbid_unknown_fields=True):
    paths: list[str] = []
    pattern: str | list[str] | None = None
    repeats: bool = False
    split: str = "test"
    protocol: str = "3dgs"
    variant: str | None = None
    checkpoint: Annotated[int, Meta(ge=0)] | Literal["last", "all"] | None = None
    convention: str | None = None
    methods: list[str] | dict[str, MethodConfig | None] = []
    scenes: list[str] = []
    datasets: list[str] | dict[str, DatasetConfig | list[str] | str | None] = []
    groups: bool = False
    metrics: list[str] | dict[str, ColumnConfig | None] = []
    costs: bool = False
    costs_once: bool = False
    statistic: Literal["mean", "median"] = "mean"
    baseline: str | None = None
    bootstrap: Literal["auto", "views", "scenes"] | None = None
    seed: Annotated[int, Meta(ge=0)] = 0
    rank_anyway: bool = False

    def method_configs(self) -> dict[str, MethodConfig]:
        return by_name(self.methods, MethodConfig())

    def column_configs(self) -> dict[str, ColumnConfig]:
        return by_name(self.metrics, ColumnConfig())

    def dataset_configs(self) -> dict[str, DatasetConfig]:
        configs = {}
        for title, content in by_name(self.datasets, DatasetConfig()).items():
            if isinstance(content, str):
                content = DatasetConfig(label=title, dataset=content)
            elif isinstance(content, list):
                content = DatasetConfig(scenes=content)
            configs[title] = content
        return configs


Settings = TypeVar("Settings")


def by_name(given: list[str] | dict[str, Settings | None], default: Settings) -> dict[str, Settings]:
    """A config may list names, or give settings for each."""
    if isinstance(given, list):
        return dict.fromkeys(given, default)
    return {name: default if settings is None else settings for name, settings in given.items()}
