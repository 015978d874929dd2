"""How the engine's functions become machine code. Skip this file to follow the algorithm."""

import hashlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils, event
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from .notices import notify

__all__ = ["add_four", "aligned_empty", "inlined", "kernel", "subtract_four", "trailing_zeros"]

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


def four_at_once(instruction: str) -> Callable[..., None]:
    """Make `target[i, column:column+4] += source[j, column:column+4]` one vector instruction."""

    def generate(context: Any, builder: Any, signature: Any, values: Any) -> None:
        def address(position: int) -> Any:
            kind = signature.args[position]
            array = context.make_array(kind)(context, builder, values[position])
            index = [
                context.cast(builder, values[at], signature.args[at], types.intp)
                for at in (position + 1, 4)
            ]
            pointer = cgutils.get_item_pointer(context, builder, kind, array, index)
            return builder.bitcast(pointer, ir.VectorType(ir.DoubleType(), 4).as_pointer())

        operands = [builder.load(address(position), align=8) for position in (0, 2)]
        builder.store(getattr(builder, instruction)(*operands), address(0), align=8)

    def declare(_: Any, target: Any, i: Any, source: Any, j: Any, column: Any) -> Any:
        return types.void(target, i, source, j, column), generate

    return intrinsic(declare)


add_four, subtract_four = four_at_once("fadd"), four_at_once("fsub")
trailing_zeros: Callable[..., int] = numbers.trailing_zeros


def aligned_empty(*shape: int) -> np.ndarray:
    """An array that starts on a cache line, so that `add_four` never straddles two."""
    padded = np.empty(int(np.prod(shape)) + 8)
    skip = -padded.ctypes.data % 64 // 8
    return padded[skip : skip - 8].reshape(shape)


@cache
def announce_compiling() -> None:
    notify("Compiling the tree engine. This takes a few seconds, and the result is kept.")


class CompileListener(event.Listener):
    def on_start(self, started: event.Event) -> None:
        if started.data["dispatcher"].py_func.__module__.startswith(__package__):
            announce_compiling()

    def on_end(self, ended: event.Event) -> None:
        """Numba requires this method; there is nothing to add."""


event.register("numba:compile", CompileListener())
