"""Build the table of word vectors: python scripts/prior/build.py CORPORA

Needs the `prior` extra, and downloads the two teachers. docs/model-card.md gives the sources and
the recipe.
"""

import argparse
from pathlib import Path

from distil import Teachers, distil
from passages import Corpus, read_corpora
from teacher import Teacher
from word_list import choose_words, rarities

from bayes.model.vectors.word_vectors import PATH, WordVectors

MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"


def build(corpora: list[Corpus], cache: Path) -> WordVectors:
    teachers = Teachers(Teacher(MULTILINGUAL, cache), Teacher(ENGLISH, cache))
    words = choose_words(corpora, teachers.english.tokens)
    vectors, rarity = distil(corpora, words, teachers), rarities(corpora, words.keys)
    return WordVectors(words.keys, vectors, words.spellings, words.is_word, rarity)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpora", type=Path, help="the folder that holds the corpora")
    parser.add_argument("-o", "--output", type=Path, default=PATH)
    parser.add_argument(
        "--cache", type=Path, default=Path("build/prior"), help="for the teachers' vectors"
    )
    parser.add_argument(
        "--without", nargs="+", default=(), metavar="NAME", help="corpora to leave out"
    )
    arguments = parser.parse_args()
    found = read_corpora(arguments.corpora, arguments.without)
    if not found:
        parser.error(f"{arguments.corpora} holds no train.csv.gz with texts to learn from.")
    build(found, arguments.cache).save(arguments.output)
