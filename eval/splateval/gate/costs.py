"""Adds to scored scenes what their models cost, so that costs are gated like metrics."""

from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

import msgspec

from splateval.errors import InputError
from splateval.gate.tolerances import GateConfig
from splateval.scores.model import MetricInfo, SceneResult, Scores
from splateval.store.baseline import Baseline
from splateval.store.readers.costs import read_costs, read_number, read_size
from splateval.store.readers.entry import COSTS, SIZE
from splateval.study.config import ColumnConfig
from splateval.words import alternatives, listing

Columns = dict[str, ColumnConfig]  # each cost, and where it is read if not from the usual files


def chosen_columns(names: list[str] | None, config: GateConfig) -> Columns:
    """Those of the config, and `names`. An empty list stands for all the usual costs."""
    known = {key.lower(): key for key in (*config.costs, *COSTS)}
    for name in names or ():
        if name.lower() not in known:
            raise InputError(f"there is no cost {name}.{alternatives(name, list(known.values()))}")
    chosen = {known[name.lower()]: ColumnConfig() for name in (COSTS if names == [] else names or ())}
    return chosen | {known[key.lower()]: column or ColumnConfig() for key, column in config.costs.items()}


def recorded_columns(baseline: Baseline) -> Columns:
    try:
        return msgspec.convert(baseline.costs, Columns)
    except msgspec.ValidationError as error:
        raise InputError(f"the costs of the baseline are damaged ({error}). Record it again.") from error


def record_columns(baseline: Baseline, columns: Columns, named: list[str]) -> list[str]:
    """Enters the costs that were found, and returns notes on the rest. Those `named` must have been found."""
    keys, required = baseline.keys(), {name.lower() for name in named}
    baseline.costs = {key: msgspec.to_builtins(column) for key, column in columns.items() if key in keys}
    if absent := [key for key in columns if key not in keys and (key.lower() in required or not baseline.costs)]:
        raise InputError(
            f"found no {listing(absent)} in the models' folders. Keep point_cloud/iteration_<step>/point_cloud.ply,"
            " or name a file under `costs` in a config. No baseline was written."
        )
    results = {
        f"{name} on {scene}": r.result for scene, methods in baseline.scenes.items() for name, r in methods.items()
    }
    lacking = {key: [where for where, result in results.items() if key not in result.scores] for key in baseline.costs}
    return [f"found no {key} of {listing(where)}, so it is not gated there" for key, where in lacking.items() if where]


def attach(runs: Iterable[SceneResult], columns: Columns, split: str) -> None:
    """Adds each cost to the scores of the methods whose model has it."""
    if not columns:
        return
    infos = {key: _info(key, column) for key, column in columns.items()}
    for run in runs:
        model = Path(run.path)
        for name, method in run.methods.items():
            usual = {key: scores.mean for key, scores in read_costs(model, name, split).items()}
            for key, column in columns.items():
                value = usual.get(key)
                if column.files:
                    value = read_size(model, name, column.files)
                elif column.file:
                    value = read_number(model, name, column.file, column.key)
                if key in method.scores:
                    raise InputError(f"{key} is a metric. Give the cost another name.")
                if value is not None:
                    method.scores[key] = Scores(infos[key], mean=float(value))


def _info(key: str, column: ColumnConfig) -> MetricInfo:
    info = COSTS.get(key) or (COSTS[SIZE] if column.files else MetricInfo())
    if column.better:
        info = replace(info, higher_is_better=column.better == "higher")
    if info.higher_is_better is None:
        raise InputError(f"the cost {key} has no direction. Give it `better: lower` or `better: higher`.")
    return replace(info, unit=column.unit or info.unit, scale=column.scale or info.scale)
