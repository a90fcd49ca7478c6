"""The engine behind labelling on the page."""

import csv
import random
from dataclasses import replace

import numpy as np
import openpyxl
import pytest

import bayes
from bayes.files import ReadOptions, TableWriter, arrays
from bayes.teaching import dealing, margin, marking
from bayes.teaching.answered import Answered
from bayes.teaching.asking import next_turns
from bayes.teaching.dealing import deal
from bayes.teaching.lesson import Answer, Category, Check, Lesson
from bayes.teaching.pupil import Pupil
from bayes.teaching.worksheet import Worksheet

pytestmark = pytest.mark.filterwarnings("ignore::bayes.errors.BayesWarning")

SIGNS = [
    ["parcel", "courier", "shipping", "late delivery"],
    ["expensive", "cheap", "costs money", "discount"],
    ["charger", "battery drains", "charging", "power"],
    ["lovely weather", "my cat", "football", "poetry"],
]
CATEGORIES = [Category("delivery", ["parcel"]), Category("price"), Category("battery")]


def texts_of(kinds, seed=0):
    """Each text with its categories. The fourth kind has none."""
    chance = random.Random(seed)
    return {
        " ".join([*(chance.choice(SIGNS[k]) for k in own), "order", str(n)]): sorted({*own} - {3})
        for n, own in enumerate(kinds)
    }


def lesson_of(truth, **changes):
    answers = [Answer(*pair) for pair in truth.items()]
    return replace(Lesson(CATEGORIES, answers=answers, sample=list(truth)), **changes)


def right(pupil, truth):
    guesses = pupil.guesses(list(truth))
    return np.mean(
        [guess.labels == own for guess, own in zip(guesses, truth.values(), strict=True)]
    )


def test_a_deal_has_each_text_once_whatever_the_order():
    texts = [f"text {n}" for n in range(2000)]
    dealt = deal([*texts, "", None, "\u200b", *texts])
    assert sorted(dealt.drawn + dealt.others) == sorted(texts) and dealt.distinct == 2000
    assert 420 < len(dealt.drawn) < 580 and len(dealt.sample) == dealing.POOL
    assert deal(texts[::-1]) == dealt
    assert set(deal(texts[:100]).drawn) == set(dealt.drawn) & set(texts[:100])
    long = deal(f"{n}" * 2000 for n in range(200))
    assert 0 < sum(map(len, long.sample)) <= dealing.POOL_CHARACTERS


def test_names_alone_give_suggestions_and_answers_teach_none():
    train, test = (texts_of([[n % 4] for n in range(80)], seed) for seed in (0, 1))
    named = {text: own for text, own in test.items() if own}
    assert right(Pupil(lesson_of(train, answers=[])), named) > 0.8
    taught = Pupil(lesson_of(train))
    assert right(taught, test) > 0.95 and taught.model.classify("my cat").label == "(none)"
    assert taught.model.estimate_ is None


def test_a_tenth_of_answers_with_several_categories_make_a_multi_label_model():
    kinds = [[n % 4] for n in range(90)]
    assert not Pupil(lesson_of(texts_of(kinds + [[0, 1]] * 9))).model.multi_label_
    pupil = Pupil(lesson_of(texts_of(kinds + [[0, 1], [1, 2]] * 10)))
    assert pupil.model.multi_label_ and pupil.model.estimate_ is None
    assert right(pupil, texts_of([[0, 1], [3], [2]] * 10, 1)) > 0.85


@pytest.mark.parametrize(
    "names", [["refund"], ["1", "2"], ["👍", "👎"], ["???", "a=b"], ["好", "B"]]
)
@pytest.mark.parametrize("texts", [[], ["。"], ["\u200b"], ["Привет", "😀", "0"]])
@pytest.mark.parametrize("labels", [[], [0], [0, -1]])
def test_any_names_and_answers_give_a_model(names, texts, labels):
    own = sorted({place % len(names) for place in labels})
    categories = [Category(name, ["!", "\u200b"]) for name in names]
    lesson = Lesson(categories, answers=[Answer(text, own) for text in texts], sample=texts)
    pupil = Pupil(lesson)
    assert [turn.text for turn in next_turns(pupil, [], ["one"], 5)] == ["one"]
    assert next_turns(pupil, [], [], 5) == []
    assert {text for text, _ in marking.doubted(lesson)} == set(texts)


