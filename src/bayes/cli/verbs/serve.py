"""bayes serve"""

import socket
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from bayes.cli.options import MinConfidence, ModelPath, NoNeutral, Threads, open_model
from bayes.cli.output import note
from bayes.errors import BayesError
from bayes.messages import Message


def serve(
    *,
    model: ModelPath = None,
    no_neutral: NoNeutral = False,
    host: Annotated[str, Parameter(metavar="ADDRESS")] = "127.0.0.1",
    port: Annotated[int, Parameter(metavar="N")] = 8000,
    token: Annotated[str | None, Parameter(metavar="SECRET", env_var="BAYES_TOKEN")] = None,
    min_confidence: MinConfidence = None,
    threads: Threads = None,
) -> None:
    """Start the web page and the HTTP API. Ctrl-C stops them.

    Parameters
    ----------
    host
        The address to listen on. Any but this computer's own needs a token.
    port
        The port to listen on; 0 takes a free one.
    token
        A secret that every request must send.
    """
    try:
        import uvicorn

        from bayes.web.server import create_app
    except ModuleNotFoundError as error:
        raise BayesError(Message("cli.no_server", module=error.name)) from error

    classifier = open_model(model, min_confidence, threads, no_neutral)
    app = create_app(classifier, name=model and Path(model).name, host=host, token=token)
    six = ":" in host
    try:
        listener = socket.create_server(
            (host, port), family=socket.AF_INET6 if six else socket.AF_INET
        )
    except (OSError, OverflowError) as error:
        raise BayesError(Message("cli.cannot_listen", host=host, port=port, cause=error)) from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each answer waits 40 ms
    address = f"[{host}]" if six else host
    note(Message("cli.serving", host=address, port=listener.getsockname()[1]))
    # The access log would hold file and column names, and the keys of trained models.
    config = uvicorn.Config(app, log_level="warning", access_log=False, timeout_graceful_shutdown=3)
    uvicorn.Server(config).run([listener])
