"""The options of a run, checked and resolved."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import msgspec

from splateval.errors import InputError
from splateval.images.options import MASK_POLICIES, Preparation, Reading
from splateval.metrics.metric import Metric
from splateval.metrics.protocol import DEFAULT, load_protocol, variant_name
from splateval.words import suggestion

PathLike = str | os.PathLike[str]

_DEVICE = re.compile(r"auto|all|cpu|mps|cuda(:[0-9]+)?")


@dataclass(frozen=True)
class Settings:
    """`optional` holds keys that may be skipped without a failure, as "all" asks only for what applies."""

    metrics: tuple[Metric, ...]
    optional: frozenset[str]
    key_order: tuple[str, ...]
    protocol: str
    preparation: Preparation
    variant: str
    reading: Reading
    split: str
    methods: Sequence[str]
    masks: Path | None
    devices: tuple[str, ...]
    precision: str
    cluster: str | None
    weights: Path | None
    output: Path | None
    force: bool
    fewer_views: bool

    def signature(self, metric: Metric) -> str:
        return str(metric.signature(list(self.preparation.steps().values()), self.precision))


def weights_folder(weights: PathLike | None) -> Path | None:
    given = weights or os.environ.get("SPLATEVAL_WEIGHTS")
    return Path(given).expanduser().absolute() if given else None


def _mask_path(masks: PathLike) -> Path:
    """A path that starts with a dot is never looked for inside a scene."""
    return Path(masks).absolute() if os.fspath(masks).startswith(".") else Path(masks)


def _names(value: str | Sequence[str]) -> list[str]:
    return [value] if isinstance(value, str) else list(value)


def make_settings(
    *,
    metrics: str | Sequence[str] = (),
    protocol: PathLike = DEFAULT,
    split: str = "test",
    methods: str | Sequence[str] = (),
    background: str | Sequence[float] | None = None,
    data_range: float | None = None,
    masks: PathLike | None = None,
    device: str | Sequence[str] = "auto",
    precision: str = "exact",
    cluster: str | None = None,
    weights: PathLike | None = None,
    output: PathLike | None = None,
    force: bool = False,
    fewer_views: bool = False,
    **steps: Any,
) -> Settings:
    """The keywords are the command line's options; `steps` are the fields of `Preparation`."""
    for name in sorted(steps.keys() - Preparation.__struct_fields__):
        known = (*(make_settings.__kwdefaults__ or ()), *Preparation.__struct_fields__)
        raise InputError(f"there is no option {name!r}.{suggestion(name, known)}")
    chosen = load_protocol(os.fspath(protocol))
    keys = [key for name in _names(metrics) for key in ([name] if ":" in name else name.replace(",", " ").split())]
    selected, optional = chosen.select(keys)
    try:
        changes = {name: value for name, value in steps.items() if value is not False}
        changes |= {"luma": "studio"} if changes.get("luma") is True else {}
        preparation = msgspec.convert(msgspec.structs.asdict(chosen.preparation) | changes, Preparation)
    except msgspec.ValidationError as error:
        raise InputError(f"wrong option: {error}.") from error
    if masks and not preparation.mask_policy:
        raise InputError(
            f"masks need a policy, since papers differ. Give --mask-policy one of: {', '.join(MASK_POLICIES)}."
        )
    if not re.fullmatch(r"\w[\w.+-]*", split):
        raise InputError(f"the split {split!r} is not a plain folder name. Give one such as train.")
    devices = tuple(
        dict.fromkeys(str(name).lower() for name in ([device] if not isinstance(device, (list, tuple)) else device))
    )
    if wrong := [name for name in devices if not _DEVICE.fullmatch(name)]:
        raise InputError(f"there is no device {wrong[0]!r}. Give cpu, cuda, cuda:N, mps or all.")
    if precision not in ("exact", "fast"):
        raise InputError(f"the precision is exact or fast, not {precision!r}.")
    extra_steps = [name for name in preparation.steps().values() if name not in chosen.preparation.steps().values()]
    return Settings(
        metrics=tuple(selected),
        optional=frozenset(optional),
        key_order=tuple(metric.key for metric in chosen.select(["all"])[0]),
        protocol=chosen.name,
        preparation=preparation,
        variant=variant_name(split, chosen.name, *extra_steps),
        reading=Reading(
            background if isinstance(background, str | None) else ",".join(map(str, background)), data_range
        ),
        split=split,
        methods=_names(methods),
        masks=_mask_path(masks or "mask") if preparation.mask_policy else None,
        devices=devices,
        precision=precision,
        cluster=cluster,
        weights=weights_folder(weights),
        output=Path(output).expanduser() if output else None,
        force=force,
        fewer_views=fewer_views,
    )
