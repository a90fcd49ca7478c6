"""How kernels are compiled and cached. Importing this module imports Numba."""

import functools
import gc
import logging
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from types import FunctionType
from typing import Any

import numba
from numba.core.caching import FunctionCache, NullCache
from numba.core.compiler import Compiler

from bayes.kernels.compiling import instructions, intrinsics

# Passes for what no kernel has: closures, array expressions, `with`, `raise` and `literally`.
_NEEDLESS = {
    "FindLiterallyCalls",
    "InlineClosureLikes",
    "LiteralPropagationSubPipelinePass",
    "LiteralUnroll",
    "MakeFunctionToJitFunction",
    "NopythonRewrites",
    "RewriteDynamicRaises",
    "WithLifting",
}


class _Compiler(Compiler):
    """Numba's own, made quicker."""

    def define_pipelines(self) -> Any:
        pipelines = super().define_pipelines()
        for each in pipelines:
            each.passes = [pair for pair in each.passes if pair[0].__name__ not in _NEEDLESS]
            each.finalize()
        return pipelines

    def compile_extra(self, func: Any) -> Any:
        collecting = gc.isenabled()
        gc.disable()  # which would go over Numba's many objects again and again
        try:
            return super().compile_extra(_linked(func))
        finally:
            if collecting:
                gc.enable()


_njit: Any = numba.njit
# Without the runtime there are no reference counts in inner loops, and compiling is quicker.
_OPTIONS: dict[str, Any] = {
    "_nrt": False,
    "error_model": "numpy",
    "fastmath": {"reassoc", "contract"},
    "no_cfunc_wrapper": True,
    "pipeline_class": _Compiler,
}
_SOURCES = zlib.crc32(
    b"".join(p.read_bytes() for p in sorted(Path(__file__).parents[1].rglob("*.py")))
)


@functools.cache
def _announce(how_often: str) -> None:
    logging.getLogger("bayes").warning(
        "bayes is compiling its kernels for this computer. This takes a few seconds, %s.", how_often
    )


class _Cache(FunctionCache):
    """A cache whose faults, such as a cut-off file or a full disk, cost only time."""

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        try:
            # The public method spends most of its time importing what only compiling needs.
            if (compiled := self._load_overload(sig, target_context)) is not None:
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


def _linked(function: Any) -> Any:
    """A copy of a function that calls the compiled forms of the functions that it names."""
    names = function.__globals__ | {"min": instructions.lesser, "max": instructions.greater}
    for name in function.__code__.co_names:
        if isinstance(names.get(name), FunctionType):
            names[name] = _helper(names[name])
    linked = FunctionType(function.__code__, names, None, function.__defaults__)
    linked.__qualname__ = function.__qualname__
    return linked


@functools.cache
def _helper(function: Callable[..., Any]) -> Any:
    if function.__module__ == intrinsics.__name__:
        return getattr(instructions, function.__name__)
    inline = getattr(function, "inline", "never")
    return _njit(no_cpython_wrapper=True, inline=inline, **_OPTIONS)(_linked(function))


@functools.cache
def compile_kernel(function: Any) -> Any:
    """The form that releases the GIL. Its first call loads it from the cache, or compiles it."""
    # Numba notices a change to the kernel's own file only, so the cache's name covers them all.
    function.__qualname__ += f"_{_SOURCES:08x}"
    compiled = _njit(nogil=True, **_OPTIONS)(function)
    try:
        compiled._cache = _Cache(function)  # what `cache=True` does
    except RuntimeError:  # no folder can be written
        compiled._cache = _NoCache()
    return compiled
