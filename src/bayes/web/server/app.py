"""The application: its page, its routes and its errors."""

import mimetypes
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from bayes import __version__
from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.kernels.compiling import jit
from bayes.messages import Language, Message
from bayes.teaching.dealing import DRAWN, POOL, POOL_CHARACTERS
from bayes.teaching.lesson import MOST_CATEGORIES
from bayes.web.pages import HOME, Wording, render
from bayes.web.server import request_limits
from bayes.web.server.api import add_api
from bayes.web.server.guard import Guard, is_loopback
from bayes.web.server.model_cache import ModelCache
from bayes.web.server.options import MOST_FILES
from bayes.web.server.replies import language_of, refuse
from bayes.web.server.teach import QUEUE, teaching_routes
from bayes.web.server.uploads import add_uploads
from bayes.web.server.workers import Workers

_PAGE_HEADERS = {
    # Inline styles are for the report, whose frame inherits this policy.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Vary": "Accept-Language",
}


class _PageFiles(StaticFiles):
    def file_response(self, *given: Any, **more: Any) -> Response:
        """A browser must not mix the scripts of two releases."""
        response = super().file_response(*given, **more)
        response.headers["Cache-Control"] = "no-cache"
        return response


def create_app(
    model: Classifier, *, name: str | None = None, host: str = "127.0.0.1", token: str | None = None
) -> FastAPI:
    """An ASGI application for `model`, which is to listen on `host`. `name` is for the page."""
    if not token and not is_loopback(host):
        raise BayesError(Message("page.needs_token", host=host))
    jit.stop_interpreting()
    model.explain("warm")  # loads the kernels before the first request
    # FastAPI's documentation pages load their scripts from the network.
    app = FastAPI(title="bayes", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    for kind in (BayesError, HTTPException, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, refuse)
    models = ModelCache(model, name)
    add_api(app, models)
    add_uploads(app, models, workers := Workers())
    app.include_router(teaching_routes(workers))
    # Windows takes these types from its registry, and a browser refuses a script sent as text.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", _PageFiles(directory=HOME / "static"))

    @app.get("/", include_in_schema=False)
    def page(request: Request, lang: Language | None = None) -> HTMLResponse:
        say = Wording(lang or language_of(request.headers), page=True)
        limits = {
            "upload": request_limits.UPLOAD_BYTES,
            "model": request_limits.MODEL_BYTES,
            "files": MOST_FILES,
            "categories": MOST_CATEGORIES,
            "queue": QUEUE,
            "drawnEvery": DRAWN,
            "pool": POOL,
            "poolCharacters": POOL_CHARACTERS,
        }
        html = render("page.html", say, ready_made=name is None, locked=bool(token), limits=limits)
        return HTMLResponse(html, headers=_PAGE_HEADERS)

    return app
