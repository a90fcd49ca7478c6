"""Kernels are plain functions, which are interpreted until compiling them pays.

Loading Numba takes as long as interpreting about `_ALLOWANCE` steps. So a process interprets until
the next call would take it past that many, and from then on runs every kernel compiled. Steps are
estimated and not timed, so the same program gives the same bits on every run.
"""

import functools
import logging  # noqa: F401  # first, so that a fork waits for `_loading` before it locks logging
import os
import threading
from collections.abc import Callable
from typing import Any

import numpy as np

# Casts that Numba reads too. Their types cannot be told to a type checker, so a hash is `Bits`.
float32: Any = np.float32
float64: Any = np.float64
int64: Any = np.int64
uint64: Any = np.uint64
Bits = Any

_ALLOWANCE = 300_000  # a step is about a microsecond
_CALL = 100  # the steps of any call
_left = _ALLOWANCE

# Held while a kernel loads. A child that was forked then would wait for ever on Numba's locks.
_loading = threading.RLock()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(
        before=_loading.acquire, after_in_parent=_loading.release, after_in_child=_loading.release
    )


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles a kernel once for arrays that can be written, and again for the others."""
    view = array.view()
    view.flags.writeable = False
    return view


def affords(steps: int) -> bool:
    """Whether work of this many steps would be interpreted."""
    return steps + _CALL <= _left


def stop_interpreting() -> None:
    """Run every kernel compiled from now on."""
    global _left
    _left = 0


def _spend(steps: int) -> bool:
    global _left
    if not affords(steps):
        return False
    _left -= steps + _CALL
    return True


def interpretable(steps: Callable[..., Any] | None) -> Callable[[Callable[..., Any]], Any]:
    """A kernel that may be interpreted. `steps` estimates the work from the same arguments."""

    def decorate(function: Callable[..., Any]) -> Any:
        compiled = None

        @functools.wraps(function)
        def run(*arguments: Any) -> Any:
            nonlocal compiled
            if _left and steps and _spend(int(steps(*arguments))):
                with np.errstate(all="ignore"):  # hashes wrap around
                    return function(*arguments)
            if compiled is not None:
                return compiled(*arguments)
            stop_interpreting()
            with _loading:
                from bayes.kernels.compiling.compiler import compile_kernel

                result = compile_kernel(function)(*arguments)
                compiled = compile_kernel(function)
            return result

        return run

    return decorate


def kernel(function: Callable[..., Any]) -> Any:
    """A function that Python calls, and that always runs compiled."""
    return interpretable(None)(function)


def inlined(function: Any) -> Any:
    """A helper that mostly calls others. As a function, it would have them all optimised again."""
    function.inline = "always"
    return function


def helper(function: Callable[..., Any]) -> Any:
    """A function that is compiled into the kernels that call it. Python may call it as it is."""
    return function
