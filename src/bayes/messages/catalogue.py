"""One folder for each language, with one file for each part of the product."""

import functools
import os
from typing import Any, Literal

Language = Literal["en", "zh"]


@functools.cache
def entries(language: Language, part: str) -> dict[str, Any]:
    import tomllib  # not before there is something to say

    path = os.path.join(os.path.dirname(__file__), language, f"{part}.toml")  # noqa: PTH118, PTH120
    with open(path, "rb") as file:  # noqa: PTH123 (pathlib would slow `import bayes`)
        return tomllib.load(file)


def entry(language: Language, code: str) -> str | list[str]:
    part, *keys = code.split(".")
    found: Any = entries(language, part)
    for key in keys:
        found = found[key]
    return found
