import itertools
import random
from collections import Counter

import numpy as np
import pytest
import twin

import bayes
from bayes.classifier import from_model
from bayes.model import vocabulary
from bayes.model.counts import Counts
from bayes.model.labelled.batch import Feed
from bayes.model.recipe import Recipe
from bayes.model.table import Sparse
from bayes.text.buffers import from_list
from bayes.text.walker import Walker
from bayes.training import learners, svm
from bayes.training.fitting import fit
from bayes.training.reading.counting import Accumulator, count

BITS = [
    *"好差不错没的确很但却过质量質電壞。，！?.'’…👍😡 \n\t　&<;",
    *" not | but | only |don't|Battery|batteries|ＧＯＯＤ|café|cafe\u0301|Привет|12|138001".split(
        "|"
    ),
    *["&amp;", "&hellip;", "&#22909;", "&#x5dee;", "<br />", "<BR>", "\u200b", "\ufe0f", "\ud800"],
]


def random_texts(seed, rows):
    chance = random.Random(seed)
    return ["".join(chance.choices(BITS, k=chance.randrange(40))) for _ in range(rows)]


def walked(texts, classes):
    return count(Walker(), from_list(texts), np.array(classes, np.int32))


def entries(text):
    return walked([text], [0])[1].entries.tolist()


@pytest.mark.parametrize("seed", range(5))
def test_the_walk_finds_the_twins_features(seed):
    for text in random_texts(seed, 150):
        assert entries(text) == sorted(map(twin.key, twin.features(text))), ascii(text)


def test_a_short_word_and_its_stem_stay_two_features():
    text = " ".join(map("".join, itertools.product("abcdefghijklmnop", repeat=3)))
    text = text.replace(" ", " not ")
    assert entries(text) == sorted(map(twin.key, twin.features(text)))


def test_counts_are_the_twins():
    texts, classes = random_texts(9, 300), [row % 3 for row in range(300)]
    table = walked(texts, classes)[1]
    expected = {twin.key(f) | k: rows for (f, k), rows in twin.counts(texts, classes).items()}
    assert dict(zip(table.entries.tolist(), table.values.tolist(), strict=True)) == expected


@pytest.mark.parametrize("classes", [2, 3, 7, 20])
@pytest.mark.parametrize("method", ["nb", "nbsvm"])
def test_probabilities_are_the_twins(method, classes, generate):
    texts, labels = generate(160, classes, length=8)
    model = bayes.Classifier(method=method, pretrained=False).fit(texts, labels)
    order = walked(texts, labels)[0].order()
    oracle = twin.Twin([texts[row] for row in order], [labels[row] for row in order])
    head = model.model_.heads[method]
    unseen = [*generate(20, classes, seed=1)[0], *texts[:5], texts[0] * 3, ""]
    expected = [
        oracle.probabilities(t, head.slopes, head.offsets(model.model_.rows), head.curve)
        for t in unseen
    ]
    np.testing.assert_allclose(model.predict_proba(unseen), expected, atol=1e-3)


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("質量很差，電池壞了", "质量很差,电池坏了"),
        ("ＶＥＲＹ　ＧＯＯＤ！", "very good!"),
        ("wouldn’t", "WOULDN'T"),
        ("好&hellip;<br/>差&amp;", "好... 差&"),
        ("call 13800138000", "call 15912345678"),
        ("👍🏽❤️", "👍❤"),
        ("ｶﾞ㈱①", "ガ(株)1"),
        ("한국어", "\u1112\u1161\u11ab\u1100\u116e\u11a8\u110b\u1165"),
        ("\ufeff好\u200b评\ud83d", "好评"),
    ],
)
def test_spellings_that_fold_alike(one, other):
    assert entries(one) == entries(other)


@pytest.mark.parametrize(
    ("one", "other"),
    [("1234", "4321"), ("12345", "123456"), ("么", "幺"), ("&nosuch;", ""), ("a b", "ab")],
)
def test_texts_that_stay_apart(one, other):
    assert entries(one) != entries(other)


@pytest.mark.parametrize("emoji", ["👨‍👩‍👧", "🇨🇳", "👍🏽"])
def test_an_emoji_is_one_unit(emoji):
    assert len(entries(emoji)) == len(entries("好"))


