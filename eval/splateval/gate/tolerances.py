"""The limits of a check. configs/gate.yaml shows the file that overrides them."""

import math
from typing import NamedTuple

from msgspec import Struct

from splateval.errors import InputError
from splateval.gate.matching import endings
from splateval.scores.model import Scores
from splateval.store.baseline import Baseline, Tolerance
from splateval.study.config import ColumnConfig
from splateval.words import alternatives, listing

VIEW_FACTOR = 5  # one view varies more than a mean does
_COST_SHARES = {"Gaussians": 0.05, "Size": 0.05, "FPS": 0.2, "Training": 0.2}  # times depend on the machine's load
_OTHER_COST_SHARE = 0.1


class Limit(NamedTuple):
    """An amount in the quantity's own unit, or if `relative`, a share of the baseline's value."""

    amount: float
    relative: bool = False

    def at(self, value: float) -> float:
        if not self.relative:
            return self.amount
        return self.amount * abs(value) if math.isfinite(value) else 0


class Limits(NamedTuple):
    mean: Limit
    view: Limit


def is_cost(scores: Scores) -> bool:
    """Every metric that splateval scores has a signature."""
    return scores.signature is None


def default_limits(key: str, scores: Scores) -> Limits:
    if is_cost(scores):
        share = Limit(_COST_SHARES.get(key, _OTHER_COST_SHARE), relative=True)
        return Limits(share, share)
    return Limits(Limit(scores.info.tolerance), Limit(VIEW_FACTOR * scores.info.tolerance))


def parse_limit(given: float | str) -> Limit:
    """From 0.1 or "5%"."""
    text = str(given).strip()
    try:
        amount = float(text.removesuffix("%"))
    except ValueError:
        amount = math.nan
    if not amount >= 0:
        raise ValueError(f"{given} is neither a number such as 0.1 nor a share such as 5%")
    return Limit(amount / 100, relative=True) if text.endswith("%") else Limit(amount)


class LimitConfig(Struct, forbid_unknown_fields=True):
    mean: float | str | None = None
    view: float | str | None = None

    def __post_init__(self) -> None:
        for given in (self.mean, self.view):
            if given is not None:
                parse_limit(given)


class GateConfig(Struct, forbid_unknown_fields=True):
    tolerances: dict[str, LimitConfig] = {}
    scenes: dict[str | int, dict[str, LimitConfig]] = {}
    costs: dict[str, ColumnConfig | None] = {}

    def check_against(self, baseline: Baseline) -> None:
        """A misspelt name would leave its limit unused."""
        keys = baseline.keys()
        known, costs = {key.lower() for key in keys}, {key.lower() for key in baseline.costs}
        given = [pair for limits in (self.tolerances, *self.scenes.values()) for pair in limits.items()]
        for key in [*(key for key, _ in given), *self.costs]:
            if key.lower() not in known:
                raise InputError(
                    f"the config names {key}, and the baseline lacks it. Correct the name, or record the baseline"
                    f" again, with --costs for a cost.{alternatives(key, keys)}"
                )
        for limits in (self.tolerances, *self.scenes.values()):
            if len({key.lower() for key in limits}) < len(limits):
                raise InputError(f"the config names one metric twice among {listing(limits)}. Keep one of the two.")
        for key, limit in given:
            if key.lower() in costs and (limit.mean is None or not parse_limit(limit.mean).relative):
                raise InputError(f"the tolerance of a cost is relative. Write it as `{key}: {{mean: 5%}}`.")
        for name in map(str, self.scenes):
            if not any(name in endings(scene) for scene in baseline.scenes):
                raise InputError(f"the baseline has no scene {name}.{alternatives(name, baseline.scenes)}")

    def limits(self, scene: str, key: str, default: Limits, proposed: Tolerance | None) -> Limits:
        """The scene's own, else the config's, else those proposed from repeated runs, else the default."""
        fitting = [name for ending in reversed(endings(scene)) for name in self.scenes if str(name) == ending]
        sections = [self.tolerances, *(self.scenes[name] for name in fitting)]
        given = [limit for section in sections for name, limit in section.items() if name.lower() == key.lower()]
        of_mean, of_view = default
        overrides: list[Tolerance | LimitConfig] = [proposed or Tolerance(), *given]
        for limit in overrides:
            of_mean = of_mean if limit.mean is None else parse_limit(limit.mean)
            of_view = of_view if limit.view is None else parse_limit(limit.view)
        return Limits(of_mean, of_view)
