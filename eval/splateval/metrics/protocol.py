"""A protocol is data: metrics with their options, and the preparation of the images."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import msgspec

from splateval.config import read_config
from splateval.errors import InputError
from splateval.images.options import Preparation
from splateval.metrics.metric import Metric
from splateval.metrics.table import METRICS, find_metric
from splateval.scores.signature import Signature

DEFAULT = "3dgs"
BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "protocols").glob("*.yaml"))}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    metrics: dict[str, dict[str, Any] | None] | list[str]
    preparation: Preparation = Preparation()


@dataclass(frozen=True)
class Protocol:
    name: str
    metrics: dict[str, Metric]
    preparation: Preparation

    def select(self, names: Sequence[str]) -> tuple[list[Metric], set[str]]:
        """The metrics in file order, and the keys that were only asked for as part of "all"."""
        known = self.metrics | {key: metric for key, metric in METRICS.items() if key not in self.metrics}
        named = {metric.key: metric for metric in (find_metric(n, known) for n in names if n.lower() != "all")}
        wanted = (known if any(name.lower() == "all" for name in names) else {}) | named if names else self.metrics
        order = [*known, *named]
        return sorted(
            wanted.values(), key=lambda metric: order.index(metric.key)
        ), wanted.keys() - named.keys() if names else set()


def protocol_name(name: str) -> str:
    """The name that a protocol, or a protocol file, has in the names of result files."""
    if name.lower() in BUILT_IN:
        return name.lower()
    stem = re.sub(r"[^\w.-]", "-", Path(name).stem)
    return f"custom-{stem}" if stem.lower() in (*BUILT_IN, "test", "train", "val", "eval") else stem


def variant_name(split: str, protocol: str, *steps: str) -> str:
    """What sets a run's files apart from results.json."""
    return "_".join([*([split] if split != "test" else []), *([protocol] if protocol != DEFAULT else []), *steps])


@cache
def protocol_signatures(name: str, right_half: bool = False) -> dict[str, Signature]:
    """The signature that each key has under a protocol."""
    protocol = load_protocol(name)
    preparation = msgspec.structs.replace(protocol.preparation, right_half=True) if right_half else protocol.preparation
    return {metric.key: metric.signature(list(preparation.steps().values())) for metric in protocol.select(["all"])[0]}


def load_protocol(name: str) -> Protocol:
    path = BUILT_IN.get(name.lower(), Path(name))
    if not path.is_file():
        raise InputError(f"there is no protocol {name!r}. Give a YAML file, or one of: {', '.join(BUILT_IN)}.")
    file = read_config(path, _File)
    entries = (
        file.metrics
        if isinstance(file.metrics, dict)
        else {find_metric(key).key: {"metric": key} for key in file.metrics}
    )
    if not entries:
        raise InputError(f"{path} lists no metrics. Name at least one.")
    metrics = {}
    for key, entry in entries.items():
        options = dict(entry or {})
        try:
            metrics[key] = find_metric(str(options.pop("metric", key))).variant(key, **options)
        except InputError as error:
            raise InputError(f"{path}, {key}: {error}") from error
    return Protocol(protocol_name(name), metrics, file.preparation)
