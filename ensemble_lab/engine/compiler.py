"""How the engine's functions become machine code. Skip this file to follow the algorithm."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from .notices import notify

# Compiled code never allocates, so it can do without Numba's costly reference counts (_nrt).
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
FINGERPRINT = hashlib.sha256(SOURCES).hexdigest()[:8]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls: cached on disk, and free to run on threads."""
    # Numba notices edits to the function's own file only. Its cache goes by name, so this
    # makes an edit anywhere in the engine count.
    function.__qualname__ += f"_{FINGERPRINT}"
    return njit(cache=True, nogil=True, **OPTIONS)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that only kernels call, pasted into them so that calls are free."""
    options: dict[str, Any] = {"forceinline": True, "no_cpython_wrapper": True, **OPTIONS}
    return njit(**options)(function)


def shared_out(function: Callable[..., None]) -> Callable[..., None]:
    """Like `inlined`, for a function with a `prange` loop. It gains a first argument.

    If that is None, the loop is a plain one, and Numba's thread pool is never even loaded.
    """
    alone, together = inlined(function), njit(parallel=True, error_model="numpy")(function)

    def dispatch(team: int | None, *arguments: Any) -> None:
        if team is None:
            alone(*arguments)
        else:
            together(*arguments)

    return inlined(dispatch)


def address_of(context: Any, builder: Any, signature: Any, values: Any, *positions: int) -> Any:
    """A pointer to array[i, j], given where these three stand among an intrinsic's arguments."""
    kind = signature.args[positions[0]]
    array = context.make_array(kind)(context, builder, values[positions[0]])
    index = [context.cast(builder, values[p], signature.args[p], types.intp) for p in positions[1:]]
    return cgutils.get_item_pointer(context, builder, kind, array, index)


def four_at_once(instruction: str) -> Callable[..., None]:
    """Make `target[i, column:column+4] += source[j, column:column+4]` one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        vector = ir.VectorType(ir.DoubleType(), 4).as_pointer()
        target, source = (
            builder.bitcast(address_of(context, builder, signature, values, at, at + 1, 4), vector)
            for at in (0, 2)
        )
        operands = builder.load(target, align=8), builder.load(source, align=8)
        builder.store(getattr(builder, instruction)(*operands), target, align=8)

    def declare(_: Any, target: Any, i: Any, source: Any, j: Any, column: Any) -> Any:
        return types.void(target, i, source, j, column), generate

    return intrinsic(declare)


def declare_prefetch(_: Any, array: Any, i: Any, j: Any) -> Any:
    """Start bringing `array[i, j]` from memory, without waiting for it."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = address_of(context, builder, signature, values, 0, 1, 2)
        to_read_and_keep = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        arguments = [builder.bitcast(address, cgutils.voidptr_t), *to_read_and_keep]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(
            cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0"), arguments
        )

    return types.void(array, i, j), generate


add_four, subtract_four = four_at_once("fadd"), four_at_once("fsub")
prefetch: Callable[..., None] = intrinsic(declare_prefetch)
trailing_zeros: Callable[..., int] = numbers.trailing_zeros


def aligned_empty(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that `add_four` never straddles two."""
    padded = np.empty(int(np.prod(shape)) + 8)
    skip = -padded.ctypes.data % 64 // 8
    return padded[skip : skip - 8].reshape(shape)


class CompileListener(event.Listener):
    """Says why a fit is slow to start: once for each wait, however many functions that covers."""

    announced_at = -np.inf

    def on_start(self, started: event.Event) -> None:
        is_ours = started.data["dispatcher"].py_func.__module__.startswith("ensemble_lab.")
        if is_ours and time.monotonic() - self.announced_at > 15:
            self.announced_at = time.monotonic()
            notify("Compiling the tree engine. This takes a few seconds, and the result is kept.")

    def on_end(self, ended: event.Event) -> None:
        """Numba requires this method; there is nothing to add."""


event.register("numba:compile", CompileListener())
