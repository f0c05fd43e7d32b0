"""Which rows are points of one rate-distortion curve."""

import re
from fnmatch import fnmatchcase
from typing import NamedTuple

from splateval.errors import InputError
from splateval.present.figures.config import SweepConfig
from splateval.study.model import Method
from splateval.words import alternatives

_NUMBER = r"\d+(?:\.\d+)?(?:e[-+]?\d+)?"
_KEYS = "lambda|lmbda|lamb|lmb|\u03bb|budget|cap|cap_max|rate|ratio|qp|crf|bits|level|lod"
# Only what reads as a setting and as nothing else. A bare number may be an experiment, a date or a version.
_SETTINGS = (
    rf"(?<==){_NUMBER}[km%]?",  # k=4
    rf"(?<![^\W_])(?:{_KEYS})[\s_-]?(?P<after_key>{_NUMBER}[km%]?)",  # budget_2000
    r"(?<![\d.v])(?:0\.\d+|\d+(?:\.\d+)?e-\d+)",  # hac/0.004
    rf"(?<=[\s_/(-]){_NUMBER}[km%]",  # mcmc_500k
    r"(?<=[\s_/(-])(?:(?:low|mid|medium|high)(?:[\s_-]?rate)?|tiny|small|large)(?=\)?$)",  # HEMGS-lowrate
)
_SETTING = re.compile(rf"(?:{'|'.join(_SETTINGS)})(?![^\W_]|\.\d)", re.IGNORECASE)


class Series(NamedTuple):
    """One line of a chart. `rows` are places among the study's methods."""

    label: str
    latex: str | None
    rows: list[int]


def find_sweeps(methods: list[Method], declared: dict[str, SweepConfig | list[str] | str]) -> list[Series]:
    """Those declared, or if there are none, the rows whose labels state one setting. Others stand alone."""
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
    """Rows in which two settings vary form a grid, which no one line can show."""
    alike: dict[tuple[str, ...], dict[int, list[str]]] = {}
    for row, method in enumerate(methods):
        words, settings = _split(method.label)
        alike.setdefault(words, {})[row] = settings
    sweeps = []
    for words, rows in alike.items():
        first, last = methods[min(rows)], methods[max(rows)]
        varied = [place for place, values in enumerate(zip(*rows.values(), strict=True)) if len(set(values)) > 1]
        if len(rows) > 1 and not varied:
            sweeps.append(Series(first.label, first.latex, list(rows)))
        elif len(varied) == 1:
            settings = rows[min(rows)] + [""]
            settings[varied[0]] = "\0"
            name = "".join(word + setting for word, setting in zip(words, settings, strict=True))
            name = re.sub(r"[\s_/,-]*(?:[^\W_]+=)?\0", "", name).replace("()", "").strip(" _-/")
            sweeps.append(Series(name or f"{first.label} to {last.label}", None, list(rows)))
    return sweeps


def _split(label: str) -> tuple[tuple[str, ...], list[str]]:
    """The text around a label's settings, and the settings."""
    words, settings, end = [], [], 0
    for match in _SETTING.finditer(label):
        start = match.start("after_key") if match["after_key"] else match.start()
        words.append(label[end:start])
        end = match.end()
        settings.append(label[start:end])
    return (*words, label[end:]), settings
