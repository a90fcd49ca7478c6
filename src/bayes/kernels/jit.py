"""How kernels are compiled and cached, and the two LLVM instructions that Numba does not offer."""

import functools
import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from llvmlite import ir
from numba.core import cgutils, event
from numba.extending import intrinsic

# Numba's casts. Its own types cannot be told to a type checker, so a 64-bit hash is `Bits`.
float32: Any = numba.float32
int64: Any = numba.int64
uint64: Any = numba.uint64
Bits = Any
_njit: Any = numba.njit
_intrinsic: Any = intrinsic

# Without the runtime there are no reference counts in inner loops, and compiling is quicker.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, releasing the GIL."""
    # Numba notices a change to the kernel's own file only, so the cache's name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return _njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:  # nowhere to write the cache
        return _njit(nogil=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _njit(no_cpython_wrapper=True, **_OPTIONS)(function)


@_intrinsic
def prefetch(_context: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]` into the cache."""

    def generate(context: Any, builder: Any, _signature: Any, args: Any) -> Any:
        data = context.make_array(array)(context, builder, args[0]).data
        address = builder.bitcast(builder.gep(data, [args[1]]), cgutils.voidptr_t)
        shape = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
        call = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(call, [address, *map(cgutils.int32_t, (0, 3, 1))])
        return context.get_dummy_value()

    return numba.void(array, index), generate


@_intrinsic
def stack_floats(_context: Any, like: Any) -> Any:
    """A pointer to `len(like)` floats on the stack, which LLVM then keeps in registers."""

    def generate(_context: Any, builder: Any, _signature: Any, _args: Any) -> Any:
        return cgutils.alloca_once(builder, ir.FloatType(), size=like.count)

    return numba.types.CPointer(numba.float32)(like), generate


@functools.cache
def _announce() -> None:
    logging.getLogger("bayes").warning(
        "bayes is compiling its kernels for this computer. This takes a few seconds, once."
    )


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("bayes."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
