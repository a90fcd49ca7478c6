"""What the report leads with: it finds what was planted, and claims nothing of noise."""

import csv
import math
import random
import re
from collections import Counter

import numpy as np
import pytest
from test_web_report import words

import bayes
from bayes.cli import run
from bayes.web.report.contrasts import Rate, changes, exceeds, fisher

SAID = {
    "screen": ("the screen is lovely", "the screen is awful"),
    "battery": ("the battery is lovely", "the battery is awful"),
    "parcel": ("the parcel is lovely", "the parcel is awful"),
}


def train(path, labels):
    rows = [
        (f"{pair[k]} {n}", labels[k]) for pair in SAID.values() for k in (0, 1) for n in range(9)
    ]
    bayes.Classifier().fit(*zip(*rows, strict=True)).save(path)
    return path


def reviews(planted):
    """The screen is named most. If planted, a small shop is bad, and parcels go wrong in May."""
    chance, lines = random.Random(0), ["text,shop,date"]
    for n in range(3000):
        shop, month = "tiny" if n < 20 else f"s{n % 45}", chance.randint(1, 6)
        topic = chance.choice(["screen", "screen", "battery", "parcel"])
        rate = {"screen": 0.02, "battery": 0.6, "parcel": 0.1}[topic]
        if planted:
            rate = 0.95 if shop == "tiny" else 0.5 if topic == "parcel" and month > 4 else rate
        lines.append(f"{SAID[topic][chance.random() < rate]},{shop},2026-0{month}-{n % 28 + 1:02}")
    return "\n".join(lines)


@pytest.fixture
def make(report, tmp_path):
    (topics := tmp_path / "topics.txt").write_text("\n".join(SAID))

    def made(data, *options, labels=("positive", "negative")):
        model = train(tmp_path / "m.bayes", labels)
        return report(data, "--topics", topics, "--by", "shop", *options, model=model)

    return made


def test_what_was_planted_is_found(make):
    page = make(data := reviews(planted=True))
    found = words(page, "findings")
    assert re.search('<section id="(.*?)"', page)[1] == "findings"
    assert "complain most about battery." in found
    counts = [(topic, data.count(SAID[topic][1])) for topic in ("battery", "parcel", "screen")]
    assert re.findall(r"(\w+) (\d+) complaints", found) == [(t, str(n)) for t, n in counts]
    assert "the battery is awful" in found and "lovely" not in found
    assert re.findall(r"(\w+) \d+% of its texts", found) == ["tiny"]
    assert "parcel The share of texts that complain of it is higher from 2026-05 on" in found
    assert "battery The share" not in found
    assert re.search(r"tiny|s\d+", words(page, "groups"))[0] == "tiny"

    rows = [line.split(",") for line in data.splitlines()[1:]]
    may = [row for row in rows if row[2].startswith("2026-05")]
    tiny = [text for text, shop, _ in may if shop == "tiny"]
    trend = words(page.replace("<wbr>", ""), "trend")

    def fifth(name):
        return re.findall(r"\d+/\d+|–", trend.split(f" {name} ")[-1])[4]

    assert fifth("parcel") == f"{sum(row[0] == SAID['parcel'][1] for row in may)}/{len(may)}"
    assert fifth("tiny") == f"{sum('awful' in text for text in tiny)}/{len(tiny)}"


def test_noise_gives_no_claims(make):
    found = words(make(reviews(planted=False)), "findings")
    assert "None is worse than the rest" in found and "Nothing changed" in found
    close = "text,shop\n" + "the battery is awful,a\n" * 9 + "the parcel is awful,a\n" * 7
    assert "the gap between battery and parcel could be chance" in words(make(close))


@pytest.mark.parametrize("own", [False, True])
def test_blank_and_filler_rows_change_no_share(report, examples, phones, tmp_path, own):
    made = phones if own else bayes.sentiment_model()
    made.save(model := tmp_path / "model.bayes")
    data = (examples / "phones-new.csv").read_text("utf-8")
    more = "1,2026-02-03,青春版,\n2,2026-03-03,青春版,此用户没有填写评价。系统默认好评\n" * 20
    options = "--by", "型号", "--lang", "en"
    before, after = (report(each, *options, model=model) for each in (data, data + more))
    for section in "findings", "groups", "trend":
        assert words(before, section) == words(after, section)
    shares = [re.findall(r"[\d.]+%", words(page, "overview")) for page in (before, after)]
    assert shares[0] == shares[1] and len(shares[0]) == len(bayes.load(model).classes_)


