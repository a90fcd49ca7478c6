"""How kernels are compiled and cached."""

import functools
import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache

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


@functools.cache
def _announce(how_often: str) -> None:
    logging.getLogger("bayes").warning(
        "bayes is compiling its kernels for this computer. This takes a few seconds, %s.", how_often
    )


class _Cache(FunctionCache):
    """A cache whose faults, such as a cut-off file or a full disk, cost only time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            if (compiled := super().load_overload(sig, target_context)) is not None:
                return compiled
        except Exception:  # unpickling a damaged file can raise anything
            with suppress(OSError):
                self.flush()
        _announce("once for each kind of work")

    def save_overload(self, sig: Any, data: Any) -> None:
        with suppress(Exception):
            super().save_overload(sig, data)


class _NoCache(NullCache):
    def load_overload(self, sig: Any, target_context: Any) -> None:
        _announce("on every run until NUMBA_CACHE_DIR names a folder that can be written")


def kernel(function: Callable[..., Any]) -> Any:
    """Compile a function that Python calls, releasing the GIL."""
    # Numba notices a change to the kernel's own file only, so the cache's name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = _njit(nogil=True, **_OPTIONS)(function)
    try:
        compiled._cache = _Cache(function)  # what `cache=True` does
    except RuntimeError:  # no folder can be written
        compiled._cache = _NoCache()
    return compiled


def helper(function: Callable[..., Any]) -> Any:
    """Compile a function that only kernels call."""
    return _njit(no_cpython_wrapper=True, **_OPTIONS)(function)
