"""Chooses the metrics and costs that a study shows."""

from splateval.errors import InputError
from splateval.metrics.table import METRICS
from splateval.reports.study.config import ColumnConfig, StudyConfig
from splateval.reports.study.model import Quantity, Study
from splateval.results.sources.costs import add_costs, add_from_file
from splateval.results.sources.entry import COSTS, Entry, Kind
from splateval.words import alternatives


def choose_quantities(study: Study, config: StudyConfig) -> list[Quantity]:
    entries, wanted = study.entries(), config.column_configs()
    for entry in entries:
        if config.costs or {key.lower() for key in wanted} & set(map(str.lower, COSTS)):
            add_costs(entry)
        for key, column in wanted.items():
            if column.file:
                add_from_file(entry, key, column.file, column.key)
    kinds = {key: measure.kind for entry in entries for key, measure in entry.measures.items()}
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


def _quantity(key: str, kind: Kind, column: ColumnConfig, entries: list[Entry]) -> Quantity:
    better = column.better and column.better == "higher"
    changes = (better, column.decimals, column.unit, column.scale)
    kind = Kind._make(old if new is None else new for old, new in zip(kind, changes, strict=True))
    signed = any(entry.measures[key].signature for entry in entries if key in entry.measures)
    return Quantity(key, column.label or key, kind, key not in METRICS and not signed)
