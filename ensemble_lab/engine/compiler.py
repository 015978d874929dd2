"""How the engine's functions become machine code. Skip this file to follow the algorithm."""

import hashlib
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from llvmlite import ir
from numba import njit, prange, types
from numba.core import cgutils, event
from numba.cpython.unsafe import numbers
from numba.extending import intrinsic

from .notices import notify

# Compiled code never allocates, so it can do without Numba's costly reference counts (_nrt).
OPTIONS: dict[str, Any] = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}
INNER: dict[str, Any] = {"no_cpython_wrapper": True}
SOURCES = b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py")))
FINGERPRINT = hashlib.sha256(SOURCES).hexdigest()[:8]


def kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    """Compile a function that Python calls: cached on disk, and free to run on threads."""
    # Numba notices edits to the function's own file only. Its cache goes by name, so this
    # makes an edit anywhere in the engine count.
    function.__qualname__ += f"_{FINGERPRINT}"
    return njit(cache=True, nogil=True, **OPTIONS)(function)


def compiled(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    """Compile a function that only kernels call."""
    return njit(**OPTIONS, **INNER, **options)(function)


def inlined(function: Callable[..., Any]) -> Callable[..., Any]:
    """Like `compiled`, but pasted into its callers, so that calls are free."""
    return compiled(function, forceinline=True)


def shared_out(function: Callable[..., None]) -> Callable[..., None]:
    """Turn `function(share, n_shares, ...)` into `function(team, n_shares, ...)`, which does all.

    If the team is None the shares are done in turn, and Numba's threads are never even loaded.
    """
    one_share = compiled(function)

    def side_by_side(n_shares: int, *arguments: Any) -> None:
        for share in prange(n_shares):
            one_share(np.int64(share), n_shares, *arguments)

    def all_shares(team: int | None, n_shares: int, *arguments: Any) -> None:
        if team is not None:  # noqa: SIM102 (Numba drops a branch only if this test stands alone)
            if n_shares > 1:
                on_threads(n_shares, *arguments)
                return
        for share in range(n_shares):
            one_share(share, n_shares, *arguments)

    for made in (side_by_side, all_shares):
        made.__qualname__ += f"_{function.__name__}"  # machine code is linked by name
    on_threads = njit(parallel=True, **INNER)(side_by_side)
    return inlined(all_shares)


def address_of(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """A pointer to array[i, j], where these are an intrinsic's first three arguments."""
    kind = signature.args[0]
    array = context.make_array(kind)(context, builder, values[0])
    index = [context.cast(builder, values[p], signature.args[p], types.intp) for p in (1, 2)]
    return cgutils.get_item_pointer(context, builder, kind, array, index)


Four = tuple[float, float, float, float]
FOUR = ir.VectorType(ir.DoubleType(), 4)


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


four: Callable[..., Four] = intrinsic(declare_four)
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
