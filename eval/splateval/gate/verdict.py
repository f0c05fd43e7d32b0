"""What a check of scores against a baseline finds."""

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal, NamedTuple

from splateval.scores.findings import Finding
from splateval.scores.model import MetricInfo, SceneResult


class Change(NamedTuple):
    """Of one view, or of the mean if `view` is None. `loss` is positive where the score got worse."""

    view: str | None
    baseline: float
    current: float
    loss: float
    tolerance: float

    @property
    def regressed(self) -> bool:
        return self.loss > self.tolerance


@dataclass
class Check:
    """One metric or cost of one method on one scene. `all_views` has the largest loss first.

    Where it regressed, `worst_image` is the path of the render that lost most.
    """

    scene: str
    method: str
    key: str
    info: MetricInfo
    mean: Change
    all_views: list[Change]
    is_cost: bool = False
    worst_image: str | None = None

    @cached_property
    def views(self) -> list[Change]:
        """Those that regressed."""
        return [view for view in self.all_views if view.regressed]

    @property
    def outcome(self) -> Literal["regressed", "improved", "passed"]:
        if self.views or self.mean.regressed:
            return "regressed"
        return "improved" if -self.mean.loss > self.mean.tolerance else "passed"

    @property
    def severity(self) -> float:
        """The largest loss beyond a tolerance, in tolerances."""
        changes = [change for change in (self.mean, *self.views[:1]) if change.regressed]
        return max((change.loss / change.tolerance if change.tolerance else math.inf for change in changes), default=0)


class Doubt(NamedTuple):
    """A finding about the current images, or about those that the baseline was recorded from."""

    scene: str
    method: str
    finding: Finding
    in_baseline: bool = False

    def __str__(self) -> str:
        return f"{self.scene}, method {self.method}{', in the baseline' if self.in_baseline else ''}: {self.finding}"


@dataclass
class Verdict:
    """`errors` say what could not be compared. `scenes` has the current results, by the names that checks use.

    `changed` names the scenes whose new values would have to be accepted, and `accept` is the command that does so.
    """

    checks: list[Check] = field(default_factory=list)
    errors: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    doubts: list[Doubt] = field(default_factory=list)
    scenes: dict[str, SceneResult] = field(default_factory=dict)
    changed: list[str] = field(default_factory=list)
    accept: str | None = None

    @property
    def regressions(self) -> list[Check]:
        """The worst first."""
        regressed = [check for check in self.checks if check.outcome == "regressed"]
        return sorted(regressed, key=lambda check: -check.severity)

    @property
    def outcome(self) -> Literal["error", "regression", "pass"]:
        if self.errors:
            return "error"
        return "regression" if self.regressions else "pass"
