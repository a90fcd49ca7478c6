"""The application: its page, its routes and its errors."""

import mimetypes

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import HTMLResponse, JSONResponse
from fastapi.staticfiles import StaticFiles
from starlette.requests import ClientDisconnect

from bayes import __version__
from bayes.classifier import Classifier
from bayes.errors import BayesError
from bayes.web.pages import HOME, Language, Wording, render
from bayes.web.server import request_limits
from bayes.web.server.api import add_api
from bayes.web.server.guard import Guard, is_loopback
from bayes.web.server.model_cache import ModelCache
from bayes.web.server.uploads import add_uploads

_PAGE_HEADERS = {
    # Inline styles are for the report, whose frame inherits this policy.
    "Content-Security-Policy": "default-src 'self'; style-src 'self' 'unsafe-inline'; "
    "img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Vary": "Accept-Language",
}


async def _bad_input(request: Request, error: Exception) -> Response:
    if not isinstance(error, RequestValidationError):
        return JSONResponse({"detail": str(error)}, 400)
    first = error.errors()[0]
    where = ".".join(map(str, first["loc"])) or "The body"
    return JSONResponse({"detail": f"{where}: {first['msg']}. See /openapi.json."}, 422)


def create_app(
    model: Classifier, *, name: str | None = None, host: str = "127.0.0.1", token: str | None = None
) -> FastAPI:
    """An ASGI application for `model`, which is to listen on `host`. `name` is for the page."""
    if not token and not is_loopback(host):
        raise BayesError(
            f"Other computers could reach --host {host!r}, so it needs a token. "
            "Set BAYES_TOKEN to a long secret, or pass --token."
        )
    model.explain("warm")  # loads the kernels before the first request
    # FastAPI's documentation pages load their scripts from the network.
    app = FastAPI(title="bayes", version=__version__, docs_url=None, redoc_url=None)
    app.add_middleware(Guard, token=token)
    for kind in (BayesError, RequestValidationError, ClientDisconnect):
        app.add_exception_handler(kind, _bad_input)
    models = ModelCache(model, name)
    add_api(app, models)
    add_uploads(app, models)
    # Windows takes these types from its registry, and a browser refuses a script sent as text.
    mimetypes.add_type("text/javascript", ".js")
    mimetypes.add_type("text/css", ".css")
    app.mount("/static", StaticFiles(directory=HOME / "static"))

    @app.get("/", include_in_schema=False)
    def page(request: Request, lang: Language | None = None) -> HTMLResponse:
        chinese = request.headers.get("accept-language", "").lower().startswith("zh")
        say = Wording(lang or ("zh" if chinese else "en"))
        facts = {
            "ready_made": name is None,
            "locked": bool(token),
            "most": request_limits.UPLOAD_BYTES,
        }
        return HTMLResponse(render("page.html", say, **facts), headers=_PAGE_HEADERS)

    return app
