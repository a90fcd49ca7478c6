"""The command line: one thin module for each verb, imported only when it is used."""

import errno
import gc
import os
import signal
import stat
import sys
import warnings
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from cyclopts import App, CycloptsError, Parameter

from bayes import __version__
from bayes.cli.language import take_language
from bayes.cli.output import note, speech
from bayes.errors import BayesError, BayesWarning, lacks_memory
from bayes.messages import Message

VERBS = {
    "classify": "Label texts typed on the command line.",
    "predict": "Label every row of a file.",
    "train": "Train a model on labelled texts.",
    "evaluate": "Measure accuracy on labelled texts.",
    "opinions": "Label what each row says about each topic.",
    "explain": "Show why a text gets its label.",
    "info": "Show what a model is and knows.",
    "report": "Write an HTML report on a file.",
    "serve": "Start the web page and the HTTP API.",
    "learn": "Add labelled texts to a model.",
    "forget": "Take labelled texts out of a model.",
    "merge": "Add models together.",
    "audit": "Find wrong labels, repeats and leaks.",
    "compress": "Make a model small for shipping.",
}


def _cause(error: Exception) -> object:
    if lacks_memory(error):
        return Message("cli.out_of_memory")
    if isinstance(error, OSError) and error.filename:
        return Message("cli.system_error", path=error.filename, cause=error.strerror)
    return error


def _pipe_closed(error: Exception) -> bool:
    """Whether the reader of our output has gone, which Windows calls an invalid argument."""
    if isinstance(error, OSError) and error.errno == errno.EINVAL and error.filename is None:
        return stat.S_ISFIFO(os.fstat(sys.stdout.fileno()).st_mode)
    return isinstance(error, BrokenPipeError)


def _show_warning(usual: Callable[..., None], warning: Any, kind: type, *where: Any) -> None:
    """Commands print training's notes themselves. Those on a list of words have no other way."""
    if not issubclass(kind, BayesWarning):
        usual(warning, kind, *where)
    elif getattr(said := warning.args[0], "code", "").startswith("files."):
        note(said)


def run(arguments: Sequence[str]) -> int:
    """Run one command and return its exit status."""
    app = App(
        name="bayes",
        help="Sort Chinese and English texts into classes. Without -m, commands use the "
        "ready-made sentiment model. Any command takes --lang zh or --lang en for its messages.",
        version=__version__,
        default_parameter=Parameter(negative=(), json_list=False, json_dict=False),
        result_action="return_value",
        suppress_keyboard_interrupt=False,
    )
    for place, (verb, summary) in enumerate(VERBS.items()):
        app.command(f"bayes.cli.verbs.{verb}:{verb}", name=verb, help=summary, sort_key=place)
    speech.choose(None)
    try:
        language, words = take_language(arguments)
        speech.choose(language)
        if language and words[:1] == ["report"]:  # the report's own language too
            words.insert(1, f"--lang={language}")
        with warnings.catch_warnings():
            warnings.simplefilter("always", BayesWarning)
            warnings.showwarning = partial(_show_warning, warnings.showwarning)
            app(words, exit_on_error=False, print_error=False, verbose=False)
        sys.stdout.flush()
    except CycloptsError as error:
        from bayes.cli.misuse import misuse

        note(Message("cli.error", cause=misuse(error, VERBS)))
        return 2
    except Exception as error:
        if _pipe_closed(error):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # for the last flush
            return 0
        if not lacks_memory(error) and not isinstance(error, BayesError | OSError):
            raise
        note(Message("cli.error", cause=_cause(error)))
        return 2
    except KeyboardInterrupt:
        return 130
    return 0


def main() -> None:
    # OpenBLAS hangs or exits if it cannot reserve room for its threads. We need none of them, nor
    # the second copy of it that Numba would load with SciPy.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    sys.modules.setdefault("scipy", None)  # type: ignore[arg-type]
    for stream in sys.stdout, sys.stderr:
        # Windows would write a pipe or a file in its code page, which lacks most characters.
        encoding = None if stream.isatty() else "utf-8"
        stream.reconfigure(encoding=encoding, errors="backslashreplace")  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # removes drafts, as Ctrl-C does
    if hasattr(signal, "SIGHUP") and signal.getsignal(signal.SIGHUP) != signal.SIG_IGN:  # nohup
        signal.signal(signal.SIGHUP, lambda *_: signal.raise_signal(signal.SIGTERM))
    # Imports make many objects that all live to the end. Looking among them for garbage is slow.
    gc.set_threshold(10_000)
    status = run(sys.argv[1:])
    gc.freeze()
    sys.exit(status)
