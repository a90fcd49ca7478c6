"""Which language the command line speaks."""

import os
import sys
from collections.abc import Sequence
from typing import get_args

from bayes.errors import BayesError
from bayes.messages import Language, Message, listing

_CHINESE = 0x04  # Windows' primary language identifier


def users_language() -> Language:
    """By the variables that gettext reads, in its order; without them, by Windows' own setting."""
    locale = next(filter(None, map(os.environ.get, ["LC_ALL", "LC_MESSAGES", "LANG"])), "")
    if locale.partition(".")[0] in ("C", "POSIX"):
        return "en"
    if name := os.environ.get("LANGUAGE") or locale:
        return "zh" if name.startswith("zh") else "en"
    if sys.platform == "win32":
        import ctypes

        if ctypes.windll.kernel32.GetUserDefaultUILanguage() & 0x3FF == _CHINESE:
            return "zh"
    return "en"


def take_language(arguments: Sequence[str]) -> tuple[Language | None, list[str]]:
    """The value of --lang, and the other arguments. The parser's own errors need it beforehand."""
    chosen, rest, words = None, list[str](), iter(arguments)
    for word in words:
        name, joined, value = word.partition("=")
        if word == "--":
            rest += [word, *words]
        elif name != "--lang":
            rest.append(word)
        elif (chosen := value if joined else next(words, "")) not in get_args(Language):
            choices = listing(get_args(Language))
            raise BayesError(Message("cli.bad_choice", value=chosen, name=name, choices=choices))
    return chosen, rest  # type: ignore[return-value]
