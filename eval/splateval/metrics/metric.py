"""One row of the table of metrics. Importable without NumPy or torch."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cache, cached_property
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING, Any

from splateval.errors import InputError, NotApplicableError
from splateval.scores.model import MetricInfo
from splateval.scores.signature import Signature
from splateval.words import suggestion

if TYPE_CHECKING:
    from splateval.backends.backend import Array
    from splateval.metrics.pairs import Pairs

Options = Mapping[str, Any]

_CHOICES = {
    "border": ("zero", "valid", "reflect"),
    "window": ("gaussian", "uniform"),
    "net": ("vgg", "alex", "squeeze"),
    "input": ("raw", "scaled"),
    "epsilon": ("outside", "inside"),
    "correction": ("none", "quadratic", "affine"),
    "base": ("MS-SSIM", "SSIM"),
    "ssim": ("SSIM", "SSIM-sk7"),
}
# Beyond these, float32 overflows or a filter outgrows any image.
_LIMITS = {"size": (2, 255), "sigma": (0.01, 1000), "k1": (1e-15, 1), "k2": (1e-15, 1), "ppd": (1, 1000)}


@cache
def _resolve(function: str | Callable[..., Any]) -> Callable[..., Any]:
    if callable(function):
        return function
    module, name = function.split(":")
    return getattr(import_module(f"splateval.metrics.{module}"), name)


@dataclass(frozen=True)
class Metric(MetricInfo):
    """`function(pairs, **options)` gives one value per pair, and is named as "module:function" to load late.

    `formula` is its id in signatures, and never changes; raise `revision` when its values do.
    `parts` has the keys of the metrics that it is built from, whose revisions then count too.
    Like `smallest`, it may be a function of the options.
    With `reduce`, the function gives features per pair, and `reduce` turns a whole set's into one value.
    `load(weights_folder, **options)` fetches what it needs and names the weights.
    A metric that does not need a reference looks at `pairs.renders` alone.
    `sequence` names the function that scores the frames of a video, where their order matters.
    """

    key: str
    formula: str
    function: str | Callable[..., Any]
    summary: str
    _: KW_ONLY
    higher_is_better: bool = True
    options: Options = field(default_factory=dict)
    smallest: int | Callable[[Options], int] = 1
    needs_colour: bool = False
    pointwise: bool = False
    handles_masks: bool = False
    undefined: str = ""
    load: str | None = None
    reduce: str | None = None
    correction: str = "none"
    revision: int = 1
    parts: Sequence[str] | Callable[[Options], Sequence[str]] = ()
    needs_reference: bool = True
    sequence: str | None = None

    @cached_property
    def smallest_side(self) -> int:
        return self.smallest(self.options) if callable(self.smallest) else self.smallest

    @property
    def uses_lpips(self) -> bool:
        return self.load == "lpips:load"

    @cached_property
    def uses_network(self) -> bool:
        return self.load in ("lpips:load", "dists:load")

    @property
    def why_undefined(self) -> str:
        return f"{self.key} is undefined here: {self.undefined or 'its value is not a number'}."

    def signature(self, preparation: Sequence[str] = (), precision: str = "exact") -> Signature:
        """The key plays no part. Precision matters only to a network."""
        options = {**self.options, **({"correction": self.correction} if self.correction != "none" else {})}
        return Signature(
            self.formula,
            self.revision,
            tuple((name, str(value)) for name, value in options.items()),
            tuple(sorted(self._revised_parts())),
            tuple(preparation),
            precision if self.uses_lpips else "exact",
        )

    def _revised_parts(self) -> set[tuple[str, int]]:
        from splateval.metrics.table import METRICS

        revised: set[tuple[str, int]] = set()
        for key in self.parts(self.options) if callable(self.parts) else self.parts:
            part = METRICS[key]
            revised |= part._revised_parts()
            if part.revision > 1:
                revised.add((part.formula, part.revision))
        return revised

    def variant(self, key: str, summary: str | None = None, /, **changes: Any) -> Metric:
        """The same formula with other options."""
        options = {**self.options, "correction": self.correction}
        for name, value in changes.items():
            if name not in options:
                advice = f"{suggestion(name, options)} It has: {', '.join(options)}."
                raise InputError(f"{self.key} has no option {name!r}.{advice}")
            options[name] = _checked(name, value, options[name])
        correction = options.pop("correction")
        if "window" in options and options["size"] % 2 == 0 and options["border"] != "valid":
            raise InputError("a window of even size has no centre. Give an odd size, or border=valid.")
        return replace(self, key=key, summary=summary or self.summary, options=options, correction=correction)

    def prepare(self, weights: Path | None) -> str | None:
        return _resolve(self.load)(weights, **self.options) if self.load else None

    def check(self, pairs: Pairs) -> None:
        height, width, channels = pairs.truths[0].shape
        if min(height, width) < (side := self.smallest_side):
            raise NotApplicableError(
                f"{self.key} needs at least {side}x{side} pixels, and the images are {width}x{height}."
            )
        if channels not in (1, 3) and self.needs_colour:
            raise NotApplicableError(f"{self.key} needs RGB or grey images, and these have {channels} bands.")

    def compute(self, pairs: Pairs) -> Array:
        self.check(pairs)
        if self.correction != "none":
            pairs = pairs.shared(_resolve(f"correction:{self.correction}"))
        if pairs.inside is not None and self.pointwise:
            pairs = pairs.shared(type(pairs).only_inside)
        elif pairs.mask_policy == "dycheck" and not self.handles_masks:
            raise NotApplicableError(f"{self.key} has no definition under the dycheck mask policy.")
        return pairs.shared(_resolve(self.function), **self.options)

    def resolve_sequence(self) -> Callable[..., Any]:
        assert self.sequence is not None
        return _resolve(self.sequence)

    def combine(self, features: list[Any]) -> float:
        assert self.reduce is not None
        return float(_resolve(self.reduce)(features))


def _checked(name: str, value: Any, default: Any) -> Any:
    """`value` in the type of `default`; from the command line it arrives as text."""
    text = str(value).lower()
    if isinstance(default, (bool, str)):
        choices = {str(choice).lower(): choice for choice in _CHOICES.get(name, (True, False))}
        if text in choices:
            return choices[text]
        raise InputError(f"{name} must be one of {', '.join(choices)}, not {value!r}.")
    low, high = _LIMITS[name]
    with suppress(ValueError):
        if low <= (number := type(default)(text)) <= high:
            return number
    kind = "a whole number" if isinstance(default, int) else "a positive number"
    raise InputError(f"{name} must be {kind} from {low:g} to {high:g}, not {value!r}.")
