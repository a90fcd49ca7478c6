"""The parser's complaints in a user's words, with the fix."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import get_args

import cyclopts

from bayes.messages import Message, listing, sentences


def misuse(error: cyclopts.CycloptsError, verbs: Iterable[str]) -> Message:
    command = " ".join(["bayes", *(error.command_chain or ())])
    return sentences(*_causes(error, command, verbs), Message("cli.see_help", command=command))


def _meant(typed: str, known: Iterable[str]) -> list[Message]:
    return [Message("cli.meant", name=name) for name in get_close_matches(typed, list(known), 1)]


def _causes(error: cyclopts.CycloptsError, command: str, verbs: Iterable[str]) -> Iterable[str]:
    unused, name = error.unused_tokens or [], error.argument.name if error.argument else ""
    match error:
        case cyclopts.UnknownCommandError():
            yield Message("cli.unknown_command", name=unused[0])
            yield from _meant(unused[0], verbs)
        case cyclopts.UnknownOptionError(token=token, argument_collection=known):
            typed = token.keyword or token.value
            yield Message("cli.unknown_option", name=typed)
            yield from _meant(typed, [name for each in known if each.parse for name in each.names])
            if command.endswith(("classify", "explain")):
                yield Message("cli.dash_text")
        case cyclopts.MissingArgumentError(keyword=None):
            yield Message("cli.needs", command=command, name=name)
        case cyclopts.MissingArgumentError(keyword=keyword):
            yield Message("cli.needs_value", name=keyword)
        case cyclopts.UnusedCliTokensError():
            yield Message("cli.cannot_place", command=command, values=listing(unused))
        case cyclopts.RepeatArgumentError(token=token):
            yield Message("cli.repeated", name=token.keyword)
        case cyclopts.CoercionError(token=cyclopts.Token(value=value), target_type=kind):
            if choices := get_args(kind):
                yield Message("cli.bad_choice", value=value, name=name, choices=listing(choices))
            else:
                code = "cli.not_whole" if kind is int else "cli.bad_value"
                yield Message(code, value=value, name=name)
        case cyclopts.ValidationError():  # our validators raise messages
            yield error.exception_message
        case _:
            yield str(error).removesuffix(".") + "."
