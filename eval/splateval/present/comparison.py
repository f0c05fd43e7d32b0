"""The output of `splateval compare`."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from splateval.metrics.metric import Metric
from splateval.present.escaping import csv_text
from splateval.scores.model import MethodResult
from splateval.scores.numbers import strict_json
from splateval.scores.statistics import summarise
from splateval.words import columns


def format_comparison(result: MethodResult, metrics: Sequence[Metric], render: Path, truth: Path, form: str) -> str:
    keys = list(result.metrics)
    summaries = {
        m.key: summarise(result.per_view[m.key], m.higher_is_better) for m in metrics if m.key in result.per_view
    }
    for key, summary in summaries.items():
        summary["mean"] = result.metrics[key]
    if form == "json":
        document: dict[str, Any] = {"render": str(render), "gt": str(truth), "metrics": result.metrics}
        if render.is_dir():
            document |= {"per_view": result.per_view, "statistics": summaries}
        details = {
            "signatures": result.signatures,
            "views": result.details,
            "warnings": result.doubts,
            "failures": result.failures,
        }
        return strict_json(document | details)
    if not render.is_dir() and form == "text":
        return columns([[key, _text(value)] for key, value in result.metrics.items()] + _detail_rows(result))
    names = list(next(iter(result.per_view.values()), []))
    rows: list[list[Any]] = [["view", *keys]]
    rows += [[name, *(result.per_view.get(key, {}).get(name, "") for key in keys)] for name in names]
    if render.is_dir():
        rows.append(["mean", *result.metrics.values()])
        for statistic in ("std", "q1", "median", "q3", "worst", "worst_view"):
            rows.append([statistic, *(summaries.get(key, {}).get(statistic, "") for key in keys)])
    for detail in next(iter(result.details.values()), {}):
        values = {"view": detail} | {name: str(found.get(detail, "")) for name, found in result.details.items()}
        rows = [[*row, values.get(row[0], "")] for row in rows]
    return csv_text(rows) if form == "csv" else columns([[_text(cell) for cell in row] for row in rows])


def _detail_rows(result: MethodResult) -> list[list[str]]:
    return [[name, str(value)] for details in result.details.values() for name, value in details.items()]


def _text(cell: str | float) -> str:
    return cell if isinstance(cell, str) else f"{cell:.7f}"
