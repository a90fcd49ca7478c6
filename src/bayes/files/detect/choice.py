"""Find the text and label columns: as asked, else by name, else by shape."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from bayes.errors import listing
from bayes.files import limits
from bayes.files.arrays import as_text, empty_table
from bayes.files.detect.shapes import Shape
from bayes.files.names import LABEL_NAMES, TEXT_NAMES, listed, look_up, name_key
from bayes.files.options import ReadOptions
from bayes.files.part import Part

_ANSWERS = re.compile(r"(predicted|suggested|confidence|note|top\d+(_confidence)?)(_\d+)?")


@dataclass
class Choice:
    text: list[str]
    labels: list[str]  # the candidates for the label column
    sure: bool  # False if only their shape speaks for them
    empty: bool  # the file has no rows
    shown: str  # all the columns, for a message


def choose_columns(part: Part, options: ReadOptions) -> Choice:
    names = part.schema.names
    first = next((table for table, _ in part.tables() if len(table)), empty_table(part.schema))
    sample = first.slice(0, limits.SAMPLE_ROWS)
    shapes = {name: Shape(as_text(sample[name]).to_pylist()) for name in names}

    def asked(name: str, option: str) -> str:
        return names[look_up(name, names, option, part.file.name)]

    shown = listing(names, 30)
    if not part.named:
        firsts = (listing(shape.values[:1]) or "blank" for shape in shapes.values())
        shown = ", ".join([f"{at} ({first})" for at, first in enumerate(firsts, 1)][:30])
    keys = set(map(name_key, names))
    text = [
        asked(name, "--text")
        for given in options.text
        for name in ([given] if name_key(given) in keys else listed(given))
    ]
    label = [asked(options.label, "--label")] if options.label else []
    if set(text) & set(label):
        raise part.file.error(f"{label[0]!r} cannot be both --text and --label.")
    text = text or _text({name: shapes[name] for name in names if name not in label})
    if len(text) != 1 and not options.text:
        raise part.file.error(
            f"cannot tell which column holds the text. The columns are {shown}. "
            "Name it with --text, and any labels with --label."
        )
    others = {name: shapes[name] for name in names if name not in text}
    if label := label or _by_name(LABEL_NAMES, others):
        return Choice(text, label, sure=True, empty=not len(sample), shown=shown)
    if "confidence" in names:  # our own output: a model must not be measured on its own answers
        others = {name: shape for name, shape in others.items() if not _ANSWERS.fullmatch(name)}
    possible = [name for name, shape in others.items() if shape.could_be_labels]
    varied = [name for name in possible if len(others[name].counts) > 1]
    usual = [name for name in varied if others[name].graded]
    repeated = [name for name in varied if others[name].repeats]
    # The sample of a file that is sorted by label shows only one.
    alike = possible if len(sample) == limits.SAMPLE_ROWS else []
    alike = [name for name in alike if name not in varied and others[name].usual_labels]
    label = usual or (repeated or varied) + alike or possible
    return Choice(
        text, label, sure=bool(usual) or not part.named, empty=not len(sample), shown=shown
    )


def _text(shapes: dict[str, Shape]) -> list[str]:
    """The text column, or the candidates for it."""
    labels = _by_name(LABEL_NAMES, shapes)
    weights = {name: shape.wordiness for name, shape in shapes.items() if name not in labels}
    most = max(weights.values(), default=0)
    # "comments" may be a count and 评价 a label, so a name does not count on such values.
    possible = {
        name: shapes[name]
        for name, weight in weights.items()
        if 5 * weight >= most or not (shapes[name].numeric or shapes[name].graded)
    }
    by_shape = [name for name, weight in weights.items() if 2 * weight > most]
    named = _by_name(TEXT_NAMES, possible)
    # "Content" may be Video or Blog. With sentences in another column, only the user can say.
    if named and all(shapes[name].closed and 5 * weights[name] < most for name in named):
        named += [name for name in by_shape if not shapes[name].short]
    return named or by_shape or list(weights)


def _by_name(tiers: Sequence[tuple[str, ...]], shapes: dict[str, Shape]) -> list[str]:
    """The columns in the first tier that has any; failing that, those that end in such a name."""
    keys = {name: name_key(name) for name in shapes}
    groups = [[name for name, key in keys.items() if key in tier] for tier in tiers]
    endings = tuple(word for tier in tiers for word in tier if len(word.encode()) > 3)
    groups.append([name for name, key in keys.items() if key.endswith(endings)])
    in_use = [[name for name in group if shapes[name].values] for group in groups]
    return next(filter(None, in_use + groups), [])
