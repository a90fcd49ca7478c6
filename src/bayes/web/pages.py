"""Templates, and their wording in each language."""

import functools
import tomllib
from pathlib import Path
from typing import Any, Literal

import jinja2

Language = Literal["en", "zh"]
HOME = Path(__file__).parent


class Wording:
    """`say("rows", n=3)` is a phrase of wording/*.toml. Of two forms, `n` chooses."""

    def __init__(self, language: Language) -> None:
        self.language = language
        self.phrases = tomllib.loads((HOME / "wording" / f"{language}.toml").read_text("utf-8"))

    def __call__(self, key: str, **values: Any) -> str:
        phrase = self.phrases[key]
        return (phrase if isinstance(phrase, str) else phrase[int(values["n"] != 1)]).format(
            **values
        )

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
