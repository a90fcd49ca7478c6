"""Columns as English exports and surveys have them."""

import pytest

import bayes

SAID = [f"It was the best of the {n} that we have had so far" for n in range(400)]


def table(header, *columns):
    return "\n".join([*filter(None, [header]), *map(",".join, zip(*columns, strict=False))])


def test_questions_can_be_a_header(make):
    data = bayes.read(make("a.csv", table("Why is that?,Group", SAID, ["A", "B"] * 9)), label="2")
    assert (data.texts, data.labels) == (SAID[:18], ["A", "B"] * 9)


def test_a_question_among_questions_is_a_row(make):
    asked = [f"Who won in {year}?" for year in range(1990, 2009)]
    assert bayes.read(make("a.csv", table("", ["C", *"AB" * 9], asked))).texts == asked


@pytest.mark.parametrize("name", ["Content", "Agent comment"])
def test_a_text_name_on_a_few_words_is_a_question(name, make):
    path = make("a.csv", table(f"{name},Said,label", ["Video", "Blog"] * 9, SAID, "01" * 9))
    with pytest.raises(bayes.BayesError, match="--text"):
        bayes.read(path)


THANKS = [f"Thank you so much for taking the time to write to us! {text} {text}" for text in SAID]


@pytest.mark.parametrize("text", ["Said", "review", "Customer Review Description"])
@pytest.mark.parametrize(
    "reply",
    [
        *"商家回复 掌柜解释 客服回复内容 卖家留言 回复 replyContent owner_answer".split(),
        *["Response from the owner", "Management response", "Developer Comment", "Reply text"],
    ],
)
def test_a_reply_is_never_the_text(make, text, reply):
    assert bayes.read(make("a.csv", table(f"{reply},{text}", THANKS, SAID))).texts == SAID


@pytest.mark.parametrize("header", ["Said,Response text", "Said,Other", ""])
def test_two_columns_of_sentences_are_a_question(make, header):
    path = make("a.tsv", table(header, SAID, THANKS).replace(",", "\t"))
    with pytest.raises(bayes.BayesError, match="--text"):
        bayes.read(path)
    assert bayes.read(path, text="1").texts == SAID


def test_a_title_is_no_rival_to_the_text(make):
    assert bayes.read(make("a.csv", table("Title,Said", SAID, THANKS))).texts == THANKS


def test_a_reply_alone(make):
    assert bayes.read(make("a.csv", table("label,reply", "01" * 9, SAID))).texts == SAID[:18]
    for header, beside in ("label,商家回复", "01" * 9), ("昵称,回复", "甲乙丙丁"):
        with pytest.raises(bayes.BayesError, match="--text"):
            bayes.read(make("a.csv", table(header, beside, SAID)))


def test_the_columns_are_named_once_with_a_value(make):
    files = [make(f"a{n}.csv", f"评论,星级\n第{n}条,{n}\n") for n in (1, 2)]
    assert bayes.read(*files).notes == [
        "Took the text from column '评论' (such as '第1条') "
        "and the label from column '星级' (such as '1')."
    ]
    assert bayes.read(make("a.txt", "很好\n")).notes == [
        "Took the text from each line (such as '很好')."
    ]


def test_text_columns_may_be_listed_with_commas(make):
    path = make("a.csv", 'a,b,"a,c"\none,two,three\n')
    assert bayes.read(path, text="a, b").texts == ["one two"]
    assert bayes.read(path, text="a,c").texts == ["three"]


def test_sorted_labels_do_not_lose_to_another_column(make):
    ids, labels = list(map(str, range(1000, 1400))), ["0"] * 350 + ["4"] * 50
    path = make("a.csv", table("", labels, ids, ["NO_QUERY"] * 400, SAID))
    assert bayes.read(path).labels == labels
    path = make("b.csv", table("", labels, ids, ["web", "app"] * 200, SAID))
    with pytest.raises(bayes.BayesError, match=r"1 \('0'\), 2 \('1000'\), 3 \('web'\)"):
        bayes.read(path, map="0=negative")


def test_sentences_can_be_a_header(make):
    header = "Please tell us why you gave that answer,Choose how you feel about the shop"
    data = bayes.read(make("a.csv", table(header, SAID, ["Glad", "Sad"] * 9)), label="2")
    assert (data.texts, data.labels) == (SAID[:18], ["Glad", "Sad"] * 9)


@pytest.mark.parametrize("reply", ["商家反馈", "客服留言", "host_comment", "Manager comments"])
def test_a_name_that_may_be_a_reply_does_not_decide(make, reply):
    with pytest.raises(bayes.BayesError, match="--text"):
        bayes.read(make("a.csv", table(f"{reply},Said", THANKS, SAID)))
    assert bayes.read(make("a.csv", table(f"{reply},review", THANKS, SAID))).texts == SAID
    assert bayes.read(make("a.csv", table(f"{reply},City", SAID, "AB" * 200))).texts == SAID


def test_a_title_is_a_rival_only_to_a_name_on_less_wording(make):
    path = make("a.csv", table("Title,hotel_review", SAID, THANKS))
    assert bayes.read(path).texts == THANKS
    with pytest.raises(bayes.BayesError, match="--text"):
        bayes.read(make("b.csv", table("Title,Content", SAID, ["Video", "Blog"] * 9)))


def test_a_few_repeated_words_are_no_text(make):
    path = make(
        "a.csv", table("id,Price,Model", map(str, range(18)), "59" * 9, ["Lite", "Pro"] * 9)
    )
    with pytest.raises(bayes.BayesError, match="--text"):
        bayes.read(path)
