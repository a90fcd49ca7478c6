"""From a request's body to files in a folder, and from there to a worker process."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator, Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import anyio
import anyio.to_process
from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from bayes.files.names import free_name
from bayes.messages import Message
from bayes.web.server import request_limits
from bayes.web.server.jobs import LESSON, Job
from bayes.web.server.options import Upload
from bayes.web.server.replies import too_large

Work = Callable[[Job], Any]
_AT_ONCE = 2  # jobs; more wait their turn
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
TAKES_FILE: dict[str, Any] = {
    "openapi_extra": {"requestBody": {"required": True, "content": _FILE}}
}
_UNSAFE = re.compile(r"(?i)[^\w -]|^$|^(?=(con|prn|aux|nul|com\d|lpt\d) *$)")  # Windows' devices


async def _folder() -> AsyncIterator[Path]:
    """Removed once the response is sent, or the request has failed."""
    with tempfile.TemporaryDirectory(prefix="bayes-") as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_folder)]


def _paths(names: list[str], folder: Path) -> dict[Path, str]:
    """Harmless names, yet like the user's: good.txt and bad.txt are the labels of their texts."""
    paths: dict[Path, str] = {}
    stems: list[str] = []
    for name in names:
        ending = re.search(r"(?ai)(\.[a-z]{1,8})?(\.gz)?\Z", name)
        assert ending
        stems.append(free_name(_UNSAFE.sub("_", name[: ending.start()][:50]), stems))
        paths[folder / (stems[-1] + ending[0].lower())] = name
    return paths


async def _save(chunks: AsyncIterator[bytes], sizes: dict[Path, int | None]) -> None:
    """Cut the body into files. One without a size takes all the rest."""
    rest = b""
    for path, size in sizes.items():
        async with await anyio.open_file(path, "wb") as file:
            while size != 0 and (rest := rest or await anext(chunks, b"")):
                part = rest[:size]
                await file.write(part)
                rest, size = rest[len(part) :], size and size - len(part)
        if size:
            raise HTTPException(400, Message("page.bad_sizes"))
    if rest or await anext(chunks, b""):
        raise HTTPException(400, Message("page.bad_sizes"))


async def receive(
    request: Request, options: Upload, folder: Path, most: int | None = None
) -> dict[Path, str]:
    """Each uploaded file, with the user's name for it."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise HTTPException(415, Message("page.multipart"))
    sizes: list[int | None] = [*options.size] or [None]
    if len(sizes) != len(options.name):
        raise HTTPException(400, Message("page.bad_sizes"))
    if (lesson := getattr(options, "lesson", 0)) > request_limits.BODY_BYTES:
        raise too_large(request_limits.BODY_BYTES)
    (files := folder / "files").mkdir()
    uploads = _paths(options.name, files)
    chunks = request_limits.body_chunks(request, (most or request_limits.UPLOAD_BYTES) + lesson)
    await _save(chunks, {folder / LESSON: lesson} | dict(zip(uploads, sizes, strict=True)))
    return uploads


async def _while_connected(request: Request, work: Coroutine[Any, Any, Any]) -> Any:
    """The work's result. If the client goes first, the work is cancelled."""
    task = asyncio.create_task(work)
    gone = asyncio.ensure_future(request.receive())  # after the body, nothing else can come
    try:
        await asyncio.wait([task, gone], return_when=asyncio.FIRST_COMPLETED)
        if not task.done():
            raise ClientDisconnect
        return task.result()
    finally:
        gone.cancel()
        task.cancel()
        await asyncio.wait([task])  # its process must end before its folder goes


class Workers:
    """Jobs of one kind take turns. Those of another kind do not wait for them."""

    def __init__(self) -> None:
        self._turns = anyio.Semaphore(_AT_ONCE)

    async def _in_turn(self, job: Job, work: Work) -> Any:
        async with self._turns:
            try:
                return await anyio.to_process.run_sync(job.run, work, cancellable=True)
            except KeyboardInterrupt:  # Ctrl-C reaches the worker too
                raise asyncio.CancelledError from None

    async def run(self, request: Request, job: Job, work: Work) -> Any:
        try:
            return await _while_connected(request, self._in_turn(job, work))
        except asyncio.CancelledError:
            raise HTTPException(503, Message("page.stopping")) from None
        except (anyio.BrokenWorkerProcess, MemoryError):
            raise HTTPException(500, Message("page.no_memory")) from None
