"""Rows for what the corpora lack, from the model-labelled lists in phrases/ and VADER's lexicon.

A list has one entry a line, or several parted by ` | `. A template picks one of each `(a|b)` and
fills each `{slot}` from a list. One labelled `either` is used for both poles in turn: `{opposite}`
is then a quality of the other pole, and `{any}` one of either. What a contrast concedes is
sometimes of the same pole, so that it comes to count for little and not for its opposite.
"""

import random
import re
from collections.abc import Iterator
from importlib.resources import files
from pathlib import Path

from corpora import Row

from bayes.model.neutral import POLES

FOLDER = Path(__file__).with_name("phrases")
COPIES = 6  # of each listed entry, which must hold its own against the corpora
LEAST_VALENCE = 1.0  # on VADER's scale from -4 to 4
_CHOICE = re.compile(r"\((.*?)(?<!\\)\)")  # a bracket after a backslash is text
_SHARED = {
    "fault": "faults",
    "mishap": "mishaps",  # what a thing should not do
    "mishapped": "mishaps-inflected",
    "duty": "duties",  # what it should
    "use": "uses",
    "number": "numbers",
    "market": "market",
    "chat": "chat",  # talk that holds no opinion
    "brand": "brands",
    "good": "figures-good",
    "bad": "figures-bad",
    "rises": "rises",
    "falls": "falls",
}


def _path(name: str) -> Path:
    return FOLDER / f"{name}.txt"


def entries(name: str) -> list[str]:
    return re.split(r" \| |\n", _path(name).read_text("utf-8").strip())


def _fill(template: str, slots: dict[str, list[str]], rng: random.Random) -> str:
    template = _CHOICE.sub(lambda found: rng.choice(found[1].split("|")), template)
    template = template.replace("\\", "")
    return re.sub(r"\{(\w+)\}", lambda found: rng.choice(slots[found[1]]), template)


def _language(code: str) -> Iterator[Row]:
    lists = {
        pole: {
            "quality": entries(f"{code}-qualities-{word}"),
            "phrase": entries(f"{code}-words-{pole}"),
            "sentence": entries(f"{code}-{pole}"),
            "news": entries(f"{code}-news-{word}"),
            "emoji": entries(f"emoji-{pole}"),
        }
        for pole, word in zip(POLES, ("bad", "good"), strict=True)
    }
    lists["neutral"] = {
        "topic": entries(f"{code}-neutral-words"),
        "fact": entries(f"{code}-neutral"),
    }
    for label, named in lists.items():
        yield from [(text, label) for texts in named.values() for text in texts] * COPIES

    names = {slot: f"{code}-{name}" for slot, name in _SHARED.items()}
    shared = {slot: entries(name) for slot, name in names.items() if _path(name).exists()}
    shared |= lists["neutral"] | {"any": [q for pole in POLES for q in lists[pole]["quality"]]}
    slots = {"neutral": shared}
    for pole, other in POLES, POLES[::-1]:
        own, opposite = lists[pole]["quality"], lists[other]["quality"]
        derived = {"opposite": opposite, "conceded": own + 4 * opposite, "word": _strong(pole)}
        slots[pole] = shared | lists[pole] | derived
    rng = random.Random(0)
    for line in (FOLDER / f"{code}-templates.tsv").read_text("utf-8").splitlines()[1:]:
        kind, count, template = line.split("\t")
        for number in range(int(count)):
            label = POLES[number % 2] if kind == "either" else kind
            yield _fill(template, slots[label], rng), label


def valences() -> dict[str, float]:
    """VADER's words. Its short entries are mostly ambiguous abbreviations."""
    lines = (files("vaderSentiment") / "vader_lexicon.txt").read_text("utf-8").splitlines()
    cells = (line.split("\t") for line in lines)
    return {word: float(value) for word, value, *_ in cells if word.isalpha() and len(word) > 2}


def _strong(pole: str) -> list[str]:
    return [w for w, v in valences().items() if abs(v) >= LEAST_VALENCE and POLES[v > 0] == pole]


def lessons() -> list[Row]:
    strong = [(word, pole) for pole in POLES for word in _strong(pole)]
    return [*_language("zh"), *_language("en"), *strong * (COPIES // 2)]
