"""The page and the report in Chromium, against a real `bayes serve`."""

import re
import subprocess
import sys

import openpyxl
import pytest
from playwright.sync_api import expect

import bayes

MARKUP = "<img src=x onerror=alert(1)>"
expect.set_options(timeout=60_000)  # the first upload may wait for the kernels to compile


@pytest.fixture(scope="module")
def address(browser, phones_file):
    command = [sys.executable, "-m", "bayes", "serve", "-m", phones_file, "--port", "0"]
    with subprocess.Popen(
        command, stderr=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as job:
        try:
            yield re.search(r"http\S+", next(line for line in job.stderr if "http" in line))[0]
        finally:
            job.terminate()
        assert "".join(job.communicate(timeout=20)).count("\n") <= 1  # nothing but a compile note


@pytest.fixture
def page(browser):
    """At a phone's width. It must load nothing from elsewhere, run no user's text, and fit."""
    with browser.new_context(viewport={"width": 360, "height": 740}, locale="en-GB") as context:
        page, faults, urls = context.new_page(), [], []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: urls.append(request.url))
        yield page
        assert not faults
        assert all(re.match(r"(blob:)?http://127\.0\.0\.1:|file:.*\.html$", url) for url in urls)
        for frame in page.frames:
            assert frame.evaluate("document.documentElement.scrollWidth <= innerWidth")
            assert not frame.locator("img").count()


def download(page, control):
    with page.expect_download() as started:
        control.press("Enter")
    return started.value


def test_typing_shows_the_answer_by_keyboard(page, address):
    page.goto(address)
    for _ in range(3):
        page.keyboard.press("Tab")
    page.keyboard.insert_text("😀电池太差了，很失望")
    expect(page.locator("#verdict")).to_have_text("negative")
    expect(page.locator("#marks")).to_have_text("😀电池太差了，很失望")
    expect(page.locator("#marks mark").first).to_have_css("border-bottom-width", "2px")
    page.get_by_role("link", name="中文").press("Enter")
    page.get_by_label("试一句话").fill("qqq")
    expect(page.locator("#verdict")).to_have_text("未判定没有模型认识的词")
    page.get_by_label("试一句话").fill(MARKUP)
    expect(page.locator("#marks")).to_have_text(MARKUP)


def test_a_dropped_file_gives_a_report_and_labels(page, address, examples, tmp_path):
    page.goto(address)
    drop = """text => { const dropped = new DataTransfer();
        dropped.items.add(new File([text], "评论.csv")); return dropped }"""
    files = page.evaluate_handle(drop, (examples / "phones-new.csv").read_text("utf-8"))
    page.dispatch_event("#analyse .drop", "drop", {"dataTransfer": files})
    report = page.frame_locator("iframe")
    expect(report.locator("h1")).to_have_text("评论.csv")
    labelled = download(page, page.locator("#get-labelled"))
    assert labelled.suggested_filename == "评论.labelled.csv"
    assert labelled.path().read_text("utf-8-sig").startswith("订单号,日期,型号,评论,predicted,")
    download(page, report.get_by_text("Download for Excel")).save_as(tmp_path / "topics.xlsx")
    assert openpyxl.load_workbook(tmp_path / "topics.xlsx").active["A1"].value == "Topic"

    page.locator("#analyse summary").press("Enter")
    page.locator("[name=by]").fill("颜色")
    page.keyboard.press("Enter")
    expect(page.locator("#analyse .status")).to_contain_text("'颜色' is not one of")
    page.locator("[name=by]").fill("型号")
    page.keyboard.press("Enter")
    expect(report.locator("#groups")).to_contain_text("青春版")


def test_train_try_and_download(page, address):
    page.goto(address)
    rows = "".join(f"meow c{n} d{n} e{n},{MARKUP}\nwoof f{n} g{n} h{n},dog\n" for n in range(40))
    file = {
        "name": f"{MARKUP}.csv",
        "mimeType": "text/csv",
        "buffer": f"text,label\n{rows}".encode(),
    }
    page.locator("#train [type=file]").set_input_files(file)
    expect(page.locator("#accuracy")).to_contain_text("100.0%")
    page.locator("#try-model").press("Enter")
    page.keyboard.insert_text("meow")
    expect(page.locator("#verdict")).to_have_text(MARKUP)
    model = bayes.load(download(page, page.locator("#get-model")).path())
    assert model.classify("woof").label == "dog"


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


def test_several_labels_and_the_evidence_for_each(page, address, tagged):
    page.goto(address)
    rows = "".join(f"{text},{'|'.join(labels) or '[]'}\n" for text, labels in tagged)
    file = {"name": "tags.csv", "mimeType": "text/csv", "buffer": f"text,labels\n{rows}".encode()}
    page.locator("#train [type=file]").set_input_files(file)
    expect(page.locator("#accuracy")).to_contain_text("1.000Estimated micro F1")
    page.locator("#text").fill("a lamp")
    expect(page.locator("#verdict")).to_have_text("No label applies")
    page.locator("#text").fill("costly and the parcel is late")
    expect(page.locator("#verdict .tag")).to_have_count(2)
    for label, sign in ("price", "costly"), ("delivery", "parcel"):
        page.get_by_role("button", name=label, exact=True).press("Enter")
        expect(page.locator("#explained")).to_have_text(f"Evidence for {label}")
        expect(page.locator("#marks .level2").first).to_contain_text(sign)
        expect(page.locator("#ranking [aria-pressed=true]")).to_be_focused()
