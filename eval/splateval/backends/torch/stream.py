"""Streams images through a network in row bands, carrying each layer's border rows."""

from collections.abc import Callable, Iterator, Sequence
from functools import cache

import numpy as np
import torch
from torch.nn import functional

from splateval.backends.network import Comparison, Layer, Network, schedule

Reader = Callable[[int, int], torch.Tensor]  # gives those rows of its images, ready for the first layer


@cache
def _constants(layer: Layer, device: torch.device, dtype: torch.dtype) -> tuple[torch.Tensor, ...]:
    """Weight, bias and head, where the layer has them. The head is never in half precision."""
    # Tensors first made in inference mode could never serve a loss afterwards.
    with torch.inference_mode(False):
        weight, bias = (torch.tensor(values).to(device, dtype) for values in (layer.weight, layer.bias))
        head = torch.tensor(np.empty(0) if layer.head is None else layer.head, dtype=torch.float32).to(device)
        return weight.contiguous(memory_format=torch.channels_last), bias, head[:, None, None]


def _apply(layer: Layer, rows: torch.Tensor, above: int, below: int) -> torch.Tensor:
    """`above` and `below` count the rows that lie outside the image."""
    if layer.weight is None:
        return functional.max_pool2d(rows, layer.size, layer.stride, ceil_mode=layer.round_up)
    weight, bias, _ = _constants(layer, rows.device, rows.dtype)
    if above != below:
        rows, above = functional.pad(rows, (0, 0, above, below)), 0
    return functional.conv2d(rows, weight, bias, layer.stride, (above, layer.padding)).relu_()


def _units(features: torch.Tensor, comparison: Comparison) -> Sequence[torch.Tensor]:
    """Each image's features, as unit vectors."""
    features = features.float() if features.dtype == torch.float16 else features
    norm = torch.linalg.vector_norm(features, dim=1, keepdim=True)
    if comparison.inside_root:
        norm = (norm.square() + comparison.inside_root).sqrt()
    units = features / (norm + comparison.outside_root)
    return units.split(1) if len(units) > 1 else [units]


def feature_distances(
    readers: Sequence[Reader], height: int, pairs: np.ndarray, network: Network, comparison: Comparison, band_rows: int
) -> list[torch.Tensor]:
    """Each reader's images pass through the network as one batch. `pairs` counts through all of them."""
    maps: dict[Layer, list[torch.Tensor]] = {}
    for taps in zip(*(_taps(read, height, network, band_rows) for read in readers), strict=True):
        layer, features = taps[0]
        units = [image for _, batch in taps for image in _units(batch, comparison)]
        # Indexing with a tensor would need an upload, and with it a wait for the device.
        gaps = [units[a] - units[b] for a, b in pairs.tolist()]
        gap, head = torch.cat(gaps) if len(gaps) > 1 else gaps[0], _constants(layer, features.device, features.dtype)[2]
        maps.setdefault(layer, []).append((gap.square() * head).sum(1))
        del taps, features, units, gaps, gap
    return [torch.cat(bands, 1) for bands in maps.values()]


def _taps(read_rows: Reader, height: int, network: Network, band_rows: int) -> Iterator[tuple[Layer, torch.Tensor]]:
    """Bands of the layers that have a head."""
    layers = network.layers
    heights = network.lengths(height)
    held: dict[int, torch.Tensor] = {}
    first_held = [0] * len(heights)
    for level, start, stop in schedule(network, height, [band_rows] + [1] * len(layers)):
        if level == 0:
            rows = read_rows(start, stop)
        else:
            layer, below = layers[level - 1], level - 1
            wanted, offset = layer.rows_read(start, stop), first_held[below]
            inputs = held[below][:, :, max(wanted.start, 0) - offset : wanted.stop - offset]
            rows = _apply(layer, inputs, max(-wanted.start, 0), max(wanted.stop - heights[below], 0))
            first_held[below] = max(layer.rows_read(stop, stop + 1).start, 0)
            held[below] = held[below][:, :, first_held[below] - offset :].clone(memory_format=torch.channels_last)
            del inputs
            if layer.head is not None:
                yield layer, rows
        if level < len(layers):
            carried = held.get(level)
            held[level] = torch.cat([carried, rows], 2) if carried is not None and carried.shape[2] else rows
