"""The routes that take a file, as the request's body."""

import asyncio
import re
import tempfile
from collections.abc import AsyncIterator, Callable, Coroutine
from pathlib import Path
from typing import Annotated, Any

import anyio
import anyio.to_process
from fastapi import Depends, FastAPI, HTTPException, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from starlette.requests import ClientDisconnect

from bayes.classifier import load
from bayes.web.server import jobs, request_limits
from bayes.web.server.api import Strict
from bayes.web.server.model_cache import ModelCache

_AT_ONCE = 2  # jobs; more wait their turn
_FILE = {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}
_TAKES_FILE: dict[str, Any] = {
    "openapi_extra": {"requestBody": {"required": True, "content": _FILE}}
}


async def _folder() -> AsyncIterator[Path]:
    """Removed once the response is sent, or the request has failed."""
    with tempfile.TemporaryDirectory(prefix="bayes-") as folder:
        yield Path(folder)


Folder = Annotated[Path, Depends(_folder)]


class Download(Strict):
    model: str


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


def add_uploads(app: FastAPI, models: ModelCache) -> None:
    turns = anyio.Semaphore(_AT_ONCE)

    async def in_turn(job: jobs.Job, work: Callable[[jobs.Job], Any]) -> Any:
        async with turns:
            try:
                return await anyio.to_process.run_sync(job.run, work, cancellable=True)
            except KeyboardInterrupt:  # Ctrl-C reaches the worker too
                raise asyncio.CancelledError from None

    async def run(
        work: Callable[[jobs.Job], Any], request: Request, options: jobs.Options, folder: Path
    ) -> Any:
        if request.headers.get("content-type", "").startswith("multipart/"):
            raise HTTPException(
                415, "Send the file itself as the body, as curl --data-binary does."
            )
        key = getattr(options, "model", None)
        model = models[key]
        suffix = re.search(r"(\.[a-z]{1,8})?(\.gz)?\Z", options.name.lower())
        upload = folder / f"upload{suffix[0] if suffix else ''}"
        job = jobs.Job(upload, options, "trained.bayes" if key else models.name)
        async with await anyio.open_file(upload, "wb") as file:
            async for chunk in request_limits.body_chunks(request, request_limits.UPLOAD_BYTES):
                await file.write(chunk)
        if work is not jobs.train:
            await run_in_threadpool(model.save, job.model)
        try:
            return await _while_connected(request, in_turn(job, work))
        except asyncio.CancelledError:
            raise HTTPException(503, "The server is stopping.") from None
        except (anyio.BrokenWorkerProcess, MemoryError):
            raise HTTPException(500, "The work was stopped, perhaps for lack of memory.") from None

    @app.post("/report", summary="Report on a file", **_TAKES_FILE)
    async def report(
        request: Request, options: Annotated[jobs.ReportOptions, Query()], folder: Folder
    ) -> dict[str, Any]:
        return await run(jobs.report, request, options, folder)

    @app.post("/predict", summary="Label every row of a file", **_TAKES_FILE)
    async def predict(
        request: Request, options: Annotated[jobs.PredictOptions, Query()], folder: Folder
    ) -> FileResponse:
        output = await run(jobs.predict, request, options, folder)
        return FileResponse(output, filename=output.name)

    @app.post("/train", summary="Train a model of your own on a labelled file", **_TAKES_FILE)
    async def train(
        request: Request, options: Annotated[jobs.TrainOptions, Query()], folder: Folder
    ) -> dict[str, Any]:
        result = await run(jobs.train, request, options, folder)
        return {"model": models.add(await run_in_threadpool(load, folder / jobs.MODEL)), **result}

    @app.get("/model", summary="Download a model that /train made")
    def download(wanted: Annotated[Download, Query()], folder: Folder) -> FileResponse:
        models[wanted.model].save(folder / jobs.MODEL)
        return FileResponse(folder / jobs.MODEL, filename=jobs.MODEL)
