"""Where the rows are in a JSON value, such as the comments deep in an API's reply."""

from collections.abc import Iterator
from itertools import islice
from typing import Any, TypeGuard

from bayes.files import limits
from bayes.files.arrays import from_json, to_json
from bayes.files.detect.header import names_text
from bayes.files.detect.nested import Keys, fields
from bayes.files.detect.shapes import Shape, is_name
from bayes.files.inputs import Input
from bayes.files.names import (
    DISPUTED,
    TEXT_NAMES,
    chosen_sheet,
    is_reply,
    listed,
    name_rank,
    role,
    samples,
)
from bayes.files.read_options import ReadOptions
from bayes.messages import Message, Question, listing

Record = dict[str, Any]

ANNOTATED = "annotations."  # starts the name of a column that holds Label Studio's answers
_CONTAINERS = {"data", "items", "list", "records", "result", "results", "rows", "values"}


def as_record(value: object) -> Record:
    if isinstance(value, dict):
        return value
    if isinstance(value, list):
        return {f"column_{number}": cell for number, cell in enumerate(value, 1)}
    return {"text": value}


def unfolded(value: Any, key: str = "") -> Any:
    """A document in which each table is a list of objects, however it was laid out."""
    if key in _CONTAINERS and isinstance(value, str) and value.startswith(("{", "[")):
        value = from_json(value)  # some APIs send their data as JSON inside a string
    if isinstance(value, list) and (key in _CONTAINERS or role(key) == "text"):
        if _holds(value, list) and _holds(value[0], str) and names_text(value[0]):
            return unfolded({"columns": value[0], "rows": value[1:]})
        return list(map(as_record, value))
    if not isinstance(value, dict) or not value:
        return value
    names, rows = value.get("columns"), value.get("data", value.get("rows"))
    if _holds(names, str) and _holds(rows, list):
        return [dict(zip(names, row, strict=False)) for row in rows]
    if all(isinstance(x, dict) and _has_text(x) for x in value.values()):  # by their ids
        return list(value.values())
    if _is_columns(value):
        records: dict[object, Record] = {}
        for name, cells in value.items():
            for at, cell in cells.items() if isinstance(cells, dict) else enumerate(cells):
                records.setdefault(at, {})[name] = cell
        return list(records.values())
    return {name: unfolded(inner, name) for name, inner in value.items()}


def _holds(value: Any, kind: type) -> TypeGuard[list[Any]]:
    return isinstance(value, list) and bool(value) and all(isinstance(x, kind) for x in value)


def _has_text(record: Record) -> bool:
    texts = (key for key, value in record.items() if isinstance(value, str))
    return any(role(key) == "text" and key != "message" for key in islice(texts, 100))


def _is_columns(value: Record) -> bool:
    """Whether an object has a list, or an object by row number, for each column, as in pandas."""
    if not all(isinstance(cells, list | dict) for cells in value.values()):
        return False
    numbered = all(key.isdecimal() for x in value.values() if isinstance(x, dict) for key in x)
    firsts = {
        n: next(iter(x.values() if isinstance(x, dict) else x), None) for n, x in value.items()
    }
    named = _has_text(firsts) and len(set(map(len, value.values()))) == 1
    return named or (numbered and not any(isinstance(x, list | dict) for x in firsts.values()))


def find_rows(file: Input, records: list[Record], options: ReadOptions) -> Keys:
    """The keys that lead to the rows: none if the records are the rows themselves."""
    lists: dict[Keys, dict[Keys, list[str]]] = {}
    if not any(map(_is_task, records[:1])):
        _gather(records, (), lists)
    if len(lists) < 2:
        return ()
    names = {".".join(keys): keys for keys in lists if keys}
    if chosen := chosen_sheet(names, options, file.name):
        return names[chosen[0]]
    wording = {keys: sum(Shape(x).wordiness for x in lists[keys].values()) for keys in lists}
    asked = [f".{name}" for given in options.text for name in listed(given)]

    def texts(keys: Keys) -> list[list[str]]:
        found = {f".{'.'.join(keys + own)}": values for own, values in lists[keys].items()}
        if asked:
            return [values for name, values in found.items() if name.endswith(tuple(asked))]
        names = ((".".join(own), values) for own, values in lists[keys].items())
        usual = [x for name, x in names if name_rank(name, TEXT_NAMES) and not is_reply(name)]
        return [] if answers(keys) else usual

    def answers(keys: Keys) -> bool:
        """Whether a list holds replies: the business's, or those to the rows around it."""
        around = (values for x in lists if _is_inside(keys, x) for values in lists[x].values())
        to_rows = any(shape.varies and shape.wordiness for shape in map(Shape, around))
        return is_reply(".".join(keys), by_business=not to_rows)

    def is_envelope(keys: Keys) -> bool:
        """Its text is always the same, as "message": "ok" is, and there is wording inside it."""
        same = all(len(set(values)) == 1 for values in texts(keys))
        return same and not asked and any(wording[x] for x in lists if _is_inside(x, keys))

    found = [keys for keys in lists if texts(keys) and not is_envelope(keys)]
    found = [keys for keys in found if not any(_is_inside(keys, outer) for outer in found)]
    if not found:
        own = {keys: n for keys, n in wording.items() if not answers(keys)}
        own[()] *= len(records) > 1 or not any(n for keys, n in own.items() if keys)
        found = [keys for keys, size in own.items() if 2 * size > max(own.values())] or [()]
    offered = [keys for keys in [*found, *lists] if keys]
    wordiest = {
        x: max(lists[x].values(), key=lambda x: Shape(x).wordiness, default=[]) for x in offered
    }
    ask = Question("--sheet", {".".join(keys): samples(x) for keys, x in wordiest.items()})
    if len(found) > 1 and () not in found:
        raise file.error(
            Message("files.ask_list", names=listing(map(".".join, found), 30), ask=ask)
        )
    if keys := min(found):
        code = "files.took_one_list" if len(names) > 1 else "files.took_list"
        file.note(Message(code, name=".".join(keys), ask=ask))
    return keys


