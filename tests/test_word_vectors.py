"""The packaged table of word vectors, and its file."""

import subprocess
import sys

import numpy as np
import pytest

from bayes.model.vectors.word_vectors import PATH, WordVectors, word_vectors
from bayes.text.buffers import from_list
from bayes.text.folding import fold_words
from bayes.text.trace import trace
from bayes.text.walker import Walker


def keys_in(text):
    return trace(Walker(), from_list([text])).keys


def direction(text):
    table = word_vectors()
    vector = table.vectors[np.isin(table.keys, keys_in(text))].sum(axis=0)
    return vector / np.linalg.norm(vector)


def test_the_table_is_small_and_whole():
    table = word_vectors()
    assert PATH.stat().st_size <= 6_000_000
    assert len(table.keys) == len(table.vectors) == len(table.spellings) == len(table.is_word)
    assert (table.keys[1:] > table.keys[:-1]).all()
    assert np.isfinite(table.vectors).all()
    assert (table.lengths[table.is_word] > 0).all()
    assert fold_words(table.spellings) == table.spellings


def test_the_walk_finds_each_row_in_its_spelling():
    table = word_vectors()
    for row in np.random.default_rng(0).choice(len(table.keys), 500):
        assert table.keys[row] in keys_in(f"({table.spellings[row]})"), table.spellings[row]


@pytest.mark.parametrize(
    ("text", "near", "far"),
    [
        ("快递", "物流", "屏幕"),
        ("便宜", "实惠", "难吃"),
        ("醫生", "护士", "足球"),
        ("refund", "repayment", "password"),
        ("Dreadful", "awful", "wonderful"),
        ("not good", "bad", "great"),
        ("battery", "电池", "早餐"),
        ("股票", "stocks", "movies"),
    ],
)
def test_like_meanings_lie_together(text, near, far):
    assert direction(text) @ direction(near) > direction(text) @ direction(far) + 0.1


def test_nonsense_has_no_row():
    assert not np.isin(keys_in("qzxvk wjrtp"), word_vectors().keys).any()


def test_words_are_told_from_mere_neighbours():
    table = word_vectors()
    is_word = dict(zip(table.spellings, table.is_word, strict=True))
    assert [is_word[each] for each in ("物流", "refund", "of the")] == [True, True, False]


def test_the_shared_table_cannot_be_changed():
    with pytest.raises(ValueError, match="read-only"):
        word_vectors().vectors[0] = 0


def test_saving_rounds_each_number_by_at_most_half_a_step(tmp_path):
    random = np.random.default_rng(0)
    vectors = (random.normal(size=(200, 16)) * random.lognormal(size=(200, 1))).astype(np.float32)
    vectors[0] = 0
    spellings = [f"词 {row}" for row in range(200)]
    keys, rarity = np.arange(200, dtype=np.uint64), np.arange(200, dtype=np.uint8)
    table = WordVectors(keys, vectors, spellings, vectors[:, 0] > 0, rarity)
    table.save(tmp_path / "table")
    again = WordVectors.load(tmp_path / "table")
    half_steps = np.abs(vectors).max(axis=1, keepdims=True) / 14
    assert (np.abs(again.vectors - vectors) <= 1.001 * half_steps).all()
    assert again.spellings == spellings
    assert (again.keys == table.keys).all()
    assert (again.is_word == table.is_word).all()


def test_importing_and_answering_do_not_read_the_table():
    code = f"""
import sys
sys.addaudithook(lambda event, args: event == "open" and {PATH.name!r} in str(args[0]) and print(1))
import bayes
bayes.sentiment("很好")
print(0)
from {word_vectors.__module__} import word_vectors
word_vectors()
"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["0", "1"]
