"""The limits of a check. configs/gate.yaml shows the file that overrides them."""

from msgspec import Struct

from splateval.errors import InputError
from splateval.gate.recording import default_tolerance
from splateval.metrics.metric import Metric
from splateval.store.baseline import Baseline, Tolerance
from splateval.words import listing, suggestion


class GateConfig(Struct, forbid_unknown_fields=True):
    tolerances: dict[str, Tolerance] = {}
    scenes: dict[str | int, dict[str, Tolerance]] = {}

    def check_names(self, baseline: Baseline) -> None:
        """A misspelt name would leave its limit unused."""
        keys = baseline.keys()
        for key in (key for limits in (self.tolerances, *self.scenes.values()) for key in limits):
            if key.lower() not in map(str.lower, keys):
                raise InputError(f"the config names {key}, and the baseline has only {listing(keys, 9)}. Correct it.")
        for name in map(str, self.scenes):
            if not any(_names(name, scene) for scene in baseline.scenes):
                raise InputError(f"the baseline has no scene {name}.{suggestion(name, baseline.scenes)}")

    def limits(self, scene: str, metric: Metric, proposed: Tolerance | None) -> tuple[float, float]:
        """For the mean and for a view: the scene's own, else the config's, the baseline's, or the default."""
        fullest_first = sorted(self.scenes, key=lambda name: -len(str(name)))
        sources = [*(self.scenes[name] for name in fullest_first if _names(str(name), scene)), self.tolerances]
        given = [limit for limits in sources for key, limit in limits.items() if key.lower() == metric.key.lower()]
        candidates = [*given, proposed or Tolerance(), Tolerance(*default_tolerance(metric))]
        return (
            next(limit.mean for limit in candidates if limit.mean is not None),
            next(limit.view for limit in candidates if limit.view is not None),
        )


def _names(name: str, scene: str) -> bool:
    return f"/{scene}".endswith(f"/{name}")
