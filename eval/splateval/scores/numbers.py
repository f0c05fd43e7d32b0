"""Scores in strict JSON, which has no infinity."""

import json
import math
import struct
from collections.abc import Collection
from decimal import ROUND_HALF_UP, Decimal, localcontext
from typing import Any, Literal

Score = float | Literal["Infinity", "-Infinity"]  # `float(score)` gives the number


def to_score(value: float) -> Score:
    return "Infinity" if value == math.inf else "-Infinity" if value == -math.inf else value


def as_float32(value: float) -> float:
    """Scores are kept at the precision that the original script writes."""
    return struct.unpack("f", struct.pack("f", value))[0]


def mean(values: Collection[float]) -> float:
    return (math.fsum(values) if all(map(math.isfinite, values)) else sum(values)) / len(values)


def decimal_mean(values: Collection[float]) -> float:
    """The mean of the numbers as they are written, so that published figures keep their decimal ties."""
    if len(values) == 1 or not all(map(math.isfinite, values)):
        return mean(values)
    return float(sum(Decimal(repr(value)) for value in values) / len(values))


def printed(value: float, decimals: int) -> str:
    """Rounded as people do: a tie goes away from zero."""
    if not math.isfinite(value):
        return str(value)
    with localcontext() as context:
        context.rounding = ROUND_HALF_UP
        text = f"{Decimal(repr(value)):.{decimals}f}"
    return text.removeprefix("-") if float(text) == 0 else text


def strict_json(document: Any, *, sort_keys: bool = False) -> str:
    """Infinities become strings, and NaN becomes null."""

    def strict(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: strict(item) for key, item in value.items()}
        if isinstance(value, (list, tuple)):
            return [strict(item) for item in value]
        return (None if math.isnan(value) else to_score(value)) if isinstance(value, float) else value

    return json.dumps(strict(document), indent=1, sort_keys=sort_keys, allow_nan=False) + "\n"
