"""The web page and the HTTP API. They need the extra `serve`."""

from bayes.web.server.app import create_app

__all__ = ["create_app"]
