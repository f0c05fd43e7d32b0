"""Chooses the metrics and costs that a study shows, and reads those that lie in the models' folders."""

from collections import defaultdict
from dataclasses import replace

from splateval.errors import InputError
from splateval.metrics.table import METRICS
from splateval.scores.model import MetricInfo
from splateval.store.readers.costs import read_costs, read_number, read_size
from splateval.store.readers.entry import COSTS, SHEET, SIZE, Entry
from splateval.study.config import ColumnConfig, MethodConfig, StudyConfig
from splateval.study.model import Method, Quantity, Study
from splateval.words import alternatives, listing, plain


def choose_quantities(study: Study, config: StudyConfig, methods: dict[str, MethodConfig]) -> list[Quantity]:
    costs = {plain(key): key for key in COSTS}
    wanted = {costs.get(plain(name), name): column for name, column in config.column_configs().items()}
    with_costs = config.costs or config.costs_once
    for method in study.methods:
        own = {SIZE: ColumnConfig(files=methods[method.name].size)} if methods[method.name].size else {}
        declared = {key: column for key, column in (wanted | own).items() if column.file or column.files}
        for key, column in declared.items():
            _add_declared(study, method, key, column)
        if with_costs or wanted.keys() & {*COSTS, "all"}:
            _add_costs(method, set(declared), config.split)
    entries = study.entries()
    infos = {key: scores.info for entry in entries for key, scores in entry.result.scores.items()}
    unclear = {key: message for entry in entries for key, message in entry.unclear.items()}
    if not infos:
        raise InputError("\n".join([*study.errors, *unclear.values()]) or "the results hold no numbers. Score again.")
    columns = _named_columns(wanted, infos, unclear) or {key: ColumnConfig() for key in _headline(list(infos))}
    if with_costs:
        columns |= {key: ColumnConfig() for key in COSTS if key in infos and key not in columns}
        _note_unknown_costs(study)
    for key, message in unclear.items():
        if with_costs or key in wanted:
            study.fail(message)
        else:
            study.note(message)
    typed = (key for entry in entries if entry.result.origin == SHEET for key in entry.result.scores)
    if not wanted and (unshown := [key for key in dict.fromkeys(typed) if key not in columns]):
        study.note(f"the sheets also hold {listing(unshown, 8)}. Show them with --costs or --metrics.")
    return [_quantity(key, infos[key], column, entries, config.costs_once) for key, column in columns.items()]


def _add_declared(study: Study, method: Method, key: str, column: ColumnConfig) -> None:
    """What the config declares replaces any other source, so that a mean never mixes two."""
    lacking, entries = [], [entry for entry in method.entries() if entry.model]
    for entry in entries:
        assert entry.model
        entry.result.scores.pop(key, None)
        entry.unclear.pop(key, None)
        if column.file:
            value = read_number(entry.model, entry.name, column.file, column.key)
        else:
            value = read_size(entry.model, entry.name, column.files)
        entry.add(key, value, info=COSTS[SIZE] if column.files else None)
        if value is None:
            lacking.append(str(entry.model))
    files = column.file or " and ".join(column.files)
    if lacking and len(lacking) < len(entries):
        study.fail(f"{listing(lacking, 3)} lacks {files}, so {method.name} has no {key} there. Add what is missing.")
    elif lacking:
        study.note(f"{method.name} has no {key}, since none of its folders has {files}.")


def _add_costs(method: Method, declared: set[str], split: str) -> None:
    datasets: dict[str, list[Entry]] = defaultdict(list)
    for scene, runs in method.runs.items():
        datasets[scene.dataset] += runs
    for runs in datasets.values():
        taken = declared | {key for entry in runs for key in (*entry.result.scores, *entry.unclear)}
        for entry in runs:
            found = read_costs(entry.model, entry.name, split) if entry.model else {}
            entry.result.scores |= {key: scores for key, scores in found.items() if key not in taken}


def _note_unknown_costs(study: Study) -> None:
    measured = {method.name: [entry for entry in method.entries() if entry.model] for method in study.methods}
    if lacking := [name for name, entries in measured.items() if any(SIZE not in e.result.scores for e in entries)]:
        study.note(
            f"the size of {listing(lacking)} is not known: the scored checkpoint has no point_cloud.ply, or files"
            " beside it that may belong to the model. Name the model's files under `size` in the config."
        )


def _named_columns(
    wanted: dict[str, ColumnConfig], infos: dict[str, MetricInfo], unclear: dict[str, str]
) -> dict[str, ColumnConfig]:
    by_plain = {plain(key): key for key in infos}
    columns: dict[str, ColumnConfig] = {}
    for name, column in wanted.items():
        if name.lower() == "all":
            columns |= {key: ColumnConfig() for key in infos if key not in columns}
        elif plain(name) in by_plain:
            columns[name if name in infos else by_plain[plain(name)]] = column
        else:
            raise InputError(unclear.get(name) or f"the results hold no {name}.{alternatives(name, infos)}")
    return columns


def _headline(keys: list[str]) -> list[str]:
    perceptual = ["LPIPS"] if "LPIPS" in keys else [key for key in keys if key.startswith("LPIPS")]
    return [key for key in ("PSNR", "SSIM", *perceptual) if key in keys] or keys


def _quantity(key: str, info: MetricInfo, column: ColumnConfig, entries: list[Entry], costs_once: bool) -> Quantity:
    scores = [entry.result.scores[key] for entry in entries if key in entry.result.scores]
    is_cost = key not in METRICS and not any(found.signature for found in scores)
    units = {found.info.unit for found in scores} - {""}
    if len(units) > 1:
        raise InputError(f"{key} comes in different units: {listing(sorted(units))}. Give all in one.")
    info = replace(info, unit=next(iter(units), "") if column.unit is None else column.unit)
    info = replace(info, scale=column.scale or info.scale)
    if column.better:
        info = replace(info, higher_is_better=column.better == "higher")
    if column.decimals is not None:
        info = replace(info, decimals=column.decimals)
    once = column.once or (costs_once and key in COSTS)
    return Quantity(key, column.label or key, info, is_cost, column.latex, once, is_cost and column.decimals is None)
