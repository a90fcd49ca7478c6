"""The routes behind labelling on the page. Each request brings the whole lesson."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.responses import FileResponse
from pydantic import Field
from pydantic_core import to_json

from bayes.messages import Language, Message, say
from bayes.teaching import marking
from bayes.teaching.answered import Answered
from bayes.teaching.asking import next_turns
from bayes.teaching.dealing import POOL, deal
from bayes.teaching.lesson import Lesson
from bayes.teaching.pupil import Pupil
from bayes.teaching.worksheet import Worksheet
from bayes.web.marks import colours
from bayes.web.server import request_limits
from bayes.web.server.api import Strict, parse
from bayes.web.server.jobs import LESSON, MODEL, Job, report_on
from bayes.web.server.options import LessonOptions, Options
from bayes.web.server.replies import with_messages
from bayes.web.server.workers import Folder, Work, Workers, receive

QUEUE = 40  # texts ahead, which last a fast user through a slow fit


class Told(Strict):
    lesson: Lesson


class Wanted(Told):
    drawn: list[str] = Field([], max_length=POOL)
    pool: list[str] = Field([], max_length=POOL)
    trend: bool = Field(False, description="Whether to fit once more, for `levelled_off`.")


class TextsOptions(Options):
    lang: Language = "en"


def _texts(job: Job) -> dict[str, Any]:
    sheet = Worksheet(list(job.uploads), job.reading)
    none = say(Message("page.worksheet.none"), job.options.lang)
    texts, lesson = sheet.texts(), sheet.lesson(none)
    return deal(texts)._asdict() | {
        "rows": len(texts),
        "columns": sheet.source.columns,
        "lesson": asdict(lesson) if lesson else {"none": none},
        "notes": list(map(job.shown, sheet.source.notes)),
    }


def _next(job: Job) -> dict[str, Any]:
    asked: Wanted = job.options
    pupil = Pupil(asked.lesson)
    return {
        "turns": next_turns(pupil, asked.drawn, asked.pool, QUEUE),
        "accuracy": marking.accuracy(asked.lesson.checks),
        "levelled_off": marking.levelled_off(pupil) if asked.trend else None,
        "multi_label": pupil.multi_label,
        "colours": colours(asked.lesson.names),
    }


def _doubts(job: Job) -> dict[str, Any]:
    doubted = marking.doubted(job.options.lesson)
    return {"answers": [{"text": text, "guess": guess} for text, guess in doubted]}


def _model(job: Job) -> None:
    Pupil(job.options.lesson).model.save(job.model)


def _opened(job: Job) -> tuple[Worksheet, Pupil]:
    lesson = Told.model_validate_json((job.folder / LESSON).read_bytes()).lesson
    return Worksheet(list(job.uploads), job.reading), Pupil(lesson)


def _file(job: Job) -> Path:
    sheet, pupil = _opened(job)
    return job.write(sheet.tables(pupil, job.options.lang or "en"), "labelled")


def _report(job: Job) -> dict[str, Any]:
    sheet, pupil = _opened(job)
    name = say(Message("page.worksheet.taught"), job.options.lang or "en")
    return report_on(job, sheet.source, Answered.of(pupil), name)


def teaching_routes(workers: Workers) -> APIRouter:
    """They serve the page alone, and may change with it."""
    routes = APIRouter(prefix="/teach", include_in_schema=False)
    quick = Workers()  # someone is waiting for each of these

    def json(result: Any) -> Response:
        return Response(to_json(result), media_type="application/json")

    async def think(work: Work, shape: type[Told], request: Request, folder: Path) -> Any:
        told = await run_in_threadpool(parse, shape, await request_limits.whole_body(request))
        return await quick.run(request, Job(folder, {}, told), work)

    async def apply(work: Work, request: Request, given: LessonOptions, folder: Path) -> Any:
        job = Job(folder, await receive(request, given, folder), given)
        await run_in_threadpool(lambda: parse(Told, (folder / LESSON).read_bytes()))
        return await workers.run(request, job, work)

    @routes.post("/texts")
    async def texts(
        request: Request, given: Annotated[TextsOptions, Query()], folder: Folder
    ) -> Response:
        job = Job(folder, await receive(request, given, folder), given)
        result = with_messages(await workers.run(request, job, _texts), request)
        return await run_in_threadpool(json, result)

    @routes.post("/next")
    async def next_texts(request: Request, folder: Folder) -> Response:
        return json(await think(_next, Wanted, request, folder))

    @routes.post("/doubts")
    async def doubts(request: Request, folder: Folder) -> Response:
        return json(await think(_doubts, Told, request, folder))

    @routes.post("/model")
    async def model(request: Request, folder: Folder) -> FileResponse:
        await think(_model, Told, request, folder)
        return FileResponse(folder / MODEL, filename=MODEL)

    @routes.post("/file")
    async def file(
        request: Request, given: Annotated[LessonOptions, Query()], folder: Folder
    ) -> FileResponse:
        output = await apply(_file, request, given, folder)
        return FileResponse(output, filename=output.name)

    @routes.post("/report")
    async def report(
        request: Request, given: Annotated[LessonOptions, Query()], folder: Folder
    ) -> Response:
        return json(await apply(_report, request, given, folder))

    return routes
