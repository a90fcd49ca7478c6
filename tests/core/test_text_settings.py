import numpy as np
import polars as pl
import pytest

import bayes


def same(model, one, other):
    return np.array_equal(*model.predict_proba([one, other]))


def test_tokens_are_units_and_the_model_remembers(tmp_path):
    texts = [["很", "好用"], ["New York", "10001"], ["难用"], ["new", "20002"]]
    bayes.Classifier().fit(texts, [1, 1, 0, 0]).save(tmp_path / "m")
    model = bayes.load(tmp_path / "m")
    assert model.predict(pl.Series([["10001"], ["20002"], ["NEW YORK"]])).tolist() == [1, 0, 1]
    assert model.classify(["好用很"]).label is None
    assert model.classify([]).reason == "the text is blank"
    with pytest.raises(bayes.BayesError, match="reads lists of tokens"):
        model.classify("很好用")


def test_a_model_of_strings_refuses_tokens(model):
    with pytest.raises(bayes.BayesError, match="reads strings"):
        model.predict([["很", "好"]])


def test_words_and_a_dictionary_that_travels_with_the_model(tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("绝绝子 10 a\nT恤\n", encoding="gb18030")
    model = bayes.Classifier(tokenizer="words", dictionary=words, pretrained=False)
    model.fit(["这件T恤绝绝子", "质量差 don't buy"], [1, 0]).save(tmp_path / "m")
    words.unlink()
    model = bayes.load(tmp_path / "m")
    assert [span.text for span in model.explain("絕絕子t恤質量 Don’t")] == [
        "絕絕子",
        "t恤",
        "質量",
        "Don’t",
    ]
    assert model.classify("质").label is None


@pytest.mark.parametrize("tokenizer", ["auto", "words"])
def test_stop_words_remove_whole_words(tokenizer):
    texts = ["的确好用 the theme", "目的不纯 other", "好用的手机"]
    model = bayes.Classifier(tokenizer=tokenizer, stopwords=["的", "The"]).fit(texts, [1, 0, 1])
    assert same(model, "好用的手机", "好用手机")
    assert not same(model, "的确好用", "确好用")
    assert same(model, "THE theme", "theme")
    assert not same(model, "theme", "me")


@pytest.mark.parametrize(
    ("name", "one", "other"), [("zh", "我的电池了", "电池"), ("en", "it is nice", "nice")]
)
def test_built_in_stop_words(name, one, other, clean):
    model = bayes.Classifier(stopwords=name).fit(*clean)
    assert same(model, one, other)
    assert model.notes_ == []


def test_a_downloaded_list_keeps_what_changes_meaning(tmp_path, phones):
    (tmp_path / "stop.txt").write_text(
        "\ufeff的\r\n不\r\n沒有\r\n但是\r\n很\r\n好\r\nNot\r\nisn’t\r\n", "utf-8"
    )
    with pytest.warns(bayes.BayesWarning, match="Kept 7") as caught:
        model = bayes.Classifier(stopwords=str(tmp_path / "stop.txt")).fit(*phones)
    assert set(str(caught[0].message).split(": ")[1].split()) == {
        "不",
        "没有",
        "但是",
        "很",
        "好",
        "not",
        "isn't",
    }
    assert model.info()["stopwords"] == ("的",)
    assert not same(model, "不好", "好")