@pytest.mark.parametrize("bad", [0, 1])
def test_the_complaint_is_named_and_never_guessed(make, bad):
    data, labels = reviews(planted=True), (1 - bad, bad)
    page = make(data, labels=labels)
    assert "Main complaints" not in page and "--complaint LABEL" in page and "tag c1" not in page
    page = make(data, "--complaint", bad, labels=labels)
    assert "complain most about battery." in page and "--complaint" not in page
    assert set(re.findall('tag c1">(.*?)<', page)) == {str(bad)}


def test_several_labels_can_be_complaints(make):
    page = make(data := reviews(planted=False), "--complaint", 0, "--complaint", 1, labels=(0, 1))
    assert f"screen {data.count('screen'):,} complaints" in words(page, "findings")


def test_the_figures_are_those_of_opinions_and_predict(examples, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    data = str(examples / "phones-new.csv")
    assert run(["report", data, "--by", "型号", "--lang", "en", "-o", "r.html"]) == 0
    page, tables = (tmp_path / "r.html").read_text("utf-8"), []
    for verb in "opinions", "predict":
        assert run([verb, data, "-o", "out.csv"]) == 0
        tables.append(
            list(csv.DictReader((tmp_path / "out.csv").read_text("utf-8-sig").splitlines()))
        )
    said, predicted = tables
    mentions = Counter(row["topic"] for row in said)
    complaints = Counter(row["topic"] for row in said if row["label"] == "negative")
    shown = re.findall(r"(\S+) (\d+) complaints? \S+ of its (\d+)", words(page, "findings"))
    assert [int(n) for _, n, _ in shown] == sorted(complaints.values(), reverse=True)[:5]
    assert all((int(n), int(m)) == (complaints[t], mentions[t]) for t, n, m in shown)
    for label, count in Counter(filter(None, (row["predicted"] for row in predicted))).items():
        assert re.search(rf"{label} [\d.]+% {count} texts? got", words(page, "overview"))
    for name, count in Counter(row["型号"] for row in predicted if row["predicted"]).items():
        assert f"{name} {count} " in words(page, "groups")


def test_the_saved_topics_can_be_edited_and_passed_back(report, examples, tmp_path):
    data, saved = examples / "phones-new.csv", tmp_path / "report.topics"
    first = words(report(data), "findings")
    assert words(report(data, "--topics", saved), "findings") == first
    report("text\n" + "房间很小，早餐不错\n房间太吵\n早餐太差\n" * 5)
    assert "电池" not in saved.read_text("utf-8")  # as yet unedited, so it is replaced
    saved.write_text(edited := saved.read_text("utf-8") + "我的话题=电池\n", "utf-8")
    assert "我的话题" in words(report(data, "--topics", saved), "topics")
    assert "我的话题" not in words(report(data), "topics")
    assert saved.read_text("utf-8") == edited


def test_fishers_test_is_the_hypergeometric_tail():
    ways = sum(math.comb(12, k) * math.comb(30, 14 - k) for k in range(9, 13))
    assert fisher(Rate(9, 12), Rate(5, 30)) == pytest.approx(ways / math.comb(42, 14))
    assert exceeds(Rate(3, 3), Rate(100, 1000), 1) and not exceeds(Rate(3, 3), Rate(100, 1000), 50)


def test_changes_are_seldom_seen_in_noise_and_a_spell_is_placed():
    chance, totals = np.random.default_rng(0), np.full(12, 200)
    assert sum(bool(changes(chance.binomial(200, 0.1, (10, 12)), totals)) for _ in range(200)) <= 10
    hits = chance.binomial(200, 0.1, (10, 12))
    hits[3, 5:7] += 40
    assert [change[:3] for change in changes(hits, totals)] == [(3, 5, 7)]
