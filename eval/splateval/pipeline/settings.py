"""The options of a run, checked and resolved."""

from __future__ import annotations

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import msgspec

from splateval.errors import InputError
from splateval.images.options import MASK_POLICIES, Preparation, Reading
from splateval.metrics.metric import Metric
from splateval.metrics.protocol import DEFAULT, Protocol, load_protocol, variant_name
from splateval.metrics.table import METRICS
from splateval.pipeline.options import OPTIONS, PathLike, ScoringOptions
from splateval.scenes.layouts import choose_layouts, parse_panels
from splateval.scenes.methods import Search
from splateval.scores.findings import REFUSING
from splateval.words import alternatives, suggestion

if TYPE_CHECKING:
    from typing_extensions import Unpack

_DEVICE = re.compile(r"auto|all|cpu|mps|cuda(:[0-9]+)?")


@dataclass(frozen=True)
class Settings:
    """`given` has the options as they were given, and the rest is what follows from them.

    `optional` holds keys that may be skipped without a failure, as "all" asks only for what applies.
    `reading` has the options that are remembered with each method, as text.
    """

    given: ScoringOptions
    metrics: tuple[Metric, ...]
    optional: frozenset[str]
    key_order: tuple[str, ...]
    protocol: str
    about_masks: str
    preparation: Preparation
    variant: str
    search: Search
    methods: Sequence[str]
    reading: dict[str, str]
    accept: frozenset[str]
    masks: Path | None
    devices: tuple[str, ...]
    precision: str
    weights: Path | None
    output: Path | None

    @property
    def split(self) -> str:
        return self.search.split


def weights_folder(weights: PathLike | None) -> Path | None:
    given = weights or os.environ.get("SPLATEVAL_WEIGHTS")
    return Path(given).expanduser().absolute() if given else None


def make_settings(**options: Unpack[ScoringOptions]) -> Settings:
    if unknown := sorted(options.keys() - OPTIONS.keys()):
        raise InputError(f"there is no option {unknown[0]!r}.{suggestion(unknown[0], OPTIONS)}")
    given = cast(
        ScoringOptions, {name: value for name, value in options.items() if value is not None and value is not False}
    )
    protocol = load_protocol(os.fspath(given.get("protocol", DEFAULT)))
    keys = [key for name in _names(given.get("metrics")) for key in ([name] if ":" in name else _words(name))]
    metrics, optional = protocol.select(keys)
    preparation = _preparation(given, protocol)
    split = given.get("split", "test")
    if not re.fullmatch(r"\w[\w.+-]*", split):
        raise InputError(f"the split {split!r} is not a plain folder name. Give one such as train.")
    if given.get("precision", "exact") not in ("exact", "fast"):
        raise InputError(f"the precision is exact or fast, not {given['precision']!r}.")
    patterns = given.get("renders"), given.get("gt"), given.get("panels")
    layouts = choose_layouts(*patterns, split=split, gt_every=given.get("gt_every"))
    without_gt = any(not metric.needs_reference and metric.key not in optional for metric in metrics)
    return Settings(
        given=given,
        metrics=tuple(metrics),
        optional=frozenset(optional),
        key_order=tuple(protocol.extended(METRICS)),
        protocol=protocol.name,
        about_masks=protocol.masks,
        preparation=preparation,
        variant=variant_name(split, protocol.name, *_changed_steps(preparation, protocol.preparation)),
        search=Search(split, layouts, given.get("resolution"), without_gt),
        methods=_names(given.get("methods")),
        reading=_reading(given),
        accept=_accepted(given, preparation),
        masks=_mask_path(given["masks"]) if given.get("masks") else None,
        devices=_devices(given),
        precision=given.get("precision", "exact"),
        weights=weights_folder(given.get("weights")),
        output=Path(given["output"]).expanduser() if given.get("output") else None,
    )


def _names(value: Any) -> list[str]:
    if value is None:
        return []
    return [str(name) for name in value] if isinstance(value, (list, tuple, set)) else [str(value)]


def _words(text: str) -> list[str]:
    return text.replace(",", " ").split()


def _preparation(given: ScoringOptions, protocol: Protocol) -> Preparation:
    changes = {name: value for name, value in given.items() if name in Preparation.__struct_fields__}
    if changes.get("luma") is True:
        changes["luma"] = "studio"
    try:
        preparation = msgspec.convert(msgspec.structs.asdict(protocol.preparation) | changes, Preparation)
    except msgspec.ValidationError as error:
        raise InputError(f"wrong option: {error}.") from error
    if (given.get("masks") or preparation.skip_empty_masks) and not preparation.uses_masks:
        policies = ", ".join(MASK_POLICIES)
        raise InputError(f"masks need a policy, since papers differ. Give --mask-policy one of: {policies}.")
    return preparation


def _changed_steps(preparation: Preparation, of_protocol: Preparation) -> list[str]:
    """A step that was turned off changes the numbers as much as one that was added."""
    ours, theirs = preparation.steps(), of_protocol.steps()
    added = [name for step, name in ours.items() if theirs.get(step) != name]
    return added + [f"no-{name}" for step, name in theirs.items() if step not in ours]


def _reading(given: ScoringOptions) -> dict[str, str]:
    background = given.get("background")
    if background is not None and not isinstance(background, str):
        background = ",".join(map(str, background))
    described = Reading(background, given.get("data_range")).describe()
    reading = {name: value for name, value in described.items() if name in given}
    if "panels" in given:
        parse_panels(given["panels"])
        reading["panels"] = given["panels"]
    if "panel_gap" in given:
        if not isinstance(given["panel_gap"], int) or given["panel_gap"] < 0:
            raise InputError(f"the gap between panels is a number of pixels, not {given['panel_gap']}.")
        reading["panel_gap"] = str(given["panel_gap"])
    return reading


def _accepted(given: ScoringOptions, preparation: Preparation) -> frozenset[str]:
    names = {word.lower().replace("_", "-") for name in _names(given.get("accept")) for word in _words(name)}
    known = [*REFUSING, "fewer-views"]
    if unknown := sorted(names.difference(known)):
        raise InputError(f"there is no finding {unknown[0]!r} to accept.{alternatives(unknown[0], known)}")
    if given.get("fewer_views"):
        names.add("fewer-views")
    if preparation.skip_empty_masks:
        names.add("skipped-views")
    return frozenset(names)


def _mask_path(masks: PathLike) -> Path:
    """A path that starts with a dot is never looked for inside a scene."""
    return Path(masks).absolute() if os.fspath(masks).startswith(".") else Path(masks).expanduser()


def _devices(given: ScoringOptions) -> tuple[str, ...]:
    devices = tuple(dict.fromkeys(name.lower() for name in _names(given.get("device")) or ["auto"]))
    if wrong := [name for name in devices if not _DEVICE.fullmatch(name)]:
        raise InputError(f"there is no device {wrong[0]!r}. Give cpu, cuda, cuda:N, mps or all.")
    return devices
