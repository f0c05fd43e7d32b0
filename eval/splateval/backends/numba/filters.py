"""Takes a layer's filters to Winograd's points, and packs them for one kind of product."""

from typing import Any

import numpy as np

from splateval.backends.numba.cpu import has_spare_adders
from splateval.backends.numba.jit import kernel
from splateval.backends.numba.pool import ThreadPool
from splateval.backends.numba.product import whole_panels
from splateval.backends.numba.products.int16 import Int16Filters
from splateval.backends.numba.products.interface import write_weights
from splateval.backends.numba.products.paired import PairedFilters
from splateval.backends.numba.products.plain import PlainFilters
from splateval.backends.numba.simd import PANEL, claim, load_panel, store, zeros_like
from splateval.backends.numba.transforms import GROUP, POINTS, filter_transform

Filters = PlainFilters | PairedFilters | Int16Filters

_TAPS = GROUP * PANEL  # a thread's scratch holds one point of a group of inputs, and from here on the group's taps


def pack_filters(pool: ThreadPool, weight: np.ndarray, int16: bool) -> Filters:
    outputs, inputs, size, _ = weight.shape
    kind: type[Filters] = PlainFilters
    if inputs % GROUP == 0 and int16:
        kind = Int16Filters
    elif inputs % GROUP == 0 and has_spare_adders():
        kind = PairedFilters
    filters = kind.allocate(whole_panels(outputs) // PANEL, inputs)
    transform = np.kron(filter_transform(size), filter_transform(size)).astype(np.float32)
    taps = np.require(weight, np.float32, ["C", "W"]).reshape(outputs, inputs, -1)
    pool.run(_pack, taps, transform, filters, scratch=(size * size + 1) * _TAPS)
    return filters


@kernel
def _pack(counter: Any, scratch: Any, weight: Any, transform: Any, filters: Any) -> None:
    outputs, inputs, taps = weight.shape
    panels = filters.weights.shape[1]
    while True:
        panel = claim(counter)
        if panel >= panels:
            return
        for first in range(0, inputs, GROUP):
            count = min(GROUP, inputs - first)
            for channel in range(count):
                for lane in range(PANEL):
                    output = panel * PANEL + lane
                    for tap in range(taps):
                        value = weight[output, first + channel, tap] if output < outputs else np.float32(0)
                        store(scratch, _TAPS + (channel * taps + tap) * PANEL + lane, value)
            for point in range(POINTS):
                for channel in range(count):
                    values = zeros_like(load_panel(scratch, 0))
                    for tap in range(taps):
                        values += transform[point, tap] * load_panel(scratch, _TAPS + (channel * taps + tap) * PANEL)
                    store(scratch, channel * PANEL, values)
                write_weights(filters, scratch, point * panels + panel, first, count)
