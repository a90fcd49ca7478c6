"""Errors and notes as JSON: in English for programs, and in the visitor's language for the page."""

from collections.abc import Mapping
from typing import Any

from fastapi import HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from starlette.datastructures import Headers
from starlette.exceptions import HTTPException as AnyHTTPException

from bayes.errors import BayesError
from bayes.messages import Language, Message, Question, say


def language_of(headers: Headers) -> Language:
    return "zh" if headers.get("accept-language", "").lower().startswith("zh") else "en"


def _plain(value: Any) -> Any:
    if isinstance(value, Message):
        given = value.values.items()
        values = {name: _plain(each) for name, each in given if not isinstance(each, Question)}
        return {"code": value.code, "values": values}
    if isinstance(value, list | tuple):
        return list(map(_plain, value))
    if isinstance(value, float):
        return value if abs(value) < float("inf") else str(value)
    return value if isinstance(value, int | None) else _text(value)


def _text(value: object) -> str:
    return str(value).encode(errors="replace").decode()


def described(said: str, language: Language) -> dict[str, Any]:
    """`message` names the page's controls where the English `str` names options."""
    message = _text(say(said, language, page=True))
    if not isinstance(said, Message):
        return {"code": None, "values": {}, "message": message, "questions": []}
    questions = [
        {
            "option": question.option.lstrip("-").replace("-", "_"),
            "choices": [
                {"value": _text(value), "samples": list(map(_text, samples))}
                for value, samples in question.choices.items()
            ],
        }
        for question in said.questions
    ]
    return _plain(said) | {"message": message, "questions": questions}


def with_messages(result: dict[str, Any], request: Request) -> dict[str, Any]:
    language = language_of(request.headers)
    return result | {"messages": [described(note, language) for note in result["notes"]]}


def refusal(
    status: int, said: str, asked: Headers, headers: Mapping[str, str] | None = None
) -> JSONResponse:
    body = {"detail": _text(said)} | described(said, language_of(asked))
    return JSONResponse(body, status, headers)


def _cause(error: Exception) -> tuple[int, str]:
    if isinstance(error, AnyHTTPException):
        return error.status_code, error.detail
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        if isinstance(own := first.get("ctx", {}).get("error"), BayesError):
            return _cause(own)
        where = ".".join(map(str, first["loc"])) or Message("page.the_body")
        return 422, Message("page.bad_request", where=where, cause=first["msg"])
    return 400, error.args[0] if error.args else ""


async def refuse(request: Request, error: Exception) -> Response:
    return refusal(*_cause(error), request.headers, getattr(error, "headers", None))


def too_large(most: int) -> HTTPException:
    return HTTPException(413, Message("page.too_large", most=most >> 20))
