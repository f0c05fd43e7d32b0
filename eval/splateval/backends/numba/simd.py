"""Vectors as a numba type, so that kernels can hold values in registers.

LLVM maps a vector of any length to the registers of the CPU at hand. The lengths below affect
speed only. `load` and `store` index an array as if it were flat, and check no bounds.
"""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, models, overload, register_model

from splateval.backends.numba.cpu import features

# Floats in a register, and in a row of a product's block: six such rows fill the register file.
LANES, PANEL = (16, 64) if "avx512f" in features() else (8, 16) if "avx" in features() else (4, 16)
LINE = 16  # floats in a cache line

_INT = ir.IntType(32)


def aligned_zeros(*shape: int, dtype: Any = np.float32) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    raw = np.zeros(size + 64, np.uint8)
    start = -raw.ctypes.data % 64
    return raw[start : start + size].view(dtype).reshape(shape)


class Vector(types.Type):
    def __init__(self, dtype: Any, length: int) -> None:
        self.dtype, self.length = dtype, length
        super().__init__(f"Vector({dtype}, {length})")


@register_model(Vector)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: Vector) -> None:
        element = manager.lookup(vector.dtype).get_value_type()
        super().__init__(manager, vector, ir.VectorType(element, vector.length))


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    index = context.cast(builder, arguments[1], signature.args[1], types.intp)
    return builder.gep(array.data, [index], inbounds=True)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any, vector: Vector) -> Any:
    if isinstance(kind, Vector):
        return value
    empty = ir.Constant(context.get_value_type(vector), None)
    first = builder.insert_element(empty, context.cast(builder, value, kind, vector.dtype), _INT(0))
    return builder.shuffle_vector(first, empty, ir.Constant(ir.VectorType(_INT, vector.length), None))


def _loader(length: int) -> Any:
    @intrinsic
    def load(_: Any, array: Any, index: Any) -> Any:
        vector = Vector(array.dtype, length)

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.load(builder.bitcast(address, context.get_value_type(vector).as_pointer()), align=4)

        return vector(array, index), generate

    return load


load = _loader(LANES)
load_panel = _loader(PANEL)


@intrinsic
def store(_: Any, array: Any, index: Any, vector: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = _address(context, builder, signature, arguments)
        builder.store(arguments[2], builder.bitcast(address, arguments[2].type.as_pointer()), align=4)

    return types.none(array, index, vector), generate


@intrinsic
def item(_: Any, array: Any, index: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments))

    return array.dtype(array, index), generate


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Ask for a cache line in the second-level cache. An index past the end is harmless."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, arguments), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [address.type, _INT, _INT, _INT])
        function = builder.module.declare_intrinsic("llvm.prefetch", [address.type], kind)
        builder.call(function, [address, _INT(0), _INT(2), _INT(1)])

    return types.none(array, index), generate


@intrinsic
def claim(_: Any, counter: Any) -> Any:
    """The next number from a counter that threads share."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array = context.make_array(counter)(context, builder, arguments[0])
        return builder.atomic_rmw("add", array.data, ir.IntType(64)(1), "monotonic")

    return types.int64(counter), generate


@intrinsic
def zeros_like(_: Any, vector: Any) -> Any:
    return vector(vector), lambda context, builder, signature, arguments: ir.Constant(arguments[0].type, None)


@intrinsic
def total(_: Any, vector: Any) -> Any:
    """The sum of a vector's lanes."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        value, length = arguments[0], vector.length
        while length > 1:
            length //= 2
            low, high = (ir.VectorType(_INT, length)(list(range(at, at + length))) for at in (0, length))
            value = builder.fadd(builder.shuffle_vector(value, value, low), builder.shuffle_vector(value, value, high))
        return builder.extract_element(value, _INT(0))

    return vector.dtype(vector), generate


def _lanewise(emit: Callable[[Any, Any, Any], Any]) -> Any:
    """An operation on two vectors, or on a vector and a number."""

    @intrinsic
    def operation(_: Any, left: Any, right: Any) -> Any:
        vector = left if isinstance(left, Vector) else right

        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            operands = zip(arguments, signature.args, strict=True)
            return emit(builder, *(_broadcast(context, builder, value, kind, vector) for value, kind in operands))

        return vector(left, right), generate

    return operation


maximum = _lanewise(lambda builder, a, b: builder.select(builder.fcmp_ordered(">", a, b), a, b))


