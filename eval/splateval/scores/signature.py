"""A signature: everything that a number depends on besides the images."""

from dataclasses import dataclass
from functools import lru_cache

IN_ORDER = ("frames", "ordered")  # the option of a metric that looks at neighbouring frames


@dataclass(frozen=True)
class Signature:
    """Its text is what files store, as in `lpips/1|net:vgg|input:raw|epsilon:outside|prepare:border4`.

    `formula` is an id that never changes. `parts` holds the revised formulas that this one is built from:
    a part at its first revision is left out.
    """

    formula: str
    revision: int = 1
    options: tuple[tuple[str, str], ...] = ()
    parts: tuple[tuple[str, int], ...] = ()
    preparation: tuple[str, ...] = ()
    precision: str = "exact"

    def __str__(self) -> str:
        fields = [f"{self.formula}/{self.revision}", *(f"{name}:{value}" for name, value in self.options)]
        if self.parts:
            fields.append("parts:" + "+".join(f"{formula}/{revision}" for formula, revision in self.parts))
        if self.preparation:
            fields.append("prepare:" + "+".join(self.preparation))
        if self.precision != "exact":
            fields.append(f"precision:{self.precision}")
        return "|".join(fields)


@lru_cache(1024)
def parse_signature(text: str) -> Signature:
    """For reading stored files. Raises ValueError if `text` is no signature."""
    first, *rest = text.split("|")
    options = {name: value for name, _, value in (field.partition(":") for field in rest)}
    parts = tuple(_formula(part) for part in _items(options.pop("parts", "")))
    preparation = _items(options.pop("prepare", ""))
    precision = options.pop("precision", "exact")
    return Signature(*_formula(first), tuple(options.items()), parts, preparation, precision)


def _formula(text: str) -> tuple[str, int]:
    formula, _, revision = text.rpartition("/")
    if not formula or not revision.isdecimal():
        raise ValueError(f"{text!r} is not a formula with its revision")
    return formula, int(revision)


def _items(text: str) -> tuple[str, ...]:
    return tuple(text.split("+")) if text else ()
