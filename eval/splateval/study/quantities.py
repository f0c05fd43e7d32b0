"""Chooses the metrics and costs that a study shows."""

from dataclasses import replace
from typing import Any

from splateval.errors import InputError
from splateval.metrics.table import METRICS
from splateval.scores.model import MetricInfo
from splateval.store.readers.costs import read_costs, read_number
from splateval.store.readers.entry import COSTS, Entry
from splateval.study.config import ColumnConfig, StudyConfig
from splateval.study.model import Quantity, Study
from splateval.words import alternatives


def choose_quantities(study: Study, config: StudyConfig) -> list[Quantity]:
    entries, wanted = study.entries(), config.column_configs()
    for entry in entries:
        if config.costs or {key.lower() for key in wanted} & set(map(str.lower, COSTS)):
            entry.result.scores |= read_costs(entry.model, entry.name) if entry.model else {}
        for key, column in wanted.items():
            if column.file and entry.model:
                entry.add(key, read_number(entry.model, entry.name, column.file, column.key))
    kinds = {key: measure.info for entry in entries for key, measure in entry.result.scores.items()}
    if not kinds:
        raise InputError("\n".join(study.errors) or "the results hold no numbers. Score the scenes again.")
    by_lower = {key.lower(): key for key in kinds}
    columns: dict[str, ColumnConfig] = {}
    for name, column in wanted.items():
        if name.lower() == "all":
            columns |= {key: ColumnConfig() for key in kinds if key not in columns}
        elif name.lower() in by_lower:
            columns[name if name in kinds else by_lower[name.lower()]] = column
        else:
            raise InputError(f"the results hold no {name}.{alternatives(name, kinds)}")
    columns = columns or {key: ColumnConfig() for key in _headline(list(kinds))}
    if config.costs:
        columns |= {key: ColumnConfig() for key in COSTS if key in kinds and key not in columns}
        if not COSTS.keys() & kinds:
            study.note("found no costs: there is no point_cloud.ply of the scored checkpoints.")
    return [_quantity(key, kinds[key], column, entries) for key, column in columns.items()]


def _headline(keys: list[str]) -> list[str]:
    perceptual = ["LPIPS"] if "LPIPS" in keys else [key for key in keys if key.startswith("LPIPS")]
    return [key for key in ("PSNR", "SSIM", *perceptual) if key in keys] or keys


def _quantity(key: str, info: MetricInfo, column: ColumnConfig, entries: list[Entry]) -> Quantity:
    better = column.better and column.better == "higher"
    changes: dict[str, Any] = {
        "higher_is_better": better, "decimals": column.decimals, "unit": column.unit, "scale": column.scale
    }  # fmt: skip
    info = replace(info, **{name: value for name, value in changes.items() if value is not None})
    signed = any(entry.result.scores[key].signature for entry in entries if key in entry.result.scores)
    return Quantity(key, column.label or key, info, key not in METRICS and not signed, column.latex, column.once)
