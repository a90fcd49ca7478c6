"""Find the text and label columns: as asked, else by name, else by shape."""

import re
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import partial

from bayes.files import limits, names
from bayes.files.arrays import as_text, empty_table
from bayes.files.detect.label_forms.indicators import (
    Indicators,
    are_ticks,
    says_both,
    says_no,
    stem,
)
from bayes.files.detect.label_forms.mapping import LabelMap
from bayes.files.detect.nested import cell_text, is_nested, nested_values, read_field
from bayes.files.detect.shapes import Shape
from bayes.files.names import LABEL_NAMES, LIST_NAMES, TEXT_NAMES, listed, look_up, name_key
from bayes.files.part import Part, extended
from bayes.files.read_options import ReadOptions
from bayes.labels import label_key
from bayes.messages import Message, Question, commas, listing, option

Shapes = dict[str, Shape]

_ANSWERS = re.compile(r"(predicted|suggested|confidence|note|top\d+(_confidence)?)(_\d+)?")


@dataclass
class Choice:
    part: Part  # with a column for each nested field that was chosen
    text: list[str]
    labels: list[str]  # the candidates for the label column
    sure: bool  # False if only their shape speaks for them
    empty: bool  # the file has no rows
    shown: str  # all the columns, for a message
    samples: dict[str, list[str]]  # of the columns beside the text, named as an option takes them
    examples: dict[str, str]  # a value of each column
    scores: str | None  # the column that would be the label, if it did not hold scores
    weight: str | None
    indicators: Indicators | None  # in place of a label column
    ticks: list[str]  # yes-or-no or numbered columns that the user may have meant as such


def choose_columns(part: Part, options: ReadOptions, classes: Collection[object] = ()) -> Choice:
    """`classes` are those of a multi-label model, which may each have a column."""
    first = next((table for table, _ in part.tables() if len(table)), empty_table(part.schema))
    sample = first.slice(0, limits.SAMPLE_ROWS)
    shapes = {name: Shape(as_text(sample[name]).to_pylist()) for name in part.schema.names}
    nested = {".".join(keys): (keys, values) for keys, values in nested_values(sample).items()}
    inner = {name: keys for name, (keys, _) in nested.items() if name not in shapes}
    shapes |= {name: Shape(map(cell_text, nested[name][1])) for name in inner}
    examples = {name: shape.values[0] for name, shape in shapes.items() if shape.values}

    keys = {name: name if part.named else str(at) for at, name in enumerate(shapes, 1)}
    samples = {name: names.samples(shape.counts) for name, shape in shapes.items()}
    shown = listing(shapes, 30)
    if not part.named:
        firsts = [(keys[name], examples.get(name, "")) for name in shapes][:30]
        shown = commas(Message("files.numbered_column", number=n, value=x) for n, x in firsts)

    text, label, weight = _asked(part, samples, options)
    each = label if label[1:] else []
    label = label or [name for name in part.labels if name not in text]
    # An object stands aside for its fields.
    objects = {field.name for field in part.schema if is_nested(field.type)} - set(nested)
    lists = {name for name, (_, values) in nested.items() if list in map(type, values)}
    free = _without(shapes, [*objects, *label, *weight])
    words = {n: free[n] for n in free if n in lists and examples.get(n, "").startswith('["')}
    text = text or list(part.text) or _text(_without(free, lists), words)
    if len(text) != 1 and not options.text:
        among = part.named and any(shapes[name].sentences for name in text)
        code = "files.ask_text_among" if among else "files.ask_text"
        ask = Question("--text", {keys[name]: samples[name] for name in [*text, *shapes]})
        raise part.file.error(Message(code, rivals=listing(text), columns=shown, ask=ask))

    free = _without(free, text)
    ticks = [name for name, shape in free.items() if are_ticks(shape.counts)]
    both = [name for name in ticks if says_both(free[name], len(sample))]
    label, sure = (label, True) if label else _label(free, len(sample), both)
    if not options.label and not (sure and {*label} - {*ticks}):
        wanted = set(map(label_key, classes))
        known = [x for x in free if label_key(x) in wanted and (x in ticks or not free[x].values)]
        each = known if known[1:] else []
    plain = len(label) == 1 and (not both[1:] or name_key(label[0]) in LABEL_NAMES[0])
    ticks = ticks if label and {*label} <= {*ticks} and not plain and not each else []
    if not options.label and not each and not ticks:
        ticks = _numbered([x for x in free if names.name_rank(stem(x), LABEL_NAMES[:1])], free)
    numbered = bool(_numbered(each, shapes))
    no = not numbered and any(says_no(shapes[name].counts) for name in each)
    indicators = Indicators(each, no, numbered)

    scores = [name for name in label if _unmapped_scores(shapes[name], options.map)]
    label = each or [name for name in label if name not in scores]
    used = [*text, *(each or label[: len(label) == 1]), *weight]
    part = extended(part, {x: partial(read_field, inner[x]) for x in used if x in inner})
    return Choice(
        part,
        text,
        label,
        sure or bool(each) or not part.named,
        not len(sample),
        shown,
        {keys[name]: samples[name] for name in [*label, *shapes] if name not in text},
        examples,
        scores[0] if scores and not label else None,
        next(iter(weight), None),
        indicators if each else None,
        ticks,
    )


