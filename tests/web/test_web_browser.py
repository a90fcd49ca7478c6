"""The report in Chromium."""

import pytest
from playwright.sync_api import expect

import bayes

MARKUP = "<img src=x onerror=alert(1)>"


def test_the_report_draws_and_keeps_users_text_inert(page, report, tmp_path):
    rows = [(f"{MARKUP} {t}", k) for t, k in [("good", MARKUP), ("bad", "dog")] * 20]
    bayes.Classifier().fit(*zip(*rows, strict=True)).save(model := tmp_path / "m.bayes")
    (tmp_path / "topics.txt").write_text("<img src>=good")
    data = f"text,label,{MARKUP},date\n" + "".join(
        f"{text},{label},{MARKUP},2026-0{n % 3 + 1}-05\n" for n, (text, label) in enumerate(rows)
    )
    options = "--by", MARKUP, "--title", MARKUP, "--topics", tmp_path / "topics.txt"
    report(data, *options, "--complaint", MARKUP, model=model)
    page.goto((tmp_path / "report.html").as_uri())
    for part in (
        "h1",
        "#findings",
        "#overview",
        "#topics",
        "#groups",
        "#trend",
        "#examples",
        "#accuracy",
    ):
        expect(page.locator(part)).to_contain_text(MARKUP)
    chart = page.get_by_role("img", name="Number of texts")
    expect(chart.locator("text").last).to_be_visible()
    assert [bar.bounding_box()["height"] > 50 for bar in chart.locator(".bar rect").all()] == [
        True
    ] * 3


@pytest.mark.parametrize("period", ["month", "week"])
def test_no_table_is_cut_off_on_a_phone_or_on_paper(page, report, tmp_path, period):
    rows = [(f"word{n % 12} is here {n}", f"a_rather_long_label_{n % 12}") for n in range(240)]
    bayes.Classifier().fit(*zip(*rows, strict=True)).save(model := tmp_path / "m.bayes")
    (topics := tmp_path / "topics.txt").write_text("\n".join(f"word{n}" for n in range(12)))
    data = "text,label,date\n" + "".join(
        f"{text},{label},2026-{n // 20 + 1:02}-15\n" for n, (text, label) in enumerate(rows)
    )
    report(data, "--by", "label", "--topics", topics, "--period", period, model=model)
    page.goto((tmp_path / "report.html").as_uri())
    cut = """[...document.querySelectorAll("th, td")].filter(cell =>
        cell.getBoundingClientRect().right > innerWidth
        || cell.scrollWidth > cell.clientWidth + 1)"""
    for media, width in ("screen", 360), ("print", 700):
        page.emulate_media(media=media)
        page.set_viewport_size({"width": width, "height": 740})
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert page.evaluate(f"{cut}.map(cell => cell.textContent)") == []
