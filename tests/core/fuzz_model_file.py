"""Fuzz the model file's loader: `NUMBA_BOUNDSCHECK=1 python fuzz_model_file.py ROUNDS`.

Set NUMBA_CACHE_DIR to an empty folder too, or Numba reuses kernels without the checks.
A spoiled copy of each pinned file must be refused, or else do all that a model does.
"""

import copy
import functools
import io
import json
import random
import sys
import tracemalloc
import warnings
import zipfile
from contextlib import suppress
from pathlib import Path

import numpy as np

import bayes
from bayes.classifier import from_model
from bayes.kernels.compiling import jit
from bayes.storage import loading, writing

FILES = sorted(Path(__file__).parents[1].glob("data/format-*/*.bayes"))
TEXTS = ["屏幕很好 12345 but ¼", "电池不好，快递太慢", "", "zzz", "很不错的手机，值得买"]
NUMBERS = [0, 1, -1, 2, 3, 0.5, 1e-6, 1e-30, 255, 4096, 65504, 1e9, -1e9, 2**31 - 1, 2**31, 1e38]
NUMBERS += [1e4, 1e12, -1e12, 2**63, 1e308, float("inf"), float("nan")]
OTHERS = [
    None,
    True,
    False,
    "",
    "x",
    "1",
    "\ud800",
    "\n",
    [],
    [0],
    [[9, 0.5]],
    {},
    {"x": 1},
    10**400,
]
TYPES = "? u1 i1 u2 >u2 u4 i4 u8 >u8 i8 f2 >f2 f4 >f4 f8 g c8 S2 V1".split()


@functools.cache
def parts(path):
    arrays = dict(np.load(path))
    return json.loads(arrays.pop("header").tobytes()), arrays


def places(value, path=()):
    """The path to each field, and to the ends of each list."""
    names = value if isinstance(value, dict) else [0, -1] if value and type(value) is list else []
    for name in names:
        yield *path, name
        yield from places(value[name], (*path, name))


def spoil_header(chance, header, donor):
    """The donor is another model's, whose fields are sound but do not belong."""
    graft = chance.random() < 0.15
    *path, name = chance.choice(list(places(donor if graft else header)))
    owner = functools.reduce(lambda each, step: each[step], path, header)
    if graft:
        owner[name] = functools.reduce(lambda each, step: each[step], [*path, name], donor)
        owner[name] = copy.deepcopy(owner[name])
        return *path, name, "from another"
    value, choices = owner[name], [chance.choice(NUMBERS), copy.deepcopy(chance.choice(OTHERS))]
    if isinstance(value, int | float):
        choices += [chance.choice(NUMBERS), value + 1, -value, str(value), [value]]
    elif isinstance(value, list):
        same = [chance.choice(NUMBERS)] * len(value)
        choices += [same, same, value[::-1], value[1:], value * 2, [[each] for each in value]]
    elif isinstance(value, dict):
        choices += [dict(reversed(value.items())), value | {"x": 1}, list(value)]
    if chance.random() < 0.1:
        del owner[name]
        return *path, name, "gone"
    owner[name] = chance.choice(choices)
    return *path, name, owner[name]


def spoil_array(chance, arrays, donor):
    if (how := chance.choice("graft drop type shape byte one one all all".split())) == "graft":
        group = chance.choice(list(donor)).rpartition(".")[chance.choice([0, 0, 2])]
        arrays |= {name: each for name, each in donor.items() if group in name}
        return group, how
    array = arrays.pop(name := chance.choice(list(arrays))).copy()
    value = chance.choice(TYPES if how == "type" else NUMBERS)
    if how == "type":
        array = array.astype(value)
    elif how == "shape":
        rows = [array[:-1], array[:1], array[:0], array[::-1], np.concatenate([array, array])]
        others = [array[None], array.T, array.ravel(), array[..., :1], array[..., :0]]
        array = chance.choice([*rows, *others, array[1:, ...][..., 1:]])
    elif how == "byte":
        array.reshape(-1).view(np.uint8)[chance.randrange(array.nbytes)] = chance.randrange(256)
    elif how != "drop":
        array = array.astype(chance.choice([array.dtype, f"{array.dtype.kind}8"]))
        where = slice(None) if how == "all" else chance.randrange(array.size)
        array.flat[where] = np.array(float(value)).astype(array.dtype)
    arrays |= {} if how == "drop" else {name: array}
    return name, how, value, array.shape, array.dtype


