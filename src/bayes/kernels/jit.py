"""How kernels are compiled and cached."""

import functools
import logging
import zlib
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numba
from numba.core import event

# Numba's casts. Its own types cannot be told to a type checker, so a 64-bit hash is `Bits`.
float32: Any = numba.float32
int64: Any = numba.int64
uint64: Any = numba.uint64
Bits = Any
_njit: Any = numba.njit

# Without the runtime there are no reference counts in inner loops, and compiling is quicker.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
}
_SOURCES = zlib.crc32(b"".join(p.read_bytes() for p in sorted(Path(__file__).parent.glob("*.py"))))
_uncached: list[str] = []  # kernels that had nowhere to write their cache


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, releasing the GIL."""
    # Numba notices a change to the kernel's own file only, so the cache's name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    try:
        return _njit(nogil=True, cache=True, **_OPTIONS)(function)
    except RuntimeError:
        _uncached.append(function.__name__)
        return _njit(nogil=True, **_OPTIONS)(function)


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _njit(no_cpython_wrapper=True, **_OPTIONS)(function)


@functools.cache
def _announce() -> None:
    logging.getLogger("bayes").warning(
        "bayes is compiling its kernels for this computer. This takes a few seconds, %s",
        "on every run until NUMBA_CACHE_DIR names a folder that can be written."
        if _uncached
        else "once for each kind of work.",
    )


class _Announcer(event.Listener):
    def on_start(self, event: Any) -> None:
        if event.data["dispatcher"].py_func.__module__.startswith("bayes."):
            _announce()

    def on_end(self, event: Any) -> None:
        pass


event.register("numba:compile", _Announcer())
