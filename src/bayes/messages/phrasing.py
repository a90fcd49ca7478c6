"""Fill in an entry of the catalogue. Its syntax is that of `str.format`, and:

["{n} row", "{n} rows"]   the singular and the plural, chosen by n
{name!r}  {name!q}        quoted as the language quotes; !q also cuts a long value short
{why!t}                   an English phrase that is data, by the table [reasons] of common.toml
{names:, }                a list, joined by what follows the colon
{--text}  {--map:{rule}}  an option, with or without a value; on the page, the name of its control
[[this]]  [[this||that]]  this is said everywhere but on the page, and that on the page alone
"""

import re
from collections.abc import Mapping, Sequence
from string import Formatter
from typing import Any

from bayes.messages.catalogue import Language, entries, entry

_PLACES = re.compile(r"\[\[(.*?)(?:\|\|(.*?))?\]\]", re.DOTALL)
_SPACED = re.compile(r" ?(\{(?:--|option)(?:[^{}]|\{\w+\})*\}) ?")
_LONGEST = 40


def for_place(template: str, page: bool) -> str:
    return _PLACES.sub(r"\2" if page else r"\1", template)


def control(option: str, language: Language) -> str | None:
    """What the page calls an option, if it has it."""
    return entries(language, "page").get("option_" + option.lstrip("-").replace("-", "_"))


class _Option(str):
    pass


class Phrasing(Formatter):
    def __init__(self, language: Language, page: bool) -> None:
        self.language, self.page = language, page

    def __call__(self, code: str, values: Mapping[str, Any]) -> str:
        """An option is its own code."""
        if code.startswith("--"):
            return self.format_field(_Option(code), str(values["value"]))
        template = entry(self.language, code)
        if not isinstance(template, str):
            template = template[int(values["n"] != 1)]
        template = for_place(template, self.page)
        if self.page and self.language == "zh":  # which spaces an option, but not a control
            template = _SPACED.sub(r"\1", template)
        return self.vformat(template, (), values)

    def get_value(self, key: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Any:
        return _Option(key) if key.startswith("--") else kwargs[key]

    def convert_field(self, value: Any, conversion: str | None) -> Any:
        if isinstance(value, list):
            return [self.convert_field(each, conversion) for each in value]
        if conversion == "t":
            return entries(self.language, "common")["reasons"].get(value, value)
        if conversion not in ("r", "q"):
            return value
        shown, close = repr(value), ""
        if isinstance(value, str) and (marks := entry(self.language, "common.quotes")):
            shown, close = marks[0] + shown[shown.index(shown[-1]) + 1 : -1], marks[1]
        if conversion == "q" and len(shown) > _LONGEST:
            shown = shown[: _LONGEST - 1] + "…"
        return shown + close

    def format_field(self, value: Any, format_spec: str) -> str:
        if isinstance(value, list):
            return format_spec.join(map(str, value))
        if not isinstance(value, _Option):
            return format(value, format_spec)
        if not (name := self.page and control(value, self.language)):
            return f"{value} {format_spec}".rstrip()
        code = "common.control_set" if format_spec else "common.control"
        # The quotes are for a shell.
        given = re.sub(r"""^(['"])(.*)\1$""", r"\2", format_spec)
        return self(code, {"name": name, "value": given})
