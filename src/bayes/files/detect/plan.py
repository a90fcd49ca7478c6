"""Settle where each file's texts and labels come from, and name its columns to match the rest."""

from collections.abc import Sequence
from dataclasses import dataclass

import pyarrow as pa

from bayes.errors import BayesError
from bayes.files.detect.choice import Choice, choose_columns
from bayes.files.detect.grouping import class_folders, class_stems, given_labels
from bayes.files.names import LABEL_WORDS, free_name, name_key
from bayes.files.options import ReadOptions
from bayes.files.part import Part
from bayes.labels import label_key


@dataclass
class Plan:
    part: Part
    schema: pa.Schema  # the part's, renamed, and with a column for `fixed_label`
    text: list[str]
    label: str | None
    fixed_label: str | None  # the label of the whole file


def make_plans(parts: Sequence[Part], options: ReadOptions, labelled: bool | None) -> list[Plan]:
    choices = [choose_columns(part, options) for part in parts]
    if used := [pair for pair in zip(parts, choices, strict=True) if not pair[1].empty]:
        for part, choice in zip(parts, choices, strict=True):
            if choice.empty:
                part.file.note("empty", "there are no rows in it.")
        parts, choices = [part for part, _ in used], [choice for _, choice in used]
    elif labelled:
        raise parts[0].file.error("there are no rows in it.")

    fixed = given_labels([part.file for part in parts], _classes(parts, choices, labelled))
    columns = [_label_column(choice, labelled) for choice in choices]
    missing = [at for at in range(len(parts)) if not fixed[at] and not columns[at]]
    if missing and (labelled or (labelled is None and options.map)):
        raise _no_labels(parts[missing[0]], choices[missing[0]])

    plans: list[Plan] = []
    spellings: dict[str, str] = {}
    for part, choice, column, label in zip(parts, choices, columns, fixed, strict=True):
        label = None if labelled is False else label
        plan = _plan(part, choice.text, column, label, plans[0] if plans else None, spellings)
        if labelled is False or len(missing) == len(parts):
            plan.label = None
        plans.append(plan)
    return plans


def _label_column(choice: Choice, labelled: bool | None) -> str | None:
    return choice.labels[0] if len(choice.labels) == 1 and (choice.sure or labelled) else None


def _classes(
    parts: Sequence[Part], choices: Sequence[Choice], labelled: bool | None
) -> Sequence[str] | None:
    """A label for each file from its name or folder, if that is what the files mean."""
    files = [part.file for part in parts]
    if any(file.spooled or file.label for file in files):
        return None
    if any(choice.labels and choice.sure for choice in choices):
        return None
    names = class_folders(files) or class_stems(files) or []
    usual = all(label_key(name) in LABEL_WORDS for name in names)
    only_lines = all(len(part.schema) == 1 and not part.named for part in parts)
    last_resort = labelled and not any(choice.labels for choice in choices)
    return names if usual or only_lines or last_resort else None


def _no_labels(part: Part, choice: Choice) -> BayesError:
    if len(part.schema) == 1:
        return part.file.error(
            "it has texts but no labels. Add a column named label, or give a file for each "
            "class as LABEL=FILE."
        )
    return part.file.error(
        f"cannot tell which column holds the labels. The columns are {choice.shown}. "
        "Name them with --text and --label."
    )


def _plan(
    part: Part,
    text: list[str],
    label: str | None,
    fixed_label: str | None,
    first: Plan | None,
    spellings: dict[str, str],
) -> Plan:
    """Rename columns so that those with one meaning in several files become one."""
    names = {name: name for name in part.schema.names}

    def rename(old: str | None, new: str | None) -> None:
        if old and new and new not in names.values():
            names[old] = new

    for name in part.schema.names:
        rename(name, spellings.setdefault(name_key(name), name))
    if first or not part.named:
        rename(text[0] if len(text) == 1 else None, first.text[0] if first else "text")
        rename(label, first.label if first else "label")
    schema = pa.schema(zip(names.values(), part.schema.types, strict=True))
    label = names[label] if label else None
    if fixed_label:
        label = free_name((first and first.label) or "label", schema.names)
        schema = schema.append(pa.field(label, pa.string()))
    return Plan(part, schema, [names[name] for name in text], label, fixed_label)