def packed(header, arrays):
    text = np.frombuffer(json.dumps(header).encode(), np.uint8)
    np.savez(file := io.BytesIO(), header=text, **arrays)
    return file.getvalue()


def spoil_member(chance, data):
    """A byte of what says a member's type and shape, under a checksum that is right."""
    with zipfile.ZipFile(io.BytesIO(data)) as old, zipfile.ZipFile(out := io.BytesIO(), "w") as new:
        chosen = chance.choice(old.namelist())
        for name in old.namelist():
            content = bytearray(old.read(name))
            if name == chosen:
                content[chance.randrange(80)] = chance.choice(b"\0\2\xff(){}'-,9O \n")
            new.writestr(name, content)
    return out.getvalue()


def spoiled(chance, path):
    """A file's bytes, and what was done to them."""
    data, roll = bytearray(path.read_bytes()), chance.random()
    if roll < 0.05:
        return spoil_member(chance, data), ["member"]
    if roll < 0.15:  # half of the time in the archive's directory
        start = chance.choice([0, data.index(b"PK\1\2")])
        data[chance.randrange(start, len(data))] ^= 1 << chance.randrange(8)
        return data, ["bit"]
    header, arrays, done = copy.deepcopy(parts(path)[0]), dict(parts(path)[1]), []
    donor = parts(chance.choice(FILES))
    while not done or chance.random() < 0.25:
        # Not every change can be made to every field.
        with (
            suppress(ArithmeticError, LookupError, TypeError, ValueError),
            np.errstate(all="ignore"),
        ):
            if chance.random() < 0.55:
                done.append(spoil_header(chance, header, donor[0]))
            else:
                done.append(spoil_array(chance, arrays, donor[1]))
    return packed(header, arrays), done


def opened(data):
    state, policy = loading.read(io.BytesIO(data), "it")
    return from_model(state, threads=1, **policy)


def refusal_or_model(data):
    tracemalloc.start()
    try:
        return opened(data)
    except bayes.BayesError:
        return None
    finally:
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert peak < 2**20 + 4 * writing.MOST_INFLATION * len(data)


def check(model, texts, changed=False):
    """It answers and explains, and saves a file that opens."""
    chances = model.predict_proba(texts)
    assert ((chances >= 0) & (chances <= 1)).all()
    assert len(model.predict(texts)) == len(texts)
    assert np.isfinite(list(model.classify_many(texts).shares.values())).all()
    why = model.explain(texts[0])
    assert np.isfinite([why.log_odds, *(span.weight for span in why)]).all()
    json.dumps(model.info(), allow_nan=False, ensure_ascii=False).encode()
    f"{why} {model.estimate_}".encode()
    try:
        data = writing.as_bytes(model.model_, model._policy)
    except bayes.BayesError:  # an update took absurd weights past the limit
        assert changed
        return
    np.testing.assert_allclose(opened(data).predict_proba(texts), chances, atol=1e-4)


def fuzz_file(path, data, done):
    """Returns whether the file opened."""
    if (model := refusal_or_model(data)) is None:
        return False
    texts = list(map(list, TEXTS)) if model.model_.walker.tokenizer == "tokens" else TEXTS
    try:
        model.classify_many([])
    except bayes.BayesError:  # a setting may name a class that is still to be learned
        model.set_params(class_weight=None, min_confidence=None)
    if done == ["bit"]:
        assert model.classify_many(texts) == opened(path.read_bytes()).classify_many(texts)
    check(model, texts)
    labels = [*model.model_.labels[:2] * 2, "new"]
    labels = [[label] for label in labels] if model.multi_label_ else labels
    for change in (
        lambda: model.compress("12KB"),
        lambda: model.partial_fit(texts, labels, new_classes=True),
    ):
        try:
            changed = change()
        except bayes.BayesError:  # too small a size, or too many rows
            continue
        check(changed, texts, changed=True)
    return True


def main(rounds):
    warnings.simplefilter("ignore")
    jit.stop_interpreting()
    for seed in range(rounds):
        for path in FILES:
            data, done = spoiled(random.Random(f"{seed} {path.parent.name} {path.name}"), path)
            try:
                fuzz_file(path, data, done)
            except Exception as error:
                error.add_note(f"Round {seed}, {path}: {done}")
                raise
        print(seed)


if __name__ == "__main__":
    main(int(sys.argv[1]))