def test_a_lesson_refuses_names_that_are_the_same_and_unknown_categories():
    for names in ["Price", "price "], ["(none)"], [" "], []:
        with pytest.raises(bayes.BayesError):
            Lesson([Category(name) for name in names])
    with pytest.raises(bayes.BayesError, match="not in the list"):
        Lesson(CATEGORIES, answers=[Answer("a", [-1])])


def test_random_texts_keep_their_order_and_close_calls_come_first():
    pupil = Pupil(lesson_of(texts_of([[n % 3] for n in range(60)])))
    drawn, pool = ["parcel", "cheap charger"], ["courier shipping", "cheap parcel", "charging"]
    turns = [(turn.text, turn.drawn) for turn in next_turns(pupil, drawn, pool, 1)]
    assert turns == [("parcel", True), ("cheap charger", True), ("cheap parcel", False)]


def test_a_rare_category_is_asked_about_more_than_its_share():
    truth = texts_of([[n % 2] for n in range(600)] + [[2]] * 12)
    lesson = lesson_of(truth, answers=[], sample=deal(truth).sample)
    for _ in range(4):
        done = {answer.text for answer in lesson.answers}
        turns = next_turns(Pupil(lesson), [], [t for t in truth if t not in done], 5)
        answers = [Answer(turn.text, truth[turn.text]) for turn in turns]
        lesson = replace(lesson, answers=lesson.answers + answers)
    assert sum(answer.labels == [2] for answer in lesson.answers) >= 3  # 0.4 at random


def test_the_interval_holds_the_present_accuracy_of_a_model_that_improves():
    chance, held = random.Random(0), []
    for _ in range(300):
        turns = [(n, chance.random() < 0.6 + 0.2 * (n / 500) ** 0.5) for n in range(3, 500, 4)]
        shown = marking.accuracy([Check("", [0], 0.5, n, [1 - hit]) for n, hit in turns])
        held.append(shown.low <= 0.8 <= shown.high)
    assert np.mean(held) > 0.92


def test_skipping_the_hard_texts_does_not_flatter_the_model():
    easy = [Check("", [0], 0.95, 100, [0])] * 60
    shown = marking.accuracy(easy + [Check("", [0], 0.3, 100, None)] * 40)
    assert shown.share == pytest.approx(0.72) and shown.low < 0.6 and shown.skipped == 40
    assert marking.accuracy(easy[:9]) is None
    assert marking.accuracy([Check("", None, 0, 9, [])] * 10).share == 0


def test_it_levels_off_only_when_the_last_answers_changed_little():
    sample = list(texts_of([[n % 4] for n in range(400)], 1))
    steady = lesson_of(texts_of([[n % 4] for n in range(150)]), sample=sample)
    late = lesson_of(texts_of([[n % 3] for n in range(100)] + [[3]] * 50), sample=sample)
    assert marking.levelled_off(Pupil(steady))
    assert not marking.levelled_off(Pupil(late))
    assert not marking.levelled_off(Pupil(replace(steady, answers=steady.answers[:60])))


@pytest.mark.parametrize("extra", [[], [[0, 1]] * 20])
def test_a_wrong_answer_is_the_first_to_review(extra):
    truth = texts_of([[n % 3] for n in range(60)] + extra)
    wrong = list(truth)[7]
    text, guess = marking.doubted(lesson_of(truth | {wrong: [2]}))[0]
    assert (text, guess.labels) == (wrong, [1])


