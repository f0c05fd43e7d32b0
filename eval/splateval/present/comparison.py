"""The output of `splateval compare`."""

from typing import Any

from splateval.present.escaping import csv_text
from splateval.present.tables.aligned import aligned
from splateval.scores.model import MethodResult
from splateval.scores.numbers import strict_json
from splateval.scores.statistics import summarise, summarise_frames


def format_comparison(result: MethodResult, render: str, truth: str, form: str, is_one_image: bool) -> str:
    if form == "json":
        return strict_json(_document(result, render, truth, is_one_image))
    if is_one_image and form == "text":
        details = [[name, str(value)] for found in result.details.values() for name, value in found.items()]
        return aligned([[key, _text(value)] for key, value in result.metrics.items()] + details)
    rows = _rows(result, is_one_image)
    return csv_text(rows) if form == "csv" else aligned([[_text(cell) for cell in row] for row in rows])


def _statistics(result: MethodResult) -> dict[str, dict[str, Any]]:
    times = {name: view.time for name, view in result.views.items() if view.time is not None}
    statistics = {}
    for key, values in result.per_view.items():
        higher_is_better = bool(result.scores[key].info.higher_is_better)
        statistics[key] = summarise(values, higher_is_better) | {"mean": result.metrics[key]}
        if times:
            statistics[key] |= summarise_frames(values, times, higher_is_better)
    return statistics


def _document(result: MethodResult, render: str, truth: str, is_one_image: bool) -> dict[str, Any]:
    document = {"render": render, "gt": truth or None, **result.to_dict()}
    if is_one_image:
        del document["per_view"]
    else:
        document["statistics"] = _statistics(result)
    return document


def _rows(result: MethodResult, is_one_image: bool) -> list[list[Any]]:
    keys, per_view, details = list(result.metrics), result.per_view, result.details
    facts = list(next(iter(details.values()), {}))
    rows: list[list[Any]] = [["view", *keys, *facts]]
    for name in result.views if per_view else ():
        values = [per_view.get(key, {}).get(name, "") for key in keys]
        rows.append([name, *values, *(str(details.get(name, {}).get(fact, "")) for fact in facts)])
    if not is_one_image:
        statistics, blanks = _statistics(result), [""] * len(facts)
        rows.append(["mean", *result.metrics.values(), *blanks])
        for name in ("std", "p5", "q1", "median", "q3", "worst", "worst_view", "worst_time"):
            if any(name in of_metric for of_metric in statistics.values()):
                rows.append([name, *(statistics.get(key, {}).get(name, "") for key in keys), *blanks])
    return rows


def _text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else f"{cell:.7f}"
