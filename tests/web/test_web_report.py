import csv
import html
import re
from collections import Counter

import openpyxl
import pytest

import bayes
from bayes.cli import run
from bayes.files import limits
from bayes.web.pages import percent

TOPICS = {"电池": ["电池", "待机", "续航"], "屏幕": ["屏幕"], "没人提": ["潜水艇"]}


def words(page, section=None):
    """What a reader sees."""
    page = re.search(f'(?s)<section id="{section}">.*?</section>', page)[0] if section else page
    return " ".join(html.unescape(re.sub(r"(?s)<style.*</style>|<.*?>", " ", page)).split())


@pytest.fixture
def topics(tmp_path):
    lines = (f"{name}={','.join(each)}\n" for name, each in TOPICS.items())
    (tmp_path / "topics.txt").write_text("".join(lines), "utf-8")
    return tmp_path / "topics.txt"


@pytest.fixture
def reviews(examples):
    with (examples / "phones-new.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_topic_table_counts_every_row(report, examples, reviews, topics, phones, tmp_path):
    page = report(examples / "phones-new.csv", "--topics", topics, "--lang", "en")
    sheet = openpyxl.load_workbook(tmp_path / "report.topics.xlsx").active
    header, *rows = sheet.values
    said = bayes.opinions([row["评论"] for row in reviews], TOPICS, phones).to_pylist()
    assert {row[0] for row in rows} == set(TOPICS)
    for row in (dict(zip(header, row, strict=True)) for row in rows):
        own = [each for each in said if each["topic"] == row["Topic"]]
        negative = sum(each["label"] == "negative" for each in own)
        assert (row["Mentions"], row["negative"]) == (len(own), negative)
        quotes = {row[f"Quote {n}"] for n in (1, 2, 3)} - {None}
        assert len(quotes) == min(len(own), 3) and quotes <= {each["quote"] for each in own}
        if own:
            assert row["negative %"] == round(100 * negative / len(own), 1)
            assert f"negative {negative / len(own):.0%}" in words(page, "topics")
    shown = sheet.column_dimensions
    assert all(shown[cell.column_letter].width > len(cell.value) for cell in sheet[1][:3])
    assert max(each.width for each in shown.values()) > 20
    assert all(cell.alignment.wrap_text for row in sheet for cell in row if cell.value)


def test_shares_groups_and_trend(report, examples, reviews, phones):
    page = report(examples / "phones-new.csv", "--by", "型号")
    answers = phones.classify_many([row["评论"] for row in reviews])
    assert '<html lang="zh-CN">' in page and 'id="accuracy"' not in page
    assert f"负面 {answers.shares['negative']:.1%}" in words(page, "overview")
    labelled = [row for row, answer in zip(reviews, answers, strict=True) if answer.label]
    assert len(labelled) == len(reviews) - 1  # one is a filler
    for name, count in Counter(row["型号"] for row in labelled).items():
        assert f"{name} {count} " in words(page, "groups")
    for month, count in Counter(row["日期"][:7] for row in labelled).items():
        assert f"{month} {count} " in words(page, "trend")


def test_the_heading_spans_the_dates_of_unlabelled_texts_too(report, tmp_path):
    rows = [f"2026-03-{day:02},{'电池太差了' * (3 < day < 20)}\n" for day in range(1, 23)]
    (tmp_path / "days.csv").write_text("date,text\n" + "".join(rows), "utf-8")
    page = report(tmp_path / "days.csv", "--lang", "en")
    assert "22 texts · 2026-03-01 to 2026-03-22" in words(page)


def test_batches_do_not_change_the_report(report, examples, monkeypatch):
    whole = words(report(examples / "phones-new.csv", "--by", "型号"))
    monkeypatch.setattr(limits, "BATCH_BYTES", 600)
    assert words(report(examples / "phones-new.csv", "--by", "型号")) == whole


def test_labels_add_the_accuracy(report, examples, phones):
    data = bayes.read(examples / "phones-test.csv")
    result = phones.evaluate(data.texts, data.labels)
    shown = words(report(examples / "phones-test.csv", "--lang", "en"), "accuracy")
    (a, b), (c, d) = result.confusion
    assert f"Accuracy {result.accuracy:.1%}" in shown
    assert f"negative {a} {b} positive {c} {d}" in shown
    assert shown.count("file: ") == min(b + c, 8)


def test_neutral_is_ruled_out_where_the_file_has_no_such_label(report, tmp_path):
    bayes.sentiment_model().save(model := tmp_path / "ready.bayes")
    fact = "快递是顺丰"
    assert bayes.sentiment(fact).label == "neutral"
    pole = bayes.sentiment(fact, neutral=False).label
    data = f"text,label\n{fact},{pole}\n非常好用,positive\n太差了,negative\n非常满意,negative\n"
    page = report(data, "--lang", "en", model=model)
    shown = words(page, "accuracy")
    assert "choice between those two" in shown and "Accuracy 75.0%" in shown
    assert re.findall(r"(\w+) \S+ · file: (\w+)", shown) == [("positive", "negative")]
    assert re.findall(r"(\w+) [\d.]+%", words(page, "overview")) == [
        "negative",
        "neutral",
        "positive",
    ]
    shown = words(report(f"{data}{fact},neutral\n", "--lang", "en", model=model), "accuracy")
    assert "choice between" not in shown and "Accuracy 60.0%" in shown
    assert shown.count("file: ") == 2
    assert "neutral" not in words(report(data, "--no-neutral", "--lang", "en", model=model))


@pytest.mark.parametrize(
    ("data", "note"),
    [
        ("text,stars\n很好用,5\n太差了,1\n", "--map '1-2=negative,4-5=positive,3='"),
        ("text,label\n很好用,positive\n一般,neutral\n", "no label 'neutral', so 1 of"),
        ('text,category\n很好用,"[""a"",""b""]"\n太差了,a\n', "the column category has too"),
        (
            "text,date\n很好用,01/02/2026\n太差了,03/04/2026\n",
            "01/02/2026. Say so with --date-order",
        ),
        ("text,date\n很好用,2026-01-02\n好,2026-01-03\n太差了,soon\n", "leaves out 1 text without"),
        ("text,date\n很好用,3天前\n太差了,2 weeks ago\n", "3天前, are relative to a day"),
        ("text,date\n很好用,3月4日\n太差了,March 5\n", "3月4日, have no year"),
        (
            "text,date\n很好,1970-01-01\n" + "".join(f"很好,2026-01-0{n}\n" for n in range(1, 9)),
            "1970-01-01, lies far from all others",
        ),
    ],
)
def test_what_is_left_out_is_said(report, capsys, data, note):
    assert note in words(report(data, "--lang", "en"))
    assert note in capsys.readouterr().err


def test_date_order_settles_ambiguous_dates(report):
    data = "text,date\ngood,01/02/2026\nbad,03/04/2026\n"
    assert "2026-02-01 to 2026-04-03" in words(report(data, "--date-order", "dmy"))


def test_groups_ignore_case_and_gather_the_small(report):
    shops = ["Big", "Big", " big", "", ""] + [f"shop {n}" for n in range(510)]
    shown = words(report("text,shop\n" + "".join(f"ok,{s}\n" for s in shops), "--by", "SHOP"))
    assert "Big 3 " in shown and "(blank) 2 " in shown and "12 others 12 " in shown


@pytest.mark.parametrize(
    "rows",
    [
        ",a,2026-01-01\n,b,2026-02-01\n",
        "电池太差,,\n屏幕很好,,\n",
        "很差,a,2026-01-01\n",
        "很差,a,2026-01-01\n很好,a,2026-01-02\n,b,2026-03-01\nqqq,c,soon\n",
        "电池太差,a,1950-01-01\n电池太差,b,2026-01-01\n",
    ],
)
@pytest.mark.parametrize("options", [(), ("--period", "year"), ("--min-confidence", 1)])
def test_thin_files_give_a_report_without_nonsense(report, rows, options):
    page = report(f"text,shop,date\n{rows}", "--by", "shop", "--lang", "en", *options)
    assert "Share of each label" in page and not re.search(r"\b(nan|inf|None%)\b", words(page))


def test_texts_without_evidence_get_no_shares(report):
    shown = words(report("text\nqqq\n???\n"), "overview")
    assert "2 texts got no label" in shown and "positive" not in shown


@pytest.mark.parametrize("classes", [3, 8, 20])
def test_many_numeric_classes(report, tmp_path, classes):
    rows = [(f"the word{n % classes} is here {n}", n % classes) for n in range(200)]
    bayes.Classifier().fit(*zip(*rows, strict=True)).save(tmp_path / "m.bayes")
    data = "text,label,date\n" + "".join(f"{t},{k},2026-01-{k + 1:02}\n" for t, k in rows)
    page = report(data, "--by", "label", model=tmp_path / "m.bayes")
    assert (re.search('<section id="(.*?)"', page)[1] == "accuracy") == (classes > 5)
    assert "Accuracy 100.0%" in words(page) and words(page, "overview").count("%") >= classes


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.csv -o a.csv", "must end in .html"),
        ("a.csv -o a.html --topics a.html", "would overwrite"),
        ("a.csv -o b.html --by colour", "'colour' is not one of 'text', 'shop'"),
        ("a.csv -o b.html --date shop", "holds no dates"),
        ("a.csv -o b.html --topics none.txt", "none.txt"),
        ("a.csv -o b.html --complaint bad", "'bad' is not one of 'negative', 'positive'"),
        ("empty.csv -o b.html", "no rows"),
    ],
)
def test_bad_input_writes_nothing(tmp_path, monkeypatch, capsys, phones_file, arguments, message):
    files = {"a.csv": "text,shop\ngood,x\n", "a.html": "a=b", "empty.csv": "text,shop\n"}
    for name, content in files.items():
        (tmp_path / name).write_text(content)
    monkeypatch.chdir(tmp_path)
    assert run(["report", "-m", str(phones_file), *arguments.split()]) == 2
    assert message in capsys.readouterr().err
    assert {path.name: path.read_text() for path in tmp_path.iterdir()} == files


