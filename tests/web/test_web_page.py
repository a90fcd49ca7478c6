"""Trying, analysing and training in Chromium, by keyboard, against a real `bayes serve`."""

import re

import openpyxl
import pytest
from playwright.sync_api import expect
from visiting import MARKUP, choose, download, file, in_both_languages, press, rows_of, saved, words

import bayes

PETS = "text,label\n" + "".join(
    f"meow c{n} d{n} e{n},{MARKUP}\nwoof f{n} g{n} h{n},dog\n" for n in range(40)
)
ORDERS = file("orders.csv", "order,text\n1234567890123456789,meow 电池很好\n00123,woof 屏幕太差\n")
ANALYSED = "#analyse .result:not([hidden], [inert])"


@pytest.fixture
def page(page, server):
    page.goto(server.address)
    return page


def status(page, section):
    return page.locator(f"#{section} > .status")


def train(page, name="pets.csv"):
    choose(page, "train", file(name, PETS))
    expect(page.locator("#accuracy")).to_contain_text("100.0%")


def test_typing_shows_the_answer_by_keyboard(page):
    for _ in range(7):
        page.keyboard.press("Tab")
    page.keyboard.insert_text("😀电池太差了，很失望")
    expect(page.locator("#verdict")).to_have_text("negative")
    expect(page.locator("#marks")).to_have_text("😀电池太差了，很失望")
    expect(page.locator("#marks mark").first).to_have_css("border-bottom-width", "2px")
    page.get_by_role("link", name="中文").press("Enter")
    expect(page.locator("h2").first).to_have_text("试一句话")
    page.wait_for_load_state()
    page.get_by_label("试一句话").fill("qqq")
    expect(page.locator("#verdict")).to_have_text("未判定没有模型认识的词")
    page.get_by_label("试一句话").fill(MARKUP)
    expect(page.locator("#marks")).to_have_text(MARKUP)


@in_both_languages
def test_dropped_files_give_a_report_and_every_download(page, examples, tmp_path, language):
    drop = """text => { const dropped = new DataTransfer();
        for (const name of ["评论.csv", "more.csv"]) dropped.items.add(new File([text], name));
        return dropped }"""
    files = page.evaluate_handle(drop, (examples / "phones-new.csv").read_text("utf-8"))
    page.dispatch_event("#analyse .drop", "drop", {"dataTransfer": files})
    expect(page.frame_locator("#analyse iframe").locator("h1")).to_have_text("评论.csv, more.csv")
    labelled = saved(page, "#get-labelled", tmp_path)
    assert labelled.name == "评论.labelled.csv" and len(rows := rows_of(labelled)) == 160
    assert list(rows[0])[:5] == ["订单号", "日期", "型号", "评论", "predicted"]
    assert (
        openpyxl.load_workbook(saved(page, "#get-excel", tmp_path)).active["A2"].value == "00001130"
    )
    opinions = openpyxl.load_workbook(saved(page, "#get-opinions", tmp_path)).active
    assert [opinions["E1"].value, opinions["E2"].value] == ["topic", "电池"]
    assert "评论.csv" in saved(page, "#get-report", tmp_path).read_text("utf-8")
    topics = page.frame_locator("#analyse iframe").locator("a[download$=xlsx]")
    assert openpyxl.load_workbook(saved(page, topics, tmp_path)).active.max_row > 1


@in_both_languages
def test_a_question_is_a_list_and_its_answer_is_for_one_file(page, language):
    rows = "".join(f"电池很耐用，真的很满意{n},屏幕太差了，实在很失望{n}\n" for n in range(9))
    choose(page, "analyse", file("a.csv", f"甲,{MARKUP}\n{rows}"))
    asked = status(page, "analyse")
    expect(asked.locator("button").last).to_contain_text(f"{MARKUP} 屏幕太差了")
    expect(asked.locator("p")).to_contain_text(
        {"en": "“Text column”", "zh": "「文本列」"}[language]
    )
    expect(asked).not_to_contain_text("--")
    expect(asked).to_be_in_viewport()
    asked.locator("button").last.press("Enter")
    expect(page.locator(ANALYSED)).to_be_visible()
    expect(page.locator("#analyse .notes")).to_contain_text("屏幕太差了")
    assert language == "en" or "the" not in page.locator("#analyse .notes").inner_text()

    choose(page, "analyse", ORDERS)
    expect(asked).to_contain_text("orders.csv")
    expect(page.locator(ANALYSED)).to_be_visible()
    expect(page.locator("#analyse [name=text]")).to_have_value("")
    press(page, "#analyse .cleared button")
    expect(asked.locator("button").first).to_contain_text("order")


