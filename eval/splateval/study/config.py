"""Which results to use, and what to call them. configs/table.yaml explains each field."""

from typing import Annotated, Literal

from msgspec import Meta, Struct


class MethodConfig(Struct, forbid_unknown_fields=True):
    label: str | None = None
    cite: Annotated[str, Meta(pattern=r"^[\w:./+,-]+\Z")] | None = None
    convention: str | None = None


class ColumnConfig(Struct, forbid_unknown_fields=True):
    label: str | None = None
    decimals: Annotated[int, Meta(ge=0, le=12)] | None = None
    better: Literal["higher", "lower"] | None = None
    unit: str | None = None
    scale: Annotated[float, Meta(gt=0)] | None = None
    file: str | None = None
    key: str | None = None


class StudyConfig(Struct, forbid_unknown_fields=True):
    paths: list[str] = []
    pattern: str | None = None
    split: str = "test"
    protocol: str = "3dgs"
    variant: str | None = None
    checkpoint: int | Literal["last", "all"] | None = None
    convention: str | None = None
    methods: list[str] | dict[str, MethodConfig | None] = []
    scenes: list[str] = []
    metrics: list[str] | dict[str, ColumnConfig | None] = []
    costs: bool = False
    rank_anyway: bool = False

    def method_configs(self) -> dict[str, MethodConfig]:
        given = self.methods if isinstance(self.methods, dict) else dict.fromkeys(self.methods)
        return {name: config or MethodConfig() for name, config in given.items()}

    def column_configs(self) -> dict[str, ColumnConfig]:
        given = self.metrics if isinstance(self.metrics, dict) else dict.fromkeys(self.metrics)
        return {name: config or ColumnConfig() for name, config in given.items()}
