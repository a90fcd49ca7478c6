"""Fuzz the UTF-8 walk and the model file: `NUMBA_BOUNDSCHECK=1 python fuzz.py ROUNDS`.

Set NUMBA_CACHE_DIR to an empty folder too, or Numba reuses kernels without the checks.
"""

import random
import sys
import warnings

import fuzz_model_file
import numpy as np

import bayes
from bayes.kernels.compiling import jit
from bayes.model.labelled.batch import Feed
from bayes.text.buffers import Texts, offsets_of

PARTS = [
    *(text.encode() for text in "& &# &#x ; < <br > / ' 1 12345 a but 不 好".split()),
    *(text.encode() for text in "㌖ ¼ ⅒ ǖ ﷺ \u200d \u0301 \x1f \0 \n 🇨 👍".split(" ")),
    *(
        b"&#13078;",
        b"&amp;",
        b"&#99999999;",
        b"&#55296;",
        b" ",
        b"\xff",
        b"\xf4\x90",
        b"\xe4",
        b"\x80",
        b"\xed\xa0\x80",
    ),
]


def fuzz_walk(chance, models):
    def text():
        if chance.random() < 0.3:
            return chance.choice(PARTS) * chance.randrange(200)
        return b"".join(
            chance.choice([*PARTS, chance.randbytes(2)]) for _ in range(chance.randrange(30))
        )

    rows = [text() for _ in range(chance.randrange(1, 6))]
    data, offsets = (
        np.frombuffer(b"".join(rows), np.uint8),
        offsets_of(np.array(list(map(len, rows)))),
    )
    for model in models:
        tokens = model.model_.walker.tokenizer == "tokens"
        texts = Texts(data, offsets, tokens)
        assert np.isfinite(model.predict_proba(texts)).all()
        assert len(model.predict(texts)) == len(rows)
        one = rows[0].decode(errors="replace")
        why = model.explain([one] if tokens else one)
        chances = why.prediction.probabilities
        against = chances.get(why.runner_up, 1 - chances[why.label])
        assert abs(why.log_odds - np.log(chances[why.label] / against)) < 1e-3, one
        assert "".join(piece for piece, _, _ in why.parts()) == why.text, one
    bayes.Classifier().fit(
        Feed([(Texts(data, offsets), [0] * len(rows), None), (["好", "差"], [0, 1], [0.5, 3])])
    ).info()


def main(rounds):
    warnings.simplefilter("ignore")
    jit.stop_interpreting()
    texts, labels = ["很好 a", "不好 but ¼", "差 12345", "👍 ǖ", "一般", "好"], [0, 1, 1, 0, 2, 0]
    models = [
        bayes.Classifier().fit(texts, labels),
        bayes.Classifier(method="nb", tokenizer="words").fit(texts, labels),
        bayes.Classifier(stopwords=["的", "a"]).fit(texts[:4], labels[:4]),
        bayes.Classifier().fit(list(map(list, texts)), labels),
    ]
    models.append(models[2].compress("1MB").partial_fit(texts, labels))
    lists = [[0], [0, 1], [1], [], [0, 2], [2]]
    models.append(bayes.Classifier(other=3).fit(texts, labels))
    models.append(bayes.Classifier(other=3).fit(texts, lists))
    models.append(bayes.Classifier(method="nb").fit(texts[:4], lists[:4]))
    models.append(models[-1].compress("1MB").partial_fit(texts, lists))
    models.append(bayes.from_topics({"好": ["很好"], "差": []}).compress("20KB"))
    models.append(bayes.from_topics({"好": ["很好"], "差": []}))
    fuzz_model_file.main(rounds // 5)  # in this process, to compile the kernels once
    for seed in range(rounds):
        print(seed)
        fuzz_walk(random.Random(seed), models)


if __name__ == "__main__":
    main(int(sys.argv[1]))