@pytest.fixture(params=[[], [[0, 1]] * 8], ids=["one", "several"])
def sheet(request, tmp_path):
    """A file with blank, repeated and formula-like texts, and a lesson that covers half of it."""
    truth = texts_of([*request.param, [0, 2], *([n % 4] for n in range(60))])
    texts = ["=1+1 parcel", *truth, "", f"  {next(iter(truth))} "]
    with (path := tmp_path / "in.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (
            [f"{n:019}", "shop", text, "a second column of words"] for n, text in enumerate(texts)
        )
        csv.writer(file).writerows([["order", "category", "first", "second"], *rows])
    lesson = lesson_of(dict(list(truth.items())[:30]), sample=[])
    checks = [Check(texts[3], [1], 0.5, 2, [0]), Check(texts[50], None, 0.0, 7, None)]
    categories = [Category("=delivery", ["parcel"]), Category("a|b"), Category("3"), Category("x")]
    lesson = replace(lesson, checks=checks, categories=categories)
    return Worksheet([path], ReadOptions(text=("first",))), lesson


def written(sheet, lesson, path, language="en"):
    with TableWriter(path) as writer:
        for table in sheet.tables(Pupil(lesson), language):
            writer.write(table)
    return path


@pytest.mark.parametrize(("suffix", "language"), [("csv", "en"), ("xlsx", "zh")])
def test_a_downloaded_file_gives_the_lesson_back(sheet, tmp_path, suffix, language):
    sheet, lesson = sheet
    assert sheet.lesson("none") is None
    again = Worksheet([written(sheet, lesson, tmp_path / f"1.{suffix}", language)], ReadOptions())
    assert again.lesson("other") == lesson
    twice = written(again, lesson, tmp_path / "2.xlsx")
    assert Worksheet([twice], ReadOptions()).lesson("other") == lesson
    head, first, *rows = openpyxl.load_workbook(twice).active.iter_rows()
    own = ["category_2", "labelled_by", "confidence", "note", margin.COLUMN]
    assert [cell.value for cell in head] == ["order", "category", "first", "second", *own]
    assert first[0].value == "0" * 19
    assert "f" not in {cell.data_type for row in (first, *rows) for cell in row}
    assert [row[5].value for row in rows] == ["you"] * 30 + ["model"] * (len(rows) - 32) + [
        None,
        "you",
    ]


def test_a_file_that_was_edited_still_gives_its_answers(sheet, tmp_path):
    sheet, lesson = sheet
    with (path := written(sheet, lesson, tmp_path / "1.csv")).open(encoding="utf-8-sig") as file:
        head, *rows = csv.reader(file)
    rows[2][-1], rows[3][-1], rows[4][-1] = "{", '{"check": [[99], 0, 0, []]}', "[1]"
    rows[40][4:6] = "Brand new", "You"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([head, *rows[::-1]])
    found = Worksheet([path], ReadOptions()).lesson("none")
    answers = {answer.text: found.named(answer.labels) for answer in found.answers}
    assert answers.pop(rows[40][2]) == ["Brand new"]
    assert answers == {answer.text: lesson.named(answer.labels) for answer in lesson.answers}


def test_columns_that_only_look_like_ours_are_kept(tmp_path):
    header = "text,category,labelled_by,confidence"
    (path := tmp_path / "a.csv").write_text(f"{header}\nlate parcel,a,team 1,high\n")
    sheet = Worksheet([path], ReadOptions())
    assert sheet.lesson("none") is None
    assert header + "," in written(sheet, Lesson(CATEGORIES), tmp_path / "b.csv").read_text("utf-8")


def test_a_label_column_gives_answers_only_if_it_is_named(tmp_path):
    (path := tmp_path / "a.csv").write_text("text,label\ngood one,a\nno idea,\nbad one,b\n")
    assert Worksheet([path], ReadOptions()).lesson("none") is None
    lesson = Worksheet([path], ReadOptions(label="label")).lesson("none")
    assert lesson.answers == [Answer("good one", [0]), Answer("bad one", [1])]


def test_the_report_counts_the_users_answers(sheet):
    lesson = sheet[1]
    odd = [Answer("parcel courier", [2]), Answer("parcel", [])]
    pupil = Pupil(replace(lesson, answers=lesson.answers + odd))
    texts = arrays.strings([" parcel courier", "parcel", "parcel shipping", None])
    (said,) = Answered.of(pupil).classify_stream(texts)
    none = [] if pupil.multi_label else ["(none)"]
    assert said.label_lists == [["3"], none, pupil.model.classify("parcel shipping").labels, []]
