"""The catalogue and the source agree, and every language says everything."""

import ast
import re
from pathlib import Path
from string import Formatter
from typing import get_args

import pytest

import bayes
from bayes.answers.predictions import REASONS
from bayes.messages import Language, entries
from bayes.messages.phrasing import control, for_place
from bayes.model.heads import held_out

HOME = Path(bayes.__file__).parent
LANGUAGES = get_args(Language)
PARTS = sorted({path.stem for path in HOME.glob("messages/*/*.toml")})
TREES = {
    path.relative_to(HOME).as_posix(): ast.parse(path.read_bytes()) for path in HOME.rglob("*.py")
}

_CODE = re.compile(rf"({'|'.join(PARTS)})\.(?!(html|css|js|bayes)$)[\w.]*\w")
_WORDS = re.compile(r"[A-Za-z]{2,} [A-Za-z]{2,}")
_SAYING = {"BayesError", "NoSuchName", "Message", "error", "note", "tell", "warn", "sentences"}


def flat(table, prefix):
    for key, value in table.items():
        if isinstance(value, dict):
            yield from flat(value, f"{prefix}.{key}")
        else:
            yield f"{prefix}.{key}", [value] if isinstance(value, str) else value


def catalogue(language):
    """Each code's forms. The tables of labels and reasons are looked up by their English."""
    every = (pair for part in PARTS for pair in flat(entries(language, part), part))
    tables = "common.labels.", "common.reasons."
    return {code: forms for code, forms in every if not code.startswith(tables)}


def fields(*templates):
    parsed = [each for template in templates for each in Formatter().parse(template) if each[1]]
    return {name for _, own, spec, _ in parsed for name in (own, *fields(spec))}


def slots(forms, page):
    return fields(*(for_place(form, page) for form in forms))


def nodes(kind):
    every = ((name, node) for name, tree in TREES.items() for node in ast.walk(tree))
    return [(name, node) for name, node in every if isinstance(node, kind)]


def calls(*names):
    return [
        (f"{name}:{node.lineno}", node)
        for name, node in nodes(ast.Call)
        if ast.unparse(node.func).rpartition(".")[2] in names
    ]


def strings(node):
    """The literals that an expression is made of."""
    if isinstance(node, ast.Constant):
        return [node.value] if isinstance(node.value, str) else []
    if isinstance(node, ast.IfExp):
        return strings(node.body) + strings(node.orelse)
    inner = () if isinstance(node, ast.Call) else ast.iter_child_nodes(node)
    return [text for child in inner for text in strings(child)]


ENGLISH = catalogue("en")
NAMED = {text for _, node in nodes(ast.Constant) for text in strings(node) if _CODE.fullmatch(text)}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_every_entry_is_translated(language):
    theirs = catalogue(language)
    assert theirs.keys() == ENGLISH.keys()
    copied = [code for code, forms in theirs.items() if forms[0] in ENGLISH[code]]
    assert [code for code in copied if _WORDS.search(theirs[code][0])] == []


@pytest.mark.parametrize("page", [False, True])
@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_languages_have_the_same_placeholders(language, page):
    theirs = {code: slots(forms, page) for code, forms in catalogue(language).items()}
    assert theirs == {code: slots(forms, page) for code, forms in ENGLISH.items()}


@pytest.mark.parametrize("language", LANGUAGES[1:])
def test_phrases_that_are_data_are_translated(language):
    unmeasured = [why for name, why in vars(held_out).items() if name.isupper()]
    stored = [*REASONS, *unmeasured, bayes.sentiment_model().model_.unmeasured]
    known = entries(language, "common")["reasons"]
    assert [why for why in stored if isinstance(why, str) and why not in known] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_the_page_is_told_only_of_controls_that_it_has(language):
    lacking = [
        (code, option)
        for code, forms in catalogue(language).items()
        if not code.startswith(("cli.", "cluster."))
        for form in forms
        for brace, option in re.findall(r"(\{?)(--[a-z][a-z-]*)", for_place(form, page=True))
        if not (brace and control(option, language))
    ]
    assert lacking == []


def test_every_code_in_the_source_has_an_entry():
    assert NAMED - ENGLISH.keys() == set()


def test_every_entry_is_used():
    """Templates and scripts name an entry by its key, or build the key from two pieces."""
    web = [path for path in (HOME / "web").rglob("*") if path.suffix in (".py", ".html", ".js")]
    text = "".join(path.read_text("utf-8") for path in web)
    prefixes = tuple(re.findall(r"""["'`](\w+_)["'{$]""", text))
    suffixes = ["", *re.findall(r"""["'}](_[a-z]+)["'`]""", text)]
    words = {word + suffix for word in set(re.findall(r"\w+", text)) for suffix in suffixes}

    def in_web(code):
        part, *_, key = code.split(".")
        return part in ("common", "page", "report") and (key in words or key.startswith(prefixes))

    assert [code for code in ENGLISH.keys() - NAMED if not in_web(code)] == []


def test_every_message_is_given_its_values():
    lacking = [
        (place, name)
        for place, call in calls("Message")
        if all(given := {keyword.arg for keyword in call.keywords})
        for code in ENGLISH.keys() & strings(call.args[0])
        for name in fields(*ENGLISH[code]) - given
        if not name.startswith("--")
    ]
    assert lacking == []


def test_no_error_or_note_is_a_plain_string():
    notes = [pair for pair in calls("append") if re.search(r"notes_?\.", ast.unparse(pair[1].func))]
    plain = [
        place
        for place, call in calls(*_SAYING) + notes
        if any(_WORDS.search(text) for x in call.args + call.keywords for text in strings(x))
        or any(isinstance(x, ast.Name) and x.id.isupper() for x in call.args)  # a constant
    ]
    assert plain == []


def test_english_alone_is_for_python_programmers():
    """The `cli` fixture checks the rest of the rule: no command ends in such an error."""
    for place, call in calls("CallError"):
        assert not place.startswith(("cli/", "web/")), place
        assert not re.search(r"--[a-z]", ast.unparse(call)), place
