"""Templates, and their wording in each language."""

import functools
from pathlib import Path
from typing import Any

import jinja2

from bayes.messages import Language, Message, entries, say

HOME = Path(__file__).parent


class Wording:
    """`say("rows", n=3)` is a phrase of one part of the catalogue, or else of its common part.

    With `page`, options have the names of the page's controls.
    """

    def __init__(self, language: Language, part: str = "page", page: bool = False) -> None:
        self.language, self.part, self.page = language, part, page
        self.phrases = entries(language, "common") | entries(language, part)

    def __call__(self, key: str, **values: Any) -> str:
        return say(self.message(key, **values), self.language, self.page)

    def message(self, key: str, **values: Any) -> Message:
        own = key.partition(".")[0] in entries(self.language, self.part)
        return Message(f"{self.part if own else 'common'}.{key}", **values)

    def label(self, label: object) -> str:
        return self.phrases["labels"].get(str(label), str(label))


def percent(share: float, digits: int = 0) -> str:
    """Only none is 0%, and only all is 100%."""
    step = 10**-digits
    if 0 < share * 100 < step or 100 - step < share * 100 < 100:
        return f"<{step}%" if share < 0.5 else f">{100 - step}%"
    return f"{share:.{digits}%}"


@functools.cache
def _templates() -> jinja2.Environment:
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader([HOME / "templates", HOME / "static"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters |= {"percent": percent, "number": "{:,}".format}
    return templates


def render(template: str, say: Wording, **values: Any) -> str:
    return _templates().get_template(template).render(say=say, **values)
