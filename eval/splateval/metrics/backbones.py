"""The networks of LPIPS and DISTS as chains of layers. Numbers are indices in torchvision's `features`."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path

import numpy as np

from splateval.backends.network import Layer, Network
from splateval.metrics.weights import FILES, VGG_CONVOLUTIONS, Tensors

Heads = Iterator[np.ndarray]


def _convolution(
    tensors: Tensors, name: int | str, head: np.ndarray | None, stride: int = 1, padding: int | None = None
) -> Layer:
    weight, bias = tensors[f"features.{name}.weight"], tensors[f"features.{name}.bias"]
    size = weight.shape[-1]
    return Layer(size, stride, size // 2 if padding is None else padding, weight=weight, bias=bias, head=head)


def _vgg(tensors: Tensors, heads: Heads) -> Iterator[Layer]:
    for index in VGG_CONVOLUTIONS:
        if index in (5, 10, 17, 24):
            yield Layer(2, 2)
        yield _convolution(tensors, index, next(heads) if index in (2, 7, 14, 21, 28) else None)


def _alex(tensors: Tensors, heads: Heads) -> Iterator[Layer]:
    yield _convolution(tensors, 0, next(heads), stride=4, padding=2)
    for index in (3, 6, 8, 10):
        if index in (3, 6):
            yield Layer(3, 2)
        yield _convolution(tensors, index, next(heads))


def _squeeze(tensors: Tensors, heads: Heads) -> Iterator[Layer]:
    yield _convolution(tensors, 0, next(heads), stride=2, padding=0)
    for index in (3, 4, 6, 7, 9, 10, 11, 12):
        if index in (3, 6, 9):
            yield Layer(3, 2, round_up=True)
        yield _convolution(tensors, f"{index}.squeeze", None)
        # The two parallel branches are one 3x3 convolution in which half the filters have only a centre.
        narrow, wide = f"features.{index}.expand1x1", f"features.{index}.expand3x3"
        centres = np.pad(tensors[f"{narrow}.weight"], [(0, 0), (0, 0), (1, 1), (1, 1)])
        weight = np.concatenate([centres, tensors[f"{wide}.weight"]])
        bias = np.concatenate([tensors[f"{narrow}.bias"], tensors[f"{wide}.bias"]])
        yield Layer(3, 1, 1, weight=weight, bias=bias, head=None if index in (3, 6) else next(heads))


_BUILDERS: dict[str, Callable[[Tensors, Heads], Iterator[Layer]]] = {"vgg": _vgg, "alex": _alex, "squeeze": _squeeze}


@cache
def load_network(net: str, folder: Path | None) -> Network:
    heads = FILES[f"lpips-{net}"].tensors(None)
    in_order = (heads[f"lin{place}.model.1.weight"].ravel() for place in range(len(heads)))
    return Network(tuple(_BUILDERS[net](FILES[net].tensors(folder), in_order)))


@cache
def load_l2_vgg(folder: Path | None) -> Network:
    """VGG with L2 pooling in the place of each max pooling. The heads only mark the layers that are compared."""
    layers = load_network("vgg", folder).layers
    return Network(tuple(Layer(3, 2, 1, l2=True) if layer.weight is None else layer for layer in layers))


def weights_name(net: str) -> str:
    return f"vgg16 sha256:{FILES[net].sha256[:16]}" if net == "vgg" else FILES[net].name
