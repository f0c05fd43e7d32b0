"""Headings and values as papers write them: `Size [MB]`, `1.8M`, `41m33s`."""

import re
from typing import NamedTuple

from splateval.metrics.table import METRICS
from splateval.store.readers.cells import parse_number
from splateval.store.readers.entry import FEWEST_GAUSSIANS, FPS, GAUSSIANS, SIZE, TRAINING
from splateval.words import plain

_COSTS = {
    GAUSSIANS: "gaussians numgaussians ngaussians numgs gs g splats",
    SIZE: "size modelsize filesize storage",
    FPS: "fps",
    TRAINING: "training train trainingtime traintime",
}
_UNITS: dict[str, dict[str, float]] = {
    GAUSSIANS: {"count": 1, "k": 1e3, "thousands": 1e3, "m": 1e6, "million": 1e6, "millions": 1e6},
    SIZE: {"b": 1, "bytes": 1, "kb": 1e3, "mb": 1e6, "gb": 1e9, "kib": 2**10, "mib": 2**20, "gib": 2**30},
    FPS: {"": 1, "fps": 1, "hz": 1},
    TRAINING: {"s": 1, "sec": 1, "seconds": 1, "m": 60, "min": 60, "mins": 60, "minutes": 60, "h": 3600, "hours": 3600},
}
_EXAMPLES = {GAUSSIANS: "[millions] or [count]", SIZE: "[MB] or [bytes]", FPS: "[fps]", TRAINING: "[min] or [s]"}
_GROUPED = re.compile(r"[1-9]\d{0,2}([., '\u2019\xa0\u202f])\d{3}(?:\1\d{3})*(?:(?!\1)[.,]\d+)?")
_KEYS = {name + unit: (key, unit) for key, names in _COSTS.items() for name in names.split() for unit in _UNITS[key]}
_KEYS |= {name: (key, "") for key, names in _COSTS.items() for name in names.split()}
_KEYS |= {plain(key + unit): (key, "") for key, metric in METRICS.items() for unit in ("", metric.unit)}


class NoUnitError(ValueError):
    """A cost whose unit is not said. Its message completes a sentence about the heading."""


class Heading(NamedTuple):
    """`key` is that of a metric or cost if `is_known`, and otherwise the heading's own words."""

    key: str
    unit: str
    is_known: bool


def parse_heading(text: str) -> Heading:
    name = re.sub(r"\$?\\(up|down)arrow\$?|\(?[\u2191\u2193\u2b06\u2b07]\)?", "", text).strip()
    if plain(name) in _KEYS:
        return Heading(*_KEYS[plain(name)], True)
    bracketed = re.fullmatch(r"(.+?)\s*[(\[]([^()\[\]]*)[)\]]", name)
    words, unit = bracketed.groups() if bracketed else (name, "")
    key = _KEYS.get(plain(words), ("", ""))[0]
    if key in _UNITS:
        return Heading(key, unit, True)
    return Heading(name, "", False) if key else Heading(words, unit, False)  # LPIPS (x100) is not LPIPS


def parse_value(text: str, heading: Heading) -> tuple[float, str]:
    """A cost comes in its base unit; any other value with the unit to show. Raises ValueError."""
    if heading.key == TRAINING and (seconds := _duration(text)) is not None:
        return seconds, ""
    suffixed = re.fullmatch(r"(.*\d)\s*([A-Za-z%]+)", text)
    digits, unit = suffixed.groups() if suffixed else (text, heading.unit)
    if heading.key in _UNITS:
        return _cost(digits, heading.key, plain(unit) or unit), ""
    if heading.is_known:
        if unit not in ("", METRICS[heading.key].unit):
            raise ValueError("which is not a number")
        return _number(digits, may_be_grouped=False), ""
    if suffixed and not heading.unit and plain(unit) in _UNITS[SIZE]:  # a column of memory may mix MB and GB
        return _cost(digits, SIZE, plain(unit)) / 1e6, "MB"
    return _number(digits, may_be_grouped=True), unit


def _cost(digits: str, key: str, unit: str) -> float:
    factor = _UNITS[key].get(unit)
    is_count = key in (GAUSSIANS, SIZE) and factor in (None, 1)
    grouped = _GROUPED.fullmatch(digits)
    value = _number(digits.replace(grouped[1], "") if grouped and is_count else digits, may_be_grouped=True)
    if factor:
        return value * factor
    if key == GAUSSIANS and not unit and value >= FEWEST_GAUSSIANS:
        return value
    raise NoUnitError(f"needs a unit, such as {_EXAMPLES[key]}")


def _number(digits: str, may_be_grouped: bool) -> float:
    """Scores stay below a thousand, so their comma is a decimal one."""
    grouped = _GROUPED.fullmatch(digits) if may_be_grouped else None
    if grouped and re.fullmatch(r"\d+,\d+", digits):
        raise ValueError("whose comma may mark decimals or thousands")
    if grouped and not re.fullmatch(r"\d+\.\d+", digits):
        digits = digits.replace(grouped[1], "")
    try:
        return parse_number(digits)
    except ValueError:
        raise ValueError("which is not a number") from None


def _duration(text: str) -> float | None:
    """Of 41m33s or 0:41:33, in seconds. 41:33 may be hours or minutes, and is not read."""
    clock = re.fullmatch(r"(\d+):(\d\d):(\d\d(?:\.\d+)?)", text)
    match = clock or re.fullmatch(r"(?:(\d+) ?h ?)?(?:(\d+) ?m(?:in)? ?)?(?:(\d+) ?s)?", text)
    if not match or not any(match.groups()):
        return None
    return sum(float(part or 0) * seconds for part, seconds in zip(match.groups(), (3600, 60, 1), strict=True))
