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
from splateval.metrics.table import METRICS, all_metrics, find_metric
from splateval.scores.signature import Signature

DEFAULT = "3dgs"
BUILT_IN = {path.stem: path for path in sorted((Path(__file__).parent / "protocols").glob("*.yaml"))}


class _File(msgspec.Struct, forbid_unknown_fields=True):
    metrics: dict[str, dict[str, Any] | None] | list[str]
    preparation: Preparation = Preparation()
    masks: str = ""


@dataclass(frozen=True)
class Protocol:
    """`masks` tells a user where the masks that it needs come from."""

    name: str
    metrics: dict[str, Metric]
    preparation: Preparation
    masks: str = ""

    def extended(self, table: dict[str, Metric]) -> dict[str, Metric]:
        """Its own metrics, and then those of `table` under the keys that are left."""
        return self.metrics | {key: metric for key, metric in table.items() if key not in self.metrics}

    def select(self, names: Sequence[str]) -> tuple[list[Metric], set[str]]:
        """The metrics in file order, and the keys that were only asked for as part of "all"."""
        if not names:
            return list(self.metrics.values()), set()
        keys = [name for name in names if name.lower() != "all"]
        wants_all = len(keys) < len(names)
        known = self.extended(all_metrics() if wants_all else METRICS)
        named = {metric.key: metric for metric in (find_metric(key, known) for key in keys)}
        wanted = {key: metric for key, metric in (known | named).items() if wants_all or key in named}
        return list(wanted.values()), wanted.keys() - named.keys()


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
    steps = list(preparation.steps().values())
    return {key: metric.signature(steps) for key, metric in protocol.extended(METRICS).items()}


def load_protocol(name: str) -> Protocol:
    path = BUILT_IN.get(name.lower(), Path(name))
    if not path.is_file():
        raise InputError(f"there is no protocol {name!r}. Give a YAML file, or one of: {', '.join(BUILT_IN)}.")
    file = read_config(path, _File)
    entries = file.metrics
    if isinstance(entries, list):
        entries = {find_metric(key).key: {"metric": key} for key in entries}
    if not entries:
        raise InputError(f"{path} lists no metrics. Name at least one.")
    metrics = {}
    for key, entry in entries.items():
        options = dict(entry or {})
        try:
            metrics[key] = find_metric(str(options.pop("metric", key))).variant(key, **options)
        except InputError as error:
            raise InputError(f"{path}, {key}: {error}") from error
    return Protocol(protocol_name(name), metrics, file.preparation, file.masks)