def _asked(part: Part, columns: dict[str, list[str]], options: ReadOptions) -> list[list[str]]:
    """The columns that --text, --label and --weight name."""
    keys = set(map(name_key, columns))

    def each(lists: Sequence[str]) -> list[str]:
        return [x for one in lists for x in ([one] if name_key(one) in keys else listed(one))]

    given = {
        "--text": each(options.text),
        "--label": each(names.asked_labels(options)),
        "--weight": [options.weight] if options.weight else [],
    }
    roles: dict[str, str] = {}
    for role in given:
        for wanted in given[role]:
            wanted = wanted if wanted in columns else wanted.removeprefix(part.prefix)
            name = list(columns)[look_up(wanted, columns, role, part.file.name)]
            if roles.setdefault(name, role) != role:
                both = {"first": option(roles[name]), "second": option(role)}
                raise part.file.error(Message("files.two_roles", name=name, **both))
    return [[name for name in roles if roles[name] == role] for role in given]


def _without(shapes: Shapes, columns: Iterable[str]) -> Shapes:
    left_out = set(columns)
    return {name: shape for name, shape in shapes.items() if name not in left_out}


def _text(shapes: Shapes, word_lists: Shapes) -> list[str]:
    """The text column, or the candidates for it: by name, else by wording."""
    labels = [name for name in _by_name(LABEL_NAMES, shapes) if not shapes[name].prose]
    replies = [name for name in shapes if names.is_reply(name)]
    own = _without(shapes, labels + replies)
    weights = {name: shape.wordiness for name, shape in own.items()}
    most = max(weights.values(), default=0)

    # "comments" may be a count, "Content" Video or Blog, and "host comment" a reply.
    wordiest = [name for name in own if 2 * weights[name] > most]
    thin = [name for name in own if most and name not in wordiest and own[name].coded]
    unsure = [name for name in own if names.may_be_reply(name)]
    named = _by_name(TEXT_NAMES, _without(own, thin + unsure)) or _by_name(TEXT_NAMES, word_lists)
    if named:
        return named

    if replies and not most:  # posts in a forum, unless the name says that they are the business's
        return [name for name in replies if not names.is_reply(name, by_business=True)]
    sentences = [name for name in own if own[name].sentences and name not in thin]
    rivals = [name for name in sentences if not names.is_aside(name)]
    if hinted := [name for name in _by_name(TEXT_NAMES, own) if weights[name]]:
        found = hinted + rivals + [name for name in sentences if weights[name] == most]
    else:  # beside only names and titles, a reply may be the text after all
        # Among many columns, a few repeated words are rather a model's name or a colour.
        found = [x for x in wordiest if not (len(own) > 2 and own[x].few and own[x].short)]
        found += rivals or [name for name in replies if shapes[name].wordiness]
    return list(dict.fromkeys(found)) or list(own)


def _label(shapes: Shapes, rows: int, ticked: list[str]) -> tuple[list[str], bool]:
    """The candidates for the label column, and whether a name or usual labels speak for them."""
    # Our own output: a model must not be measured on its own answers.
    if names.PROGRESS in shapes:
        return [], False
    if "confidence" in shapes:
        shapes = _without(shapes, filter(_ANSWERS.fullmatch, shapes))
    # Among yes-or-no columns, one named "overall" or "rating" is just another.
    others = _without(shapes, ticked) if ticked[2:] else shapes
    if named := _by_name(LABEL_NAMES, shapes if _by_name(LABEL_NAMES[:2], shapes) else others):
        return named, True
    possible = [name for name, shape in shapes.items() if shape.could_be_labels]
    varied = [name for name in possible if shapes[name].varies]
    usual = [name for name in varied if shapes[name].graded]
    if ticked[1:] and not (usual := [n for n in usual if n not in ticked or usual == [n]]):
        return ticked, False
    repeated = [name for name in varied if shapes[name].repeats]
    # The sample of a file that is sorted by label shows only one.
    cut = rows == limits.SAMPLE_ROWS
    alike = [n for n in possible if cut and n not in varied and shapes[n].usual_labels]
    scores = [name for name, shape in shapes.items() if shape.scores]
    found = usual or (repeated or varied) + alike or _by_name(LIST_NAMES, shapes)
    return found or possible or scores, bool(usual)


def _numbered(columns: list[str], shapes: Shapes) -> list[str]:
    """The columns, if they hold labels under names that differ only by a number."""
    alike = columns[1:] and len(set(map(stem, columns))) == 1
    cells = [cell for name in columns for cell in shapes[name].counts] if alike else []
    return columns if cells and not are_ticks(cells) else []


def _unmapped_scores(shape: Shape, rules: str | None) -> bool:
    if not shape.scores or rules is None:
        return shape.scores
    return None in map(LabelMap(rules).get, shape.counts)


def _by_name(tiers: Sequence[tuple[str, ...]], shapes: Shapes) -> list[str]:
    """The columns that the usual names fit best. One with values comes before a blank one."""
    ranks = {
        name: (not shape.values, rank)
        for name, shape in shapes.items()
        if (rank := names.name_rank(name, tiers))
    }
    best = min(ranks.values(), default=None)
    return [name for name, rank in ranks.items() if rank == best]
