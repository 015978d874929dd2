"""Processor instructions that Numba does not offer. Skip this file to follow the algorithm."""

from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

Four = tuple[float, float, float, float]
FOUR = ir.VectorType(ir.DoubleType(), 4)


def address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to array[i, j], where these are an intrinsic's first three arguments."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = [context.cast(builder, values[p], signature.args[p], types.intp) for p in (1, 2)]
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def declare_four(_: Any, array: Any, i: Any, j: Any) -> Any:
    """Read `array[i, j:j+4]` as a tuple."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        address = address_of(context, builder, signature, values)
        vector = builder.load(builder.bitcast(address, FOUR.as_pointer()), align=8)
        parts = [builder.extract_element(vector, cgutils.int32_t(k)) for k in range(4)]
        return context.make_tuple(builder, signature.return_type, parts)

    return types.UniTuple(types.float64, 4)(array, i, j), generate


def four_at_once(instruction: str) -> Callable[..., None]:
    """Make `array[i, j:j+4] += numbers`, or `-=`, one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        target = builder.bitcast(address_of(context, builder, signature, values), FOUR.as_pointer())
        vector = ir.Constant(FOUR, None)
        for k, number in enumerate(cgutils.unpack_tuple(builder, values[3])):
            vector = builder.insert_element(vector, number, cgutils.int32_t(k))
        result = getattr(builder, instruction)(builder.load(target, align=8), vector)
        builder.store(result, target, align=8)

    def declare(_: Any, array: Any, i: Any, j: Any, numbers: Any) -> Any:
        return types.void(array, i, j, numbers), generate

    return intrinsic(declare)


def declare_pick(_: Any, condition: Any, this: Any, that: Any) -> Any:
    """`this if condition else that`, without a branch that the processor would have to guess."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        picked = builder.select(*values)
        picked.set_metadata("unpredictable", builder.module.add_metadata([]))
        return picked

    return this(types.boolean, this, this), generate


def declare_prefetch(_: Any, array: Any, i: Any, j: Any) -> Any:
    """Start bringing `array[i, j]` from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = address_of(context, builder, signature, values)
        to_read_and_keep = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        arguments = [builder.bitcast(address, cgutils.voidptr_t), *to_read_and_keep]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )

    return types.void(array, i, j), generate


pick: Callable[..., float] = intrinsic(declare_pick)
four: Callable[..., Four] = intrinsic(declare_four)
add_four, subtract_four = four_at_once("fadd"), four_at_once("fsub")
prefetch: Callable[..., None] = intrinsic(declare_prefetch)
trailing_zeros: Callable[..., int] = numbers.trailing_zeros


def aligned_empty(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that `add_four` never straddles two."""
    padded = np.empty(int(np.prod(shape)) + 8)
    skip = -padded.ctypes.data % 64 // 8
    return padded[skip : skip - 8].reshape(shape)
