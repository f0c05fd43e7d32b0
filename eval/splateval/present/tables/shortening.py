"""Short headings for benchmarks and costs. A label from the config stays as it is."""

from dataclasses import replace

from splateval.scenes.benchmarks import BENCHMARKS
from splateval.store.readers.entry import GAUSSIANS, TRAINING
from splateval.study.model import Column

_LABELS = {GAUSSIANS: "#G", TRAINING: "Train"}
_UNITS = {"millions": "M"}


def short_column(column: Column, with_dataset: bool = True) -> Column:
    group, quantity = column.group, column.quantity
    info = replace(quantity.info, unit=_UNITS.get(quantity.info.unit, quantity.info.unit))
    if with_dataset and group.title in BENCHMARKS:
        group = group._replace(title=BENCHMARKS[group.title].short or group.title)
    return column._replace(
        group=group, quantity=quantity._replace(label=_LABELS.get(quantity.label, quantity.label), info=info)
    )
