"""Operations that compile to a few LLVM instructions: see `kernels.compiling.instructions`.

These bodies say what each one means, and run when a kernel is interpreted.
"""

from typing import Any

import numpy as np
from numpy import ndarray


def prefetch(array: ndarray, index: Any) -> None:
    """Start loading `array[index]` into the cache."""


def select(condition: Any, yes: Any, no: Any) -> Any:
    """A choice in the type of `yes`, which is never compiled to a branch."""
    return yes if condition else type(yes)(no)


def least_xor(array: ndarray, start: Any, value: Any) -> Any:
    """The least of eight uint64, each XORed with `value`."""
    return (array[start : start + 8] ^ value).min()


def as_uint32(array: ndarray) -> Any:
    """The bits of a flat, contiguous array."""
    return array.view(np.uint32)


def stack_floats(like: tuple[int, ...]) -> Any:
    """Floats on the stack, which LLVM then keeps in registers."""
    return np.empty(len(like), np.float32)


def add_scaled(
    target: ndarray, at: Any, source: ndarray, start: Any, factor: Any, like: tuple[int, ...]
) -> None:
    """Add `len(like)` floats, as one vector."""
    target[at:][: len(like)] += np.float32(factor) * source[start:][: len(like)]


def multiply(
    target: ndarray, left: ndarray, right: ndarray, start: Any, like: tuple[int, ...]
) -> None:
    """Multiply `len(like)` floats, as one vector."""
    target[: len(like)] = left[: len(like)] * right[start:][: len(like)]