@in_both_languages
def test_a_model_outlives_a_bad_file_and_a_reload_and_opens_again(page, tmp_path, language):
    train(page, f"{MARKUP}.csv")
    choose(page, "train", file("bad.csv", "text\nno labels here\n"))
    expect(status(page, "train")).to_contain_text("bad.csv")
    expect(page.locator("#train > .failed")).to_be_in_viewport(ratio=1)
    download(page, "#get-model").save_as(path := tmp_path / "pets.bayes")
    assert bayes.load(path).classify("woof").label == "dog"
    page.reload()
    press(page, "#try-model")
    page.keyboard.insert_text("meow")
    expect(page.locator("#verdict")).to_have_text(MARKUP)

    press(page, "#delete-model")
    press(page, "#confirm [value=yes]")
    expect(page.locator("#train .result")).to_be_hidden()
    page.reload()
    page.locator("#open-model").set_input_files(file("bad.bayes", "text"))
    expect(page.locator("#models > .failed")).to_contain_text("bad.bayes")
    page.locator("#analyse .drop input").set_input_files(path)
    expect(status(page, "models")).to_have_text(words(language, "opened", name="pets", n=2))
    expect(page.locator("#model option")).to_have_count(2)
    page.locator("#text").fill("woof")
    expect(page.locator("#verdict")).to_have_text("dog")


@in_both_languages
def test_downloads_follow_the_chosen_model(page, tmp_path, language):
    def predicted():
        expect(page.locator(ANALYSED)).to_be_visible()
        return [row["predicted"] for row in rows_of(saved(page, "#get-labelled", tmp_path))]

    choose(page, "analyse", ORDERS)
    assert predicted() == ["positive", "negative"]
    train(page)
    assert predicted() == [MARKUP, "dog"]
    page.locator("#model").press("ArrowUp")
    assert predicted() == ["positive", "negative"]


@in_both_languages
def test_a_map_rule_may_have_quotes_and_files_may_be_the_labels(page, language):
    page.locator("#train summary").press("Enter")
    page.locator("#train [name=map]").fill("'1-2=bad,4-5=good'")
    choose(page, "train", file("stars.csv", "text,label\nawful,1\npoor,2\nfine,4\ngreat,5\n"))
    expect(page.locator("#classes h3")).to_contain_text(["bad", "good"])
    choose(page, "train", file("猫.txt", "meow\npurr\n"), file("狗.txt", "woof\nbark\n"))
    expect(page.locator("#classes h3")).to_contain_text(["狗", "猫"])


@in_both_languages
def test_each_failure_is_given_its_own_cause(page, tmp_path, language):
    said = status(page, "analyse")
    choose(page, "analyse", file("shot.png", b"\x89PNG\r\n", "image/png"))
    expect(said).to_have_text(words(language, "not_text", name="shot.png"))

    (gone := tmp_path / "gone.csv").write_text("text\ngood\n")
    page.evaluate(
        "document.body.append(Object.assign(document.createElement('input'), {type: 'file'}))"
    )
    page.locator("body > input").set_input_files(gone)
    gone.unlink()
    moved = page.evaluate_handle("""() => { const dropped = new DataTransfer();
        dropped.items.add(document.querySelector("body > input").files[0]); return dropped }""")
    page.dispatch_event("#analyse .drop", "drop", {"dataTransfer": moved})
    expect(said).to_have_text(words(language, "unreadable", name="gone.csv"))

    page.route("**/report?*", lambda route: route.abort(), times=2)
    choose(page, "analyse", ORDERS)
    expect(said).to_contain_text(words(language, "broken_off"))
    page.route("**/health", lambda route: route.abort(), times=1)
    said.locator("button").press("Enter")
    expect(said).to_contain_text(words(language, "offline"))
    said.locator("button").press("Enter")
    expect(page.locator(ANALYSED)).to_be_visible()


@in_both_languages
def test_a_long_upload_shows_its_progress_and_can_be_cancelled(page, language):
    slow = {"offline": False, "latency": 0, "downloadThroughput": -1, "uploadThroughput": 200_000}
    browser = page.context.new_cdp_session(page)
    browser.send("Network.enable")
    browser.send("Network.emulateNetworkConditions", slow)
    choose(page, "train", file("large.csv", PETS * 2000))
    expect(status(page, "train").locator("progress")).to_have_attribute(
        "value", re.compile(r"0\.\d")
    )
    with page.expect_event("requestfailed"):
        status(page, "train").locator("button").press("Enter")
    expect(status(page, "train")).to_contain_text(words(language, "cancelled"))


def test_several_labels_and_the_evidence_for_each(page, tagged):
    rows = "".join(f"{text},{'|'.join(labels) or '[]'}\n" for text, labels in tagged)
    choose(page, "train", file("tags.csv", f"text,labels\n{rows}"))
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
