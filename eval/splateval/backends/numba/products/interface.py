"""What the Winograd kernels ask of a kind of product.

A kind is a NamedTuple of packed filters, whose `weights` are (point, panel, depth, PANEL). It has
`rows`, the tiles that it multiplies at once; `allocate(panels, inputs)`; and the three methods below.
"""

from typing import Any, NamedTuple

from numba.extending import overload


class Block(NamedTuple):
    """A few rows of one group of inputs, times one panel of weights. The first four are places in the scratch."""

    inputs: int
    notes: int  # two floats for each row, where the kind needs them
    products: int  # rows are GROUP apart
    before: int  # the products of earlier groups, or zeros
    weights: int
    depth: int
    ahead: int  # weights to prefetch meanwhile: from here on, `pace` for each step of depth
    pace: int


def _method(name: str) -> Any:
    """A function for kernels that calls the method of its first argument's class, which numba cannot do itself."""

    def call(filters: Any, *arguments: Any) -> Any:
        return getattr(filters, name)(*arguments)

    @overload(call, jit_options={"forceinline": True}, strict=False)
    def choose(filters: Any, *arguments: Any) -> Any:
        method = getattr(filters.instance_class, name)
        return lambda filters, *arguments: method(filters, *arguments)

    return call


# (filters, values, panel, first, count): pack `values`, which are `count` inputs from `first` on by one panel.
write_weights = _method("write_weights")
# (filters, scratch, at, notes, plane, count, position): finish the transform of `count` staged channels, and write
# one point to each plane. `position` is a number for the tile's place in its image.
write_inputs = _method("write_inputs")
# (filters, scratch, block)
multiply = _method("multiply")