def _define(operators: tuple[Any, ...], instruction: str) -> None:
    operation = _lanewise(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=("contract",)))
    for python_operator in operators:
        overload(python_operator, jit_options={"forceinline": True})(
            lambda a, b: (lambda a, b: operation(a, b)) if Vector in (type(a), type(b)) else None
        )


_define((operator.add, operator.iadd), "fadd")
_define((operator.sub,), "fsub")
_define((operator.mul,), "fmul")
_define((operator.truediv,), "fdiv")


# A word is 32 bits that hold two 16-bit integers. Such words may lie in an array of floats.

_PMADDWD = {
    4: ("sse2", "llvm.x86.sse2.pmadd.wd"),
    8: ("avx2", "llvm.x86.avx2.pmadd.wd"),
    16: ("avx512bw", "llvm.x86.avx512.pmaddw.d.512"),
}


def _integers(values: Sequence[int]) -> Any:
    return ir.VectorType(_INT, len(values))(list(values))


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    kind = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(cgutils.get_or_insert_function(builder.module, kind, name), arguments)


def _multiply_words(builder: Any, a: Any, b: Any) -> Any:
    """In each lane, the product of the low halves plus that of the high halves."""
    length = a.type.count
    if length > LANES:
        halves = _integers(range(length // 2)), _integers(range(length // 2, length))
        parts = [_multiply_words(builder, *(builder.shuffle_vector(v, v, half) for v in (a, b))) for half in halves]
        return builder.shuffle_vector(*parts, _integers(range(length)))
    feature, instruction = _PMADDWD[length]
    if feature in features():
        shorts = ir.VectorType(ir.IntType(16), 2 * length)
        return _call(builder, instruction, a.type, builder.bitcast(a, shorts), builder.bitcast(b, shorts))
    shift = _integers([16] * length)
    low = builder.mul(*(builder.ashr(builder.shl(v, shift), shift) for v in (a, b)))
    return builder.add(low, builder.mul(builder.ashr(a, shift), builder.ashr(b, shift)))


@intrinsic
def multiply_add(_: Any, sums: Any, left: Any, right: Any) -> Any:
    """sums + left * right for floats, rounded the same way wherever it stands; or for words, as pmaddwd or VNNI."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        total, a, b = arguments
        if left.dtype == types.int32:
            words = _broadcast(context, builder, builder.bitcast(b, _INT), types.int32, left)
            return builder.add(total, _multiply_words(builder, a, words))
        b = _broadcast(context, builder, b, right, left)
        return _call(builder, f"llvm.fmuladd.v{left.length}f{left.dtype.bitwidth}", a.type, a, b, total)

    return sums(sums, left, right), generate


@intrinsic
def to_words(_: Any, low: Any, high: Any) -> Any:
    """Two vectors of floats, rounded to the nearest integers, as the halves of words."""
    words = Vector(types.int32, low.length)

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        # Adding 1.5 * 2^23 leaves the nearest integer in the low bits of a float32.
        rounder = arguments[0].type([1.5 * 2**23] * words.length)
        rounded = (builder.fadd(value, rounder, flags=("contract",)) for value in arguments)
        a, b = (builder.bitcast(value, context.get_value_type(words)) for value in rounded)
        mask, shift = _integers([0xFFFF] * words.length), _integers([16] * words.length)
        return builder.or_(builder.and_(a, mask), builder.shl(b, shift))

    return words(low, high), generate


@intrinsic
def to_floats(_: Any, integers: Any) -> Any:
    floats = Vector(types.float32, integers.length)
    return floats(integers), lambda context, builder, _, given: builder.sitofp(*given, context.get_value_type(floats))


@intrinsic
def sqrt(_: Any, vector: Any) -> Any:
    name = f"llvm.sqrt.v{vector.length}f{vector.dtype.bitwidth}"
    return vector(vector), lambda context, builder, _, given: _call(builder, name, given[0].type, *given)


@intrinsic
def add_neighbours(_: Any, left: Any, right: Any) -> Any:
    """The sums of lanes 0 and 1, 2 and 3, and so on through both vectors."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        even, odd = (_integers(range(start, 2 * left.length, 2)) for start in (0, 1))
        return builder.fadd(builder.shuffle_vector(*arguments, even), builder.shuffle_vector(*arguments, odd))

    return left(left, right), generate
