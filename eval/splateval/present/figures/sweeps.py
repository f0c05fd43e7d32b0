"""Which rows are points of one rate-distortion curve."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from splateval.errors import InputError
from splateval.present.figures.config import SweepConfig
from splateval.study.model import Method
from splateval.words import alternatives

# A number that stands alone or is no whole number, or a word for a size: hac/0.004, budget_500k, HEMGS-lowrate.
_SETTING = re.compile(
    r"(?:[\s_=/@(:,-]+|^)(?:\d+(?:\.\d+)?(?:e[-+]?\d+)?[kmx%]?|(?:low|mid|medium|high)(?:[\s_-]?rate)?|tiny|small"
    r"|large|big|xs|s|m|l|xl)(?![^\W_]|\.\d)\)?|\d*\.\d+(?:e[-+]?\d+)?|\d+e-\d+",
    re.IGNORECASE,
)


class Series(NamedTuple):
    """One line of a chart. `rows` are places among the study's methods."""

    label: str
    latex: str | None
    rows: list[int]


def find_sweeps(methods: list[Method], declared: dict[str, SweepConfig | list[str] | str]) -> list[Series]:
    """Those declared, or if there are none, the rows whose labels differ only in a setting. Others stand alone."""
    sweeps = [_declared(name, content, methods) for name, content in declared.items()] or _by_label(methods)
    joined = {row for sweep in sweeps for row in sweep.rows}
    alone = [Series(method.label, method.latex, [row]) for row, method in enumerate(methods) if row not in joined]
    return sorted([*sweeps, *alone], key=lambda series: series.rows[0])


def _declared(name: str, content: SweepConfig | list[str] | str, methods: list[Method]) -> Series:
    if not isinstance(content, SweepConfig):
        content = SweepConfig(methods=[content] if isinstance(content, str) else content)
    names, rows = [method.name for method in methods], set()
    for pattern in content.methods or [name]:
        fitting = {row for row, own in enumerate(names) if own == pattern or fnmatchcase(own, pattern)}
        if not fitting:
            raise InputError(f"the sweep {name} lists {pattern}, and no method fits.{alternatives(pattern, names)}")
        rows |= fitting
    return Series(content.label or name, content.latex, sorted(rows))


def _by_label(methods: list[Method]) -> list[Series]:
    alike: dict[str, list[int]] = {}
    for row, method in enumerate(methods):
        alike.setdefault(_SETTING.sub("\0", method.label), []).append(row)
    sweeps = []
    for shape, rows in alike.items():
        first, last = methods[rows[0]], methods[rows[-1]]
        if len(rows) > 1 and first.label == last.label:
            sweeps.append(Series(first.label, first.latex, rows))
        elif len(rows) > 1:
            label = shape.replace("\0", "").strip(" _-/") or f"{first.label} to {last.label}"
            sweeps.append(Series(label, None, rows))
    return sweeps