def test_tables_add_as_counters_do():
    chance = np.random.default_rng(0)
    for _ in range(50):
        draws = [
            chance.integers(0, 40, chance.integers(0, 60)).astype(np.uint64) << 11 for _ in range(2)
        ]
        expected = Counter(draws[0].tolist())
        expected.subtract(draws[1].tolist())
        found = Sparse.tally(draws[0]) + Sparse.tally(draws[1]) * -1
        assert list(zip(found.entries.tolist(), found.values.tolist(), strict=True)) == sorted(
            pair for pair in expected.items() if pair[1]
        )


@pytest.mark.parametrize("seed", range(5))
def test_counts_pile_up_as_counters_do_and_a_total_stays_as_it_was(seed):
    chance, pile, expected, kept = np.random.default_rng(seed), Accumulator(10**6), Counter(), []
    for _ in range(60):
        entries = chance.integers(0, 3000, chance.integers(0, 200)).astype(np.uint64) << 12
        weight = chance.choice([1, 0.5], p=[0.97, 0.03])
        for entry in entries.tolist():
            expected[entry] += weight
        table = Sparse.tally(entries, None if weight == 1 else np.full(len(entries), weight))
        pile.add(Counts(table, np.ones(1), np.ones(1)))
        if chance.random() < 0.1:
            kept.append((pile.total().table, dict(expected)))
    for table, then in [*kept, (pile.total().table, expected)]:
        found = zip(table.entries.tolist(), table.values.tolist(), strict=True)
        assert list(found) == sorted(then.items())


def test_repeats_are_counted_up_to_their_limit_in_a_long_text():
    words = [f"w{n}" for n in range(900) for _ in range(1 + n % 80)]
    random.Random(0).shuffle(words)
    model = bayes.Classifier(method="nb").fit([text := " ".join(words), "other"], [0, 1]).model_
    rows = count(model.walker, from_list([text]), np.zeros(1, np.int32))[0]
    own = vocabulary.Vocabulary.of(model.counts, model.recipe)
    cells = own.encode(model.walker, rows).cells
    found = zip(own.keys[cells >> 6].tolist(), ((cells & 63) + 1).tolist(), strict=True)
    assert sorted(found) == sorted(
        (twin.key(f), min(n, 64)) for f, n in twin.features(text).items()
    )


@pytest.mark.parametrize("many", [50, 10**6])
def test_fewer_passes_cost_no_accuracy(many, generate, monkeypatch):
    rows, test = generate(4000), generate(4000, seed=1)
    monkeypatch.setattr(svm, "_MANY_OF_A_CLASS", many)
    quick = bayes.Classifier().fit(*rows).score(*test)
    monkeypatch.setattr(learners, "epochs_for", lambda *_: 8)
    assert quick > bayes.Classifier().fit(*rows).score(*test) - 0.01


def test_copies_of_a_few_rows_get_every_pass(generate, monkeypatch):
    (texts, labels), asked = generate(100), []
    monkeypatch.setattr(learners, "epochs_for", lambda _, rows, __: asked.append(rows) or 4)
    bayes.Classifier().fit(texts * 150, labels * 150)
    assert asked == [100]


@pytest.mark.parametrize("times", [1, 2])
def test_a_large_vocabulary_gives_no_weight_to_rare_runs(times, generate, monkeypatch):
    texts, labels = generate(1500)
    whole = bayes.Classifier().fit(texts, labels)
    monkeypatch.setattr(vocabulary, "_LARGE", 1000)
    recipe = Recipe(very_large=1000 if times == 2 else 10**9)
    lean = from_model(fit(Feed.of(texts, labels), recipe, Walker())[0])
    expected = [
        twin.key(f)
        for f, rows in Counter(f for t in texts for f in twin.features(t)).items()
        if rows >= times * {twin.walk.WORD: 0, twin.walk.PAIR: 3, twin.walk.TRIPLE: 3}.get(f[0], 2)
    ]
    assert lean.model_.layers[0].keys.tolist() == sorted(expected)
    assert lean.model_.exact
    test = generate(1000, seed=1)
    assert lean.score(*test) > whole.score(*test) - 0.02
