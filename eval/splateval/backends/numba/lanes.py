"""Vector operations of the rasteriser: fixed lengths, comparisons as bit masks, and elementary functions.

The lengths are part of the algorithm (a block of 4 x 4 pixels, a mask of 64 blocks), not of the CPU.
"""

import math
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from splateval.backends.numba.jit import part
from splateval.backends.numba.simd import _broadcast, _lanewise, _loader

load8, load16, load64 = _loader(8), _loader(16), _loader(64)

# Like `maximum`, it gives its second argument if the first is NaN.
minimum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered("<", a, b), a, b))
# Never fused with the addition that follows.
rounded_product = _lanewise(lambda builder, a, b: builder.fmul(a, b))


def _integers(bits: int, length: int, value: int | None = None) -> Any:
    kind = ir.VectorType(ir.IntType(bits), length)
    return kind if value is None else kind([value] * length)


def _llvm_function(name: str) -> Any:
    @intrinsic
    def function(_: Any, vector: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            kind = ir.FunctionType(arguments[0].type, [arguments[0].type])
            declared = cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.v{vector.length}f32")
            return builder.call(declared, arguments)

        return vector(vector), generate

    return function


sqrt, floor, ceil = _llvm_function("sqrt"), _llvm_function("floor"), _llvm_function("ceil")


@intrinsic
def where_less(_: Any, vector: Any, bound: Any, then: Any, otherwise: Any) -> Any:
    """`then` in the lanes where `vector < bound`. All but the first may be numbers."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        operands = zip(arguments, signature.args, strict=True)
        a, b, c, d = (_broadcast(context, builder, value, kind, vector) for value, kind in operands)
        return builder.select(builder.fcmp_ordered("<", a, b), c, d)

    return vector(vector, bound, then, otherwise), generate


@intrinsic
def less_bits(_: Any, vector: Any, bound: Any) -> Any:
    """Bit i says whether lane i is below `bound`. It is 0 for NaN."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        compare = builder.fcmp_ordered if isinstance(vector.dtype, types.Float) else builder.icmp_signed
        lanes = compare("<", arguments[0], _broadcast(context, builder, arguments[1], bound, vector))
        return builder.zext(builder.bitcast(lanes, ir.IntType(vector.length)), ir.IntType(64))

    return types.int64(vector, bound), generate


@intrinsic
def span_bits(_: Any, starts: Any, stops: Any) -> Any:
    """An 8 x 8 mask, whose byte i has the bits from starts[i] up to stops[i]. Both lie in 0..8, and are cut down."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        ones = _integers(32, 8, -1)
        start, stop = (builder.shl(ones, builder.fptosi(value, _integers(32, 8))) for value in arguments)
        rows = builder.and_(start, builder.xor(stop, ones))
        return builder.bitcast(builder.trunc(rows, _integers(8, 8)), ir.IntType(64))

    return types.int64(starts, stops), generate


@intrinsic
def lowest_bit(_: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set. There must be one."""
    return bits(bits), lambda context, builder, signature, arguments: builder.cttz(arguments[0], cgutils.true_bit)


@intrinsic
def _bits_as_number(_: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.sitofp(builder.bitcast(arguments[0], _integers(32, vector.length)), arguments[0].type)

    return vector(vector), generate


@intrinsic
def _add_to_exponent(_: Any, vector: Any, low_bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, whole = (builder.bitcast(argument, _integers(32, vector.length)) for argument in arguments)
        return builder.bitcast(
            builder.add(value, builder.shl(whole, _integers(32, vector.length, 23))), arguments[0].type
        )

    return vector(vector, low_bits), generate


_ROUNDER = 1.5 * 2**23  # adding it leaves the nearest whole number in a float32's low bits
_NODES = np.cos((np.arange(6) + 0.5) * math.pi / 6) / 2  # Chebyshev's
_P5, _P4, _P3, _P2, _P1, _P0 = map(float, np.polyfit(_NODES, 2**-_NODES, 5))


@part
def half_to_the(power: Any) -> Any:
    """2 ** -power for powers from 0 to 100, with a relative error of 2e-7."""
    rounded = _ROUNDER - power
    rest = power + (rounded - _ROUNDER)
    return _add_to_exponent(((((rest * _P5 + _P4) * rest + _P3) * rest + _P2) * rest + _P1) * rest + _P0, rounded)


@part
def log2_bound(vector: Any) -> Any:
    """Above the logarithm, by at most 0.09."""
    return _bits_as_number(vector) * 2.0**-23 - (127 - 0.09)
