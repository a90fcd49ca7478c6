"""Save a small model of each kind, and its answers, in tests/data/format-N.

Run it once for each version of the model file. The tests then hold every later release to them.
"""

import json
import warnings
from pathlib import Path
from typing import Any

import bayes
from bayes.classifier import from_model
from bayes.files.topic_lists import read_topics
from bayes.model.labelled.batch import Feed
from bayes.model.recipe import Recipe
from bayes.storage.writing import VERSION
from bayes.text.walker import Walker
from bayes.training.fitting import fit

ROOT = Path(__file__).parents[1]
# Each is also learned, so that a change in how it is read changes its answer.
AWKWARD = [
    "Not only good BUT really disappointing. It isn’t cheap, however I don't care",
    "屏幕還不錯，但是電池沒有想像中耐用！ＯＫ",
    "订单 20260104123，9999 元 ¼ 折 &amp; &#22909;<br />Café nai\u0308ve\u200b 한국어 ไทย",
    "快递 👍🏽 👨\u200d👩\u200d👧 🇨🇳🇫🇷 ❤\ufe0f ★★",
    "回复@小明:价格还行，就是太慢，不过敏 www.example.com/a //@别人:很好",
]
UNLEARNED = ["", "NULL", "此用户没有填写评价", "。", "zzz qqq", "とても良いです", "今天天气晴朗"]


def _column(name: str, column: int) -> list[str]:
    lines = (ROOT / "examples" / name).read_text("utf-8").splitlines()[1:]
    return [line.split(",", 1)[column] for line in lines]


def models() -> dict[str, bayes.Classifier]:
    texts = [*_column("phones.csv", 1)[:75], *AWKWARD]
    labels = [*_column("phones.csv", 0)[:75], *["negative", "positive"] * 2, "negative"]
    topics = read_topics(ROOT / "examples/topics.txt")
    tags = [_tags(text, topics) for text in texts]
    first = [each[0] if each else "其他" for each in tags]
    more = _column("phones-test.csv", 1)[10:40], _column("phones-test.csv", 0)[10:40]

    def trained(labels: Any, X: Any = texts, given: Any = None, **own: Any) -> bayes.Classifier:
        return bayes.Classifier(**{"pretrained": False} | own).fit(X, labels, **given or {})

    cap = {"max_false_positive": {"negative": 0.2}}
    weights = {"sample_weight": [0.3 + row % 4 for row in range(len(texts))]}
    prior, tagged = trained(labels, pretrained=True), trained(tags, pretrained=True)
    return {
        "nb": trained(first, method="nb"),
        "nbsvm": trained(first, class_weight="balanced", min_confidence=0.5),
        "prior": prior,
        "weights": trained(labels, given=weights, class_weight={"positive": 2}),
        "capped": trained(labels, given=cap, min_confidence={"positive": 0.8}),
        "other": trained(first, other="其他"),
        "unlabelled": trained(labels[:9], texts[:9], {"unlabelled": texts[9:]}),
        "multi-label": trained(tags, given={"max_false_positive": {"电池": 0.2}}),
        "multi-label-nb": trained(
            [[a, *b] for a, b in zip(labels, tags, strict=True)], method="nb"
        ),
        "multi-label-other": trained(tags, other="其他"),
        "multi-label-compressed": tagged.compress("25KB"),
        "multi-label-taught": trained(tags).compress("15KB").partial_fit(texts[-9:], tags[-9:]),
        "pruned": trained(tags[:20], texts[:20], max_features=900).partial_fit(
            texts[20:], tags[20:]
        ),
        "topics": bayes.from_topics(topics, texts),
        "compressed": prior.compress("20KB"),
        "taught": prior.compress("20KB").partial_fit(*more),
        "compressed-twice": prior.compress("20KB").partial_fit(*more).compress("25KB"),
        "tokens": trained([len(each) for each in tags], [_tokens(text) for text in texts]),
        "words": trained(
            [label == "positive" for label in labels], tokenizer="words", dictionary=["屏幕还不错"]
        ),
        "stopwords": trained(labels, method="nb", stopwords=["的", "手机", "it", "，"]),
        "posts": from_model(fit(Feed.of(texts, labels), Recipe("nb"), Walker(posts=True))[0]),
    }


def _tags(text: str, topics: dict[str, list[str]]) -> list[str]:
    return [name for name, words in topics.items() if any(word in text for word in [name, *words])]


def _tokens(text: str) -> list[str]:
    return [text[at : at + 2] for at in range(0, len(text), 2)]


def main() -> None:
    warnings.simplefilter("ignore", bayes.BayesWarning)
    folder = ROOT / f"tests/data/format-{VERSION}"
    folder.mkdir()  # files that are already pinned must never change
    texts = [*_column("phones-test.csv", 1)[:10], *AWKWARD, *UNLEARNED]
    expected: dict[str, Any] = {"texts": texts}
    for name, model in models().items():
        model.save(folder / f"{name}.bayes")
        own = {"texts": list(map(_tokens, texts))} if name == "tokens" else {}
        asked, facts = own.get("texts", texts), model.info()
        expected[name] = own | {
            "probabilities": model.predict_proba(asked).round(6).tolist(),
            "predicted": model.predict(asked).tolist(),
            "reasons": [each.reason for each in model.classify_many(asked)],
            "classes": model.classes_.tolist(),
            "rows": facts["rows"],
            "accuracy": model.estimate_ and model.estimate_.accuracy,
        }
    lines = [f'"{name}": {json.dumps(each, ensure_ascii=False)}' for name, each in expected.items()]
    (folder / "expected.json").write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")


if __name__ == "__main__":
    main()
