"""Settle where each file's texts and labels come from, and name its columns to match the rest."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

import pyarrow as pa

from bayes.files.detect.choice import Choice, choose_columns
from bayes.files.detect.grouping import class_folders, class_stems, given_labels
from bayes.files.detect.label_forms.indicators import Indicators
from bayes.files.names import LABEL_WORDS, PROGRESS, free_name, name_key, role
from bayes.files.part import Part, text_schema
from bayes.files.read_options import ReadOptions
from bayes.labels import label_key
from bayes.messages import Message, Question


@dataclass
class Plan:
    part: Part
    schema: pa.Schema  # the part's, renamed, and with a column for `fixed_label`
    text: list[str]
    label: str | None
    fixed_label: str | None  # the label of the whole file
    examples: dict[str, str]  # a value of each column
    weight: str | None
    indicators: Indicators | None  # in place of `label`


def make_plans(
    parts: Sequence[Part], options: ReadOptions, labelled: bool | None, classes: Collection[object]
) -> list[Plan]:
    choices = [choose_columns(part, options, classes) for part in parts]
    if used := [choice for choice in choices if not choice.empty]:
        for choice in choices:
            if choice.empty:
                choice.part.file.note(Message("files.no_rows"))
        choices = used
    elif labelled:
        raise parts[0].file.error(Message("files.no_rows"))
    _refuse_unlike(choices)

    fixed = given_labels([choice.part.file for choice in choices], _classes(choices, labelled))
    columns = [_label_column(choice, labelled) for choice in choices]
    missing = [x for at, x in enumerate(choices) if not (fixed[at] or columns[at] or x.indicators)]
    if missing and (labelled or (labelled is None and (options.map or options.label))):
        raise missing[0].part.file.error(_no_labels(missing[0]))
    for choice in missing:
        if choice.scores and choice.sure and labelled is None:
            choice.part.file.note(Message("files.took_no_labels", why=_no_labels(choice)))

    plans: list[Plan] = []
    spellings: dict[str, str] = {}
    for choice, column, label in zip(choices, columns, fixed, strict=True):
        label = None if labelled is False else label
        if choice.ticks and labelled is not False and not label:
            choice.part.file.note(_ticks(choice))
        plan = _plan(choice, column, label, plans[0] if plans else None, spellings)
        if labelled is False or len(missing) == len(choices):
            plan.label, plan.indicators = None, None
        plans.append(plan)
    return plans


def _label_column(choice: Choice, labelled: bool | None) -> str | None:
    return choice.labels[0] if len(choice.labels) == 1 and (choice.sure or labelled) else None


def _refuse_unlike(choices: Sequence[Choice]) -> None:
    """An archive may hold anything beside the texts, such as a table of orders."""
    first: dict[object, Choice] = {}
    for choice in choices:
        other = first.setdefault(choice.part.file.path, choice)
        named = [each.part.named and role(each.text[0]) == "text" for each in (choice, other)]
        columns = [{*map(name_key, each.part.schema.names)} for each in (choice, other)]
        if not all(named) and columns[0] != columns[1] and choice.text != other.text:
            values = {"columns": choice.shown, "other": other.part.file.name, "others": other.shown}
            raise choice.part.file.error(Message("files.zip_unlike", **values))


def _classes(choices: Sequence[Choice], labelled: bool | None) -> Sequence[str] | None:
    """A label for each file from its name or folder, if that is what the files mean."""
    parts = [choice.part for choice in choices]
    files = [part.file for part in parts]
    if any(file.spooled or file.label or file.partition != files[0].partition for file in files):
        return None
    if any(choice.labels and choice.sure for choice in choices):
        return None
    names = class_folders(files) or class_stems(files) or []
    usual = all(label_key(name) in LABEL_WORDS for name in names)
    only_lines = all(len(part.schema) == 1 and not part.named for part in parts)
    last_resort = labelled and not any(choice.labels for choice in choices)
    return names if usual or only_lines or last_resort else None


def _ticks(choice: Choice) -> Message:
    joined = ",".join(choice.ticks)
    ask = Question("--label", {joined: choice.ticks[:3]} | choice.samples)
    return Message("files.ask_labels", joined=joined, ask=ask)


def _no_labels(choice: Choice) -> Message:
    ask = Question("--label", choice.samples)
    if PROGRESS in choice.part.schema.names:
        return Message("files.holds_guesses")
    if choice.scores:
        return Message("files.scores", name=choice.scores, ask=ask)
    if choice.ticks and choice.part.named:
        return _ticks(choice)
    if len(choice.part.schema) == 1:
        return Message("files.no_labels")
    return Message("files.ask_label", columns=choice.shown, ask=ask)


def _plan(
    choice: Choice,
    label: str | None,
    fixed_label: str | None,
    first: Plan | None,
    spellings: dict[str, str],
) -> Plan:
    """Rename columns so that those with one meaning in several files become one."""
    part, text = choice.part, choice.text
    names = {name: name for name in part.schema.names}

    def rename(old: str | None, new: str | None) -> None:
        if old and new and new not in names.values():
            names[old] = new

    for name in part.schema.names:
        rename(name, spellings.setdefault(name_key(name), name))
    if first or not part.named:
        rename(text[0] if len(text) == 1 else None, first.text[0] if first else "text")
        rename(label, first.label if first else "label")
    # A text is never a number or a date, whatever it looks like.
    fields = [field.remove_metadata() if field.name in text else field for field in part.schema]
    schema = pa.schema([field.with_name(names[field.name]) for field in fields])
    examples = {names[name]: value for name, value in choice.examples.items() if name in names}
    label = names[label] if label else None
    if fixed_label:
        label = free_name((first and first.label) or "label", schema.names)
        schema = schema.append(text_schema([label])[0])
    text, weight = [names[name] for name in text], choice.weight and names[choice.weight]
    each = None if fixed_label else choice.indicators
    each = each and replace(each, names=[names[name] for name in each.names])
    return Plan(part, schema, text, label, fixed_label, examples, weight, each)
