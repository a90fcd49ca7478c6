"""The JSON API: texts in, answers out."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Annotated, Any, TypeVar

from fastapi import FastAPI, HTTPException, Query, Request, Response
from fastapi.concurrency import run_in_threadpool
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ConfigDict, Field, StrictFloat, ValidationError
from pydantic_core import to_json

from bayes.answers.label_predictions import LabelPrediction
from bayes.answers.predictions import Prediction
from bayes.classifier import Classifier, from_model
from bayes.messages import Message
from bayes.model.labelled.classes import Label
from bayes.web.marks import colours, marks
from bayes.web.server import request_limits
from bayes.web.server.model_cache import ModelCache

Shape = TypeVar("Shape", bound=BaseModel)
_QUICK_BYTES = 2048  # less is answered sooner than a thread could be woken
_AT_ONCE = 1024  # predictions written without letting other requests in


class Strict(BaseModel):
    """Refuses unknown keys, so that a misspelt option is not ignored."""

    model_config = ConfigDict(extra="forbid")


class Choice(Strict):
    model: str | None = None


class Asking(Strict):
    min_confidence: Annotated[
        StrictFloat | dict[str, StrictFloat] | None,
        Field(description="For all labels, or by label. It replaces the model's own."),
    ] = None

    def of(self, model: Classifier) -> Classifier:
        """The model as this request wants it. Others share the original, which stays as it is."""
        if self.min_confidence is None:
            return model
        settings = model.get_params() | {"min_confidence": self.min_confidence}
        return from_model(model.model_).set_params(**settings)


class Texts(Asking):
    texts: Annotated[list[str | None], Field(fail_fast=True, examples=[["这手机真不错"]])]


class Text(Asking):
    text: Annotated[str, Field(examples=["屏幕不好"])]
    label: Annotated[Label | None, Field(description="The label to explain.")] = None


class Answers(BaseModel):
    predictions: list[Prediction | LabelPrediction]


def parse(shape: type[Shape], given: bytes | dict[str, str]) -> Shape:
    try:
        if isinstance(given, bytes):
            return shape.model_validate_json(given)
        return shape.model_validate(given)
    except ValidationError as error:
        raise RequestValidationError(error.errors(include_input=False)) from None


def _classify(model: Classifier, body: bytes) -> bytes:
    asked = parse(Texts, body)
    model, texts = asked.of(model), asked.texts
    if len(texts) == 1:
        return to_json({"predictions": [model.classify(texts[0])]})
    most = min(request_limits.TEXTS, request_limits.PROBABILITIES // len(model.model_.labels))
    if len(texts) > most:
        raise HTTPException(413, Message("page.many_texts", n=len(texts), most=most))
    answers = model.classify_many(texts)
    parts = (to_json(list(answers[at : at + _AT_ONCE])) for at in range(0, len(texts), _AT_ONCE))
    return b'{"predictions":[%b]}' % b",".join(part[1:-1] for part in parts)


def _explain(model: Classifier, body: bytes) -> bytes:
    asked, most = parse(Text, body), request_limits.EXPLAINED_CHARACTERS
    if len(asked.text) > most:
        raise HTTPException(413, Message("page.long_text", most=most))
    why, labels = asked.of(model).explain(asked.text, asked.label), model.model_.labels
    return to_json(
        asdict(why)
        | {
            "log_odds": why.log_odds,
            "marks": [mark._asdict() for mark in marks(why)],
            "colours": dict(zip(labels, colours(labels), strict=True)),
        }
    )


def add_api(app: FastAPI, models: ModelCache) -> None:
    def post(path: str, shape: type[BaseModel], work: Callable[..., bytes], **about: Any) -> None:
        # The request is read here, not by FastAPI, so that a large one is parsed in a thread.
        async def endpoint(request: Request) -> Response:
            asked = request.scope["query_string"]
            model = models[parse(Choice, dict(request.query_params)).model if asked else None]
            body = await request_limits.whole_body(request)
            quick = len(body) < _QUICK_BYTES
            answer = work(model, body) if quick else await run_in_threadpool(work, model, body)
            return Response(answer, media_type="application/json")

        content = {"application/json": {"schema": shape.model_json_schema()}}
        described = {
            "requestBody": {"required": True, "content": content},
            "parameters": [{"name": "model", "in": "query", "schema": {"type": "string"}}],
        }
        # The plain route answers, without the cost of FastAPI's; that one gives the description.
        app.add_route(path, endpoint, ["POST"], include_in_schema=False)
        app.post(path, name=path[1:], openapi_extra=described, **about)(endpoint)

    post("/classify", Texts, _classify, summary="Label texts", response_model=Answers)
    post("/explain", Text, _explain, summary="Show why a text gets its label")

    @app.get("/info", summary="Show what the model is and knows")
    def info(choice: Annotated[Choice, Query()]) -> dict[str, Any]:
        return models[choice.model].info()

    @app.get("/health", summary="Check that the server answers")
    async def health(request: Request) -> dict[str, str]:
        parse(Strict, dict(request.query_params))
        return {"status": "ok"}
