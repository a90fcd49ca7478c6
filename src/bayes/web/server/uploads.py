"""The routes that take files, as the request's body."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import FastAPI, Query, Request
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse

from bayes.classifier import Classifier, load
from bayes.storage import writing
from bayes.web.server import jobs, options, request_limits
from bayes.web.server.api import Strict
from bayes.web.server.model_cache import ModelCache
from bayes.web.server.replies import with_messages
from bayes.web.server.workers import TAKES_FILE, Folder, Work, Workers, receive


class Download(Strict):
    model: str


class ModelFile(Strict):
    name: options.Name = jobs.MODEL


def _hand_over(model: Classifier, path: Path) -> None:
    with path.open("wb") as file:
        writing.write(file, model.model_, model._policy, deflate=False)


def add_uploads(app: FastAPI, models: ModelCache, workers: Workers) -> None:
    async def use(work: Work, request: Request, given: options.ModelOptions, folder: Path) -> Any:
        model, name = models.named(given.model)
        job = jobs.Job(folder, await receive(request, given, folder), given, name)
        await run_in_threadpool(_hand_over, model, job.model)
        return await workers.run(request, job, work)

    async def keep(work: Work, request: Request, job: jobs.Job, name: str) -> dict[str, Any]:
        result = await workers.run(request, job, work)
        key = models.add(await run_in_threadpool(load, job.model), name)
        return {"model": key, **with_messages(result, request)}

    @app.post("/report", summary="Report on a file", **TAKES_FILE)
    async def report(
        request: Request, given: Annotated[options.ReportOptions, Query()], folder: Folder
    ) -> dict[str, Any]:
        return with_messages(await use(jobs.report, request, given, folder), request)

    @app.post("/predict", summary="Label every row of a file", **TAKES_FILE)
    async def predict(
        request: Request, given: Annotated[options.PredictOptions, Query()], folder: Folder
    ) -> FileResponse:
        output = await use(jobs.predict, request, given, folder)
        return FileResponse(output, filename=output.name)

    @app.post("/opinions", summary="A row for each text and topic", **TAKES_FILE)
    async def opinions(
        request: Request, given: Annotated[options.OpinionOptions, Query()], folder: Folder
    ) -> FileResponse:
        output = await use(jobs.opinions, request, given, folder)
        return FileResponse(output, filename=output.name)

    @app.post("/train", summary="Train a model of your own on a labelled file", **TAKES_FILE)
    async def train(
        request: Request, given: Annotated[options.TrainOptions, Query()], folder: Folder
    ) -> dict[str, Any]:
        job = jobs.Job(folder, await receive(request, given, folder), given)
        return await keep(jobs.train, request, job, "trained.bayes")

    @app.post("/model", summary="Open a model file", **TAKES_FILE)
    async def open_model(
        request: Request, file: Annotated[ModelFile, Query()], folder: Folder
    ) -> dict[str, Any]:
        given = options.Upload(name=[file.name], size=[])
        uploads = await receive(request, given, folder, request_limits.MODEL_BYTES)
        return await keep(jobs.open_model, request, jobs.Job(folder, uploads, given), file.name)

    @app.get("/model", summary="Download a model that /train made")
    def download(wanted: Annotated[Download, Query()], folder: Folder) -> FileResponse:
        models[wanted.model].save(folder / jobs.MODEL)
        return FileResponse(folder / jobs.MODEL, filename=jobs.MODEL)
