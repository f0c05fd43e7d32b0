"""Streams images through a network in row bands, carrying each layer's border rows."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
import torch
from torch.nn import functional

from splateval.kernels.network import Comparison, Layer, Network, schedule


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


def _distance(layer: Layer, features: torch.Tensor, pairs: np.ndarray, comparison: Comparison) -> torch.Tensor:
    head = _constants(layer, features.device, features.dtype)[2]
    features = features.float() if features.dtype == torch.float16 else features
    norm = torch.linalg.vector_norm(features, dim=1, keepdim=True)
    if comparison.inside_root:
        norm = (norm.square() + comparison.inside_root).sqrt()
    units = features / (norm + comparison.outside_root)
    # Indexing with a tensor would need an upload, and with it a wait for the device.
    images = units.split(1)
    gap = torch.cat([images[a] - images[b] for a, b in pairs.tolist()])
    return (gap * gap * head).sum(1)


def feature_distances(
    read_rows: Callable[[int, int], torch.Tensor], size: Sequence[int], pairs: np.ndarray, network: Network,
    comparison: Comparison, band_rows: int,
) -> list[torch.Tensor]:  # fmt: skip
    """`read_rows(start, stop)` gives those rows of all images, ready for the first layer."""
    layers = network.layers
    heights = network.lengths(size[0])
    held: dict[int, torch.Tensor] = {}
    first_held = [0] * len(heights)
    maps: dict[int, list[torch.Tensor]] = {}
    for level, start, stop in schedule(network, size[0], [band_rows] + [1] * len(layers)):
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
                maps.setdefault(level, []).append(_distance(layer, rows, pairs, comparison))
        if level < len(layers):
            carried = held.get(level)
            held[level] = torch.cat([carried, rows], 2) if carried is not None and carried.shape[2] else rows
    return [torch.cat(bands, 1) for bands in maps.values()]
