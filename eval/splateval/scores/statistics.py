"""Statistics of a list of scores, which may hold infinities."""

import math
from collections.abc import Collection, Mapping
from typing import Any

from splateval.scores.numbers import mean


def quantile(values: Collection[float], share: float) -> float:
    """Linear between the two nearest values, as NumPy does by default."""
    ordered, place = sorted(values), share * (len(values) - 1)
    low, high, part = ordered[math.floor(place)], ordered[math.ceil(place)], place % 1
    return low if low == high else low * (1 - part) + high * part


def deviation(values: Collection[float]) -> float:
    """The sample standard deviation. NaN for one value, or with an infinite one."""
    centre = mean(values)
    return (
        math.sqrt(sum((value - centre) ** 2 for value in values) / (len(values) - 1)) if len(values) > 1 else math.nan
    )


def worst_first(views: Mapping[str, float], higher_is_better: bool) -> list[str]:
    return sorted(views, key=views.__getitem__, reverse=not higher_is_better)


def summarise(views: Mapping[str, float], higher_is_better: bool) -> dict[str, Any]:
    values, worst = views.values(), worst_first(views, higher_is_better)[0]
    quartiles = {name: quantile(values, share) for name, share in (("q1", 0.25), ("median", 0.5), ("q3", 0.75))}
    return {"mean": mean(values), "std": deviation(values), **quartiles, "worst": views[worst], "worst_view": worst}


def summarise_frames(frames: Mapping[str, float], times: Mapping[str, float], higher_is_better: bool) -> dict[str, Any]:
    """What a video adds: viewers remember its worst moments."""
    worst = worst_first(frames, higher_is_better)[:5]
    return {
        "p5": quantile(frames.values(), 0.05),
        "worst_time": times[worst[0]],
        "worst_frames": [{"view": name, "time": times[name], "value": frames[name]} for name in worst],
    }
