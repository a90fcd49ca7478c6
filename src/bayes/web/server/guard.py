"""Who may talk to the server."""

import functools
import hmac
import ipaddress
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from bayes.messages import Message
from bayes.web.server.replies import refusal


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


@functools.lru_cache(maxsize=16)
def _names_loopback(header: bytes) -> bool:
    try:
        return b"@" not in header and is_loopback(urlsplit("//" + header.decode()).hostname or "")
    except ValueError:
        return False


class Guard:
    """Keeps out other sites' pages, which a browser would let call a local server.

    With a token any Host will do, since such a page does not know the token.
    """

    def __init__(self, app: ASGIApp, token: str | None) -> None:
        self._app, self._token = app, token and token.encode()

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = self._refusal(scope) if scope["type"] == "http" else None
        await (refused or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        headers = dict(scope["headers"])
        host, origin = headers.get(b"host", b"").lower(), headers.get(b"origin")
        if not self._token and not _names_loopback(host):
            return refusal(403, Message("page.foreign_host"), Headers(scope=scope))
        if origin is not None and origin.lower() not in (b"http://" + host, b"https://" + host):
            return refusal(403, Message("page.foreign_origin"), Headers(scope=scope))
        # The page's own files hold no data, and a browser cannot send a token when it opens them.
        if self._token and scope["path"] != "/" and not scope["path"].startswith("/static/"):
            scheme, _, given = headers.get(b"authorization", b"").partition(b" ")
            if scheme.lower() != b"bearer" or not hmac.compare_digest(given.strip(), self._token):
                scheme_wanted = {"WWW-Authenticate": "Bearer"}
                return refusal(401, Message("page.no_token"), Headers(scope=scope), scheme_wanted)
        return None