def test_only_all_is_100_percent():
    assert list(map(percent, [0, 0.001, 0.57, 0.999, 1])) == ["0%", "<1%", "57%", ">99%", "100%"]


def test_the_clearest_text_is_the_surest_even_if_it_is_long(report, phones, reviews):
    answers = [(phones.classify(row["评论"]), row["评论"]) for row in reviews]
    short = min((a.confidence, text) for a, text in answers if a.label == "positive")[1]
    page = report(f"text\n{short}\n{'屏幕很好，非常满意，' * 30}\n", "--lang", "en")
    clearest, doubtful = words(page, "examples").replace(" ", "").split("Leastcertain")
    assert clearest.index("非常满意") < clearest.index(short)
    assert doubtful.index(short) < doubtful.index("非常满意")


@pytest.mark.parametrize(
    ("lang", "titles"),
    [("en", ["Precision against recall", "Calibration"]), ("zh", ["精确率与召回率", "校准曲线"])],
)
def test_labels_give_curves_and_the_coverage_table(report, examples, phones, lang, titles):
    page = report(examples / "phones-test.csv", "--lang", lang)
    section = page[page.index('id="thresholds"') :]
    assert re.findall('aria-label="(.*?)"', section) == titles
    data = bayes.read(examples / "phones-test.csv")
    result = phones.evaluate(data.texts, data.labels)
    assert f"ROC AUC {result.roc_auc:.3f}" in section
    assert section.count("<circle") == len(result.curves.calibration)
    sure = (phones.classify_many(data.texts).confidences >= 0.9).sum()
    assert f">90%</th><td>{sure}</td>" in section
    assert 'id="thresholds"' not in report(examples / "phones-new.csv")