def _gather(records: list[Any], keys: Keys, lists: dict[Keys, dict[Keys, list[str]]]) -> None:
    """Sample the strings in each field of each list of objects, at any depth."""
    if len(keys) > limits.JSON_DEPTH:
        raise RecursionError
    columns = lists.setdefault(keys, {})
    for record in records[: limits.SAMPLE_ROWS]:
        for own, value in fields(record) if isinstance(record, dict) else ():
            if isinstance(value, str) and len(columns.setdefault(own, [])) < limits.SAMPLE_ROWS:
                columns[own].append(value)
            elif _holds(value, dict) and len(lists) < limits.SAMPLE_ROWS:
                _gather(value, keys + own, lists)


def _is_inside(inner: Keys, outer: Keys) -> bool:
    return inner != outer and inner[: len(outer)] == outer


def rows_at(file: Input, record: Record, keys: Keys, inherit: bool) -> Iterator[Record]:
    """The rows inside a record. They may `inherit` its short fields, such as a product's name."""
    if not keys:
        if _only_reply(record):
            file.note(Message("files.only_replies"))
        else:
            yield _with_answers(record) if _is_task(record) else record
        return
    inner = record.get(keys[0])
    shared = {
        key: value
        for key, value in (record.items() if inherit else ())
        if not isinstance(value, list | dict) and role(key) != "text" and is_name(str(value))
    }
    is_list = isinstance(inner, list)
    for item in inner if isinstance(inner, list) else [inner] * isinstance(inner, dict):
        for row in rows_at(file, as_record(item), keys[1:], is_list):
            yield row | {key: value for key, value in shared.items() if key not in row}


def _only_reply(record: Record) -> bool:
    """Google Play lists each developerComment as an object of its own, after the userComment."""
    objects = {type(value) for value in record.values()} - {type(None)} == {dict}
    names = (name for name, value in record.items() if value is not None)
    return objects and all(is_reply(name, by_business=True) for name in names)


def _is_task(record: Record) -> bool:
    """Whether a record is one of Label Studio's."""
    answers = record.get("annotations", record.get("completions"))
    return isinstance(record.get("data"), dict) and isinstance(answers, list)


def _with_answers(task: Record) -> Record:
    """A task with a field for each question: what was chosen, or a list if that is several."""
    answers: dict[str, list[list[str]]] = {}  # each annotation's
    for annotation in map(as_record, task.get("annotations") or task.get("completions") or []):
        results = None if annotation.get("was_cancelled") else annotation.get("result")
        own: dict[str, list[str]] = {}
        for result in results if _holds(results, dict) else ():
            value = as_record(result.get("value"))
            chosen = value.get("choices") or value.get("taxonomy") or value.get("rating")
            for each in chosen if isinstance(chosen, list) else filter(None, [chosen]):
                label = "/".join(map(str, each)) if isinstance(each, list) else str(each)
                own.setdefault(ANNOTATED + str(result.get("from_name")), []).append(label)
        for name, labels in own.items():
            answers.setdefault(name, []).append(list(dict.fromkeys(labels)))
    return task | {name: _agreed(given) for name, given in answers.items()}


def _agreed(answers: list[list[str]]) -> str:
    if len(set(map(frozenset, answers))) > 1:
        return DISPUTED
    return to_json(answers[0]) if answers[0][1:] else answers[0][0]
