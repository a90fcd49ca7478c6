"""Write a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from bayes.errors import BayesError
from bayes.messages import Message, reason


@contextmanager
def atomic_write(path: str | os.PathLike[str]) -> Iterator[BinaryIO]:
    """Yield a file that takes the place of `path` only if the block succeeds."""
    target = Path(path).expanduser()
    try:
        if target.exists() and not target.is_file():  # a device or a pipe must not be replaced
            with target.open("wb") as file:
                yield file
            return
        target = target.resolve()
        draft = target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
        try:
            with draft.open("xb") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise BayesError(
            Message("model.cannot_write", path=path, cause=reason(error.strerror or str(error)))
        ) from error


def check_writable(path: str | os.PathLike[str]) -> None:
    """Fail now, not after the long work whose result goes there."""
    target = Path(path).expanduser()
    if target.is_dir():
        raise BayesError(Message("model.is_folder", path=path))
    if not target.parent.is_dir():
        raise BayesError(Message("model.no_folder", path=path, folder=target.parent))
    device = target.exists() and not target.is_file()
    if not device and not os.access(target.resolve().parent, os.W_OK):
        raise BayesError(Message("model.read_only", path=path))
