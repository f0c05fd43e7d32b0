"""Streams images through a network in row bands, carrying each layer's border rows."""

from collections.abc import Callable, Iterator
from functools import cache

import torch
from torch.nn import functional

from splateval.backends.network import Layer, Network, schedule

Reader = Callable[[int, int], torch.Tensor]  # gives those rows of its images, ready for the first layer


def _layout(device: torch.device, dtype: torch.dtype) -> torch.memory_format:
    """Channels-last is faster on a CPU, and is what tensor cores take. cuDNN's float32 code takes planes."""
    return torch.channels_last if device.type == "cpu" or dtype == torch.float16 else torch.contiguous_format


@cache
def _parameters(layer: Layer, device: torch.device, dtype: torch.dtype) -> tuple[torch.Tensor, torch.Tensor]:
    # Tensors first made in inference mode could never serve a loss afterwards.
    with torch.inference_mode(False):
        weight, bias = (torch.tensor(values).to(device, dtype) for values in (layer.weight, layer.bias))
        return weight.contiguous(memory_format=_layout(device, dtype)), bias


@cache
def _blur(channels: int, device: torch.device, dtype: torch.dtype) -> torch.Tensor:
    with torch.inference_mode(False):
        taps = torch.tensor([0.25, 0.5, 0.25], dtype=dtype)
        return torch.outer(taps, taps).repeat(channels, 1, 1, 1).to(device)


def _convolve(
    layer: Layer, rows: torch.Tensor, above: int, below: int, weight: torch.Tensor, bias: torch.Tensor | None
) -> torch.Tensor:
    if above != below and layer.stride > 1:
        rows, above, below = functional.pad(rows, (0, 0, above, below)), 0, 0
    # A convolution pads both ends alike. Computing a row too many costs less than copying the band.
    padding, groups = max(above, below), rows.shape[1] // weight.shape[1]
    rows = rows.contiguous(memory_format=_layout(rows.device, rows.dtype))
    output = functional.conv2d(rows, weight, bias, layer.stride, (padding, layer.padding), 1, groups)
    return output if above == below else output[:, :, padding - above : output.shape[2] - (padding - below)]


def _apply(layer: Layer, rows: torch.Tensor, above: int, below: int) -> torch.Tensor:
    """The layer without its ReLU. `above` and `below` count the rows that lie outside the image."""
    if layer.l2:
        blur = _blur(rows.shape[1], rows.device, rows.dtype)
        return _convolve(layer, rows.square(), above, below, blur, None).add_(1e-12).sqrt_()
    if layer.weight is None:
        return functional.max_pool2d(rows, layer.size, layer.stride, ceil_mode=layer.round_up)
    return _convolve(layer, rows, above, below, *_parameters(layer, rows.device, rows.dtype))


def _append(carried: torch.Tensor | None, rows: torch.Tensor, rectify: bool) -> torch.Tensor:
    """The carried rows and then the new ones. The ReLU writes them there, which saves a pass over the band."""
    kept, layout = 0 if carried is None else carried.shape[2], _layout(rows.device, rows.dtype)
    if not rectify or rows.requires_grad or (not kept and rows.is_contiguous(memory_format=layout)):
        rows = rows.relu_() if rectify else rows
        return torch.cat([carried, rows], 2) if carried is not None and kept else rows
    shape = (*rows.shape[:2], kept + rows.shape[2], rows.shape[3])
    joined = torch.empty(shape, dtype=rows.dtype, device=rows.device, memory_format=layout)
    if carried is not None:
        joined[:, :, :kept] = carried
    torch.clamp_min(rows, 0, out=joined[:, :, kept:])
    return joined


def tapped_bands(
    read_rows: Reader, height: int, network: Network, band_rows: int, half: bool
) -> Iterator[tuple[Layer, torch.Tensor]]:
    """Bands of the layers that have a head. With `half`, all layers but the first work in float16.

    Rounding the image itself would cause most of the error.
    """
    layers = network.layers
    heights = network.lengths(height)
    held: dict[int, torch.Tensor] = {}
    first_held = [0] * len(heights)
    for level, start, stop in schedule(network, height, [band_rows] + [1] * len(layers)):
        if level == 0:
            held[0] = _append(held.get(0), read_rows(start, stop), rectify=False)
            continue
        layer, below = layers[level - 1], level - 1
        wanted, offset = layer.rows_read(start, stop), first_held[below]
        inputs = held[below][:, :, max(wanted.start, 0) - offset : wanted.stop - offset]
        rows = _apply(layer, inputs, max(-wanted.start, 0), max(wanted.stop - heights[below], 0))
        first_held[below] = max(layer.rows_read(stop, stop + 1).start, 0)
        held[below] = held[below][:, :, first_held[below] - offset :].clone()
        if half and level == 1:
            rows = rows.to(torch.float16, memory_format=torch.channels_last)
        held[level] = _append(held.get(level), rows, rectify=layer.weight is not None)
        del inputs, rows
        if layer.head is not None:
            yield layer, held[level][:, :, start - stop :] if held[level].shape[2] > stop - start else held[level]
        held.pop(len(layers), None)
