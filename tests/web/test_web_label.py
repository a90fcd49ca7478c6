"""Labelling in Chromium, by keyboard, against a real `bayes serve`."""

import random

import pytest
from playwright.sync_api import expect
from visiting import MARKUP, choose, download, file, in_both_languages, press, rows_of, saved, words

import bayes
from bayes.messages import entries
from bayes.teaching.dealing import deal

SIGNS = {
    "物流": ["快递很慢", "发货很快", "送货上门"],
    "价格": ["价格便宜", "太贵了", "性价比高"],
    MARKUP: ["电池耐用", "充电太慢", "续航很差"],
}
NAMES = list(SIGNS)
_chance = random.Random(0)
TRUTH = {f"{_chance.choice(SIGNS[NAMES[n % 3]])} <b>{n}</b>": n % 3 for n in range(120)}
EXPORT = file(
    "export.csv", "id,text\n" + "".join(f"{n},{t}\n" for n, t in enumerate([*TRUTH, *TRUTH, ""]))
)


def begin(page, address, export=EXPORT, names=NAMES):
    page.goto(address)
    choose(page, "label", export)
    expect(page.locator("#new-category input").first).to_be_focused()
    for name in names:
        page.keyboard.insert_text(name)
        page.keyboard.press("Enter")
    press(page, "#start")
    expect(page.locator(".picker")).to_be_visible()


def asked(page):
    return page.locator("#asked").text_content()


def answer(page, count=1, key=None):
    """Gives the right answers, or presses `key`. Returns the last text."""
    for _ in range(count):
        text = asked(page)
        page.keyboard.press(key or str(TRUTH[text] + 1))
    return text


def answered(page, count):
    expect(page.locator("#answered:visible")).to_have_text(str(count))


def lesson(page):
    """What the page tells the server."""
    press(page, "[data-view=results]")
    with page.expect_request("**/teach/model") as sent:
        download(page, "#taught-model")
    press(page, "[data-view=ask]")
    return sent.value.post_data_json["lesson"]


def answer_slowly(page, count):
    for done in range(0, count, 10):
        with page.expect_response("**/teach/next"):
            answer(page, min(count - done, 10))


def kept(page):
    count = """async () => {
        const { read } = await import("./static/storage.js");
        const stores = ["projects", "contents", "events"];
        return Promise.all(stores.map((name) => read(name, (store) => store.count()))) }"""
    return page.evaluate(count)


@in_both_languages
def test_from_an_export_to_a_labelled_file_a_report_and_a_model(page, server, tmp_path, language):
    begin(page, server.address)
    expect(page.locator(".suggested span")).to_have_text(NAMES[TRUTH[asked(page)]])
    for part in "#asked", ".picker":
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    accepted, skipped, none = (
        answer(page, key="Enter"),
        answer(page, key="s"),
        answer(page, key="0"),
    )
    page.keyboard.press("Shift+Digit1")
    page.keyboard.press("2")
    both = answer(page, key="Enter")
    undone = answer(page, key="0")
    page.keyboard.press("u")
    assert asked(page) == undone
    answer_slowly(page, 60)
    answered(page, 63)
    expect(page.locator("#measured")).to_contain_text("%")

    press(page, "[data-view=results]")
    own = entries(language, "page")["worksheet"]
    rows = rows_of(path := saved(page, "#view-results [data-format=csv]", tmp_path))
    given = {row["text"]: (row[own["category"]], row[own["labelled_by"]]) for row in rows}
    assert (
        len(rows) == 241 and [row[own["labelled_by"]] for row in rows].count(own["by_user"]) == 126
    )
    assert [given[text] for text in (accepted, skipped, none, both, "")] == [
        (NAMES[TRUTH[accepted]], own["by_user"]),
        (NAMES[TRUTH[skipped]], own["by_model"]),
        (own["none"], own["by_user"]),
        ("物流|价格", own["by_user"]),
        ("", ""),
    ]
    assert bayes.load(saved(page, "#taught-model", tmp_path)).classify("快递").label == "物流"
    press(page, "#show-report")
    expect(page.frame_locator("#label iframe").locator("#overview")).to_contain_text(MARKUP)
    assert "export.csv" in saved(page, "#taught-report button", tmp_path).read_text("utf-8")
    press(page, "#use-taught")
    expect(page.locator("#model option:checked")).to_have_text("export")
    page.locator("#text").fill("电池不耐用")
    expect(page.locator("#verdict")).to_have_text(MARKUP)

    before = lesson(page)
    assert [check["text"] for check in before["checks"]] == deal(TRUTH).drawn[:16]
    press(page, "#delete-project")
    press(page, "#confirm [value=yes]")
    expect(page.locator("#workspace")).to_be_hidden()
    assert kept(page) == [0, 0, 0]
    page.locator("#label .drop input").set_input_files(path)
    answered(page, 63)
    after = lesson(page)
    for each in before, after:
        each["checks"].sort(key=lambda check: check["text"])
    assert after == before


@in_both_languages
def test_review_rename_and_merge_change_answers_but_no_check(page, server, language):
    begin(page, server.address)
    answer_slowly(page, 20)
    while asked(page) not in deal(TRUTH).drawn:
        answer_slowly(page, 1)
    wrong = answer(page, key=str((TRUTH[asked(page)] + 1) % 3 + 1))
    first = lesson(page)
    page.keyboard.press("Control+z")  # the model has seen it since, but its guess stands
    answer(page, key=str((TRUTH[wrong] + 1) % 3 + 1))
    assert lesson(page) == first

    press(page, "[data-view=review]")
    doubted = page.locator("#review-list > li").first
    expect(doubted.locator(".text")).to_have_text(wrong)
    doubted.get_by_text(words(language, "change"), exact=True).press("Enter")
    page.keyboard.press(str(TRUTH[wrong] + 1))
    expect(doubted).to_contain_text(words(language, "reviewed"))
    reviewed = lesson(page)
    assert reviewed["checks"] == first["checks"]
    assert all(each["labels"] == [TRUTH[each["text"]]] for each in reviewed["answers"])

    press(page, "[data-view=categories]")
    name = page.locator("#category-list input").first
    name.fill("价格 ")
    page.keyboard.press("Enter")
    expect(page.locator("#view-categories .failed")).to_contain_text("价格")
    name.fill("配送")
    page.keyboard.press("Enter")
    page.locator("#category-list button").nth(1).press("Enter")
    press(page, "#confirm [value=yes]")
    expect(page.locator("#category-list li")).to_have_count(2)
    page.locator("#new-category input").first.fill("外观")
    merged = lesson(page)
    assert [each["name"] for each in merged["categories"]] == ["配送", MARKUP, "外观"]
    assert [each["labels"] for each in merged["answers"]] == [
        [each["labels"][0] // 2] for each in reviewed["answers"]
    ]
    assert [each["guess"] for each in merged["checks"]] == [
        [each["guess"][0] // 2] for each in first["checks"]
    ]
    for _ in range(3):
        page.keyboard.press("u")
    assert lesson(page) == reviewed


def test_two_tabs_share_the_answers_and_a_closed_one_loses_none(page, server):
    begin(page, server.address)
    answer(page, 3)
    (other := page.context.new_page()).goto(page.url)
    expect(other.locator(".picker")).to_be_visible()
    for count in range(4, 10):
        answer(other if count % 2 else page)
        for tab in page, other:
            answered(tab, count)
    other.close()
    page.reload()
    answered(page, 9)
    press(page, "#close-project")
    expect(page.locator("#kept")).to_contain_text("export.csv 9 answers")
    page.get_by_text("Go on", exact=True).press("Enter")
    answered(page, 9)
    (other := page.context.new_page()).goto(page.url)
    press(other, "#delete-project")
    press(other, "#confirm [value=yes]")
    expect(page.locator("#workspace")).to_be_hidden()


@pytest.mark.parametrize(
    ("language", "refusal"),
    [
        ("en", "IDBFactory.prototype.open = Storage.prototype.setItem = () => { throw Error() }"),
        ("zh", "IDBObjectStore.prototype.put = () => { throw new DOMException('Full') }"),
    ],
)
def test_a_browser_that_keeps_nothing_says_so_and_works_on(page, server, refusal):
    page.add_init_script(refusal)
    begin(page, server.address)
    answer(page, 5)
    expect(page.locator("#unkept")).to_be_in_viewport()
    press(page, "#close-project")
    page.locator("#kept button").first.press("Enter")
    assert len(lesson(page)["answers"]) == 5
    leaving = "!dispatchEvent(new Event('beforeunload', {cancelable: true}))"
    assert page.evaluate(leaving)


def test_work_goes_on_through_a_restart_into_a_locked_server(page, own_server):
    begin(page, own_server.address)
    press(page, "[data-view=results]")
    press(page, "#use-taught")
    page.locator("#text").fill("快递")
    expect(page.locator("#verdict")).to_have_text("物流")
    own_server.stop()
    press(page, "[data-view=ask]")
    answer(page, 50)  # more than were queued
    expect(page.locator("#trouble")).to_contain_text(words("en", "offline"))
    own_server.start()
    page.locator("#text").fill("太贵")  # under a key that this server never gave
    expect(page.locator("#verdict")).to_have_text("价格")

    own_server.stop()
    own_server.start("--token", "口令 secret")
    page.reload()
    expect(page.locator("#trouble")).to_contain_text("access token")
    page.locator("#token").fill("口令 secret")
    page.keyboard.press("Enter")
    expect(page.locator("#trouble")).to_be_empty()
    page.reload()
    expect(page.locator(".suggested")).to_be_visible()
    answered(page, 50)


@in_both_languages
def test_a_pasted_list_of_many_categories_and_a_file_that_runs_out(page, server, language):
    page.goto(server.address)
    choose(page, "label", file("few.csv", "text\n快递很慢\n太贵了\n快递很慢\n"))
    expect(page.locator("#start")).to_be_visible()
    paste = """(field, text) => { const clipboardData = new DataTransfer();
        clipboardData.setData("text", text);
        field.dispatchEvent(new ClipboardEvent("paste", { clipboardData })) }"""
    lines = [f"kind {n}" for n in range(12)] + ["物流=快递，发货", "价格\t贵"]
    page.locator("#new-category input").first.evaluate(paste, "\r\n".join(lines))
    press(page, "#start")
    expect(page.locator(".categories li:first-child.suggested")).to_be_visible()
    page.keyboard.press("/")
    page.keyboard.type("kind 11")
    page.keyboard.press("Enter")
    page.keyboard.press("s")
    expect(page.locator("#asked")).to_have_text(words(language, "all_answered"))
    told = lesson(page)
    assert told["categories"][12] == {"name": "物流", "words": ["快递", "发货"]}
    assert [each["labels"] for each in told["answers"]] == [[11]]
    press(page, "[data-view=review]")
    expect(page.locator("#review-list > li").last).to_contain_text(words(language, "skipped"))


@in_both_languages
def test_labels_in_the_file_are_answers_and_enough_of_them_level_off(page, server, language):
    rows = [
        f"{text} {n},{NAMES[own] * (n == 0)}\n" for n in range(2) for text, own in TRUTH.items()
    ]
    page.goto(server.address)
    press(page, "#label .files summary")
    page.locator("#label [name=label]").fill("kind")
    choose(page, "label", file("half.csv", "text,kind\n" + "".join(rows)))
    expect(page.locator("#label > .status")).to_have_text(words(language, "resumed", n=120))
    expect(page.locator("#levelled")).to_be_visible()
    expect(page.locator("#measured")).to_have_text("–")


def test_answers_that_the_browser_refused_are_kept_once_it_has_room(page, server):
    begin(page, server.address)
    page.evaluate(
        "() => { window.add = IDBObjectStore.prototype.add; delete IDBObjectStore.prototype.add }"
    )
    answer(page, 2)
    expect(page.locator("#unkept")).to_be_visible()
    page.evaluate("() => { IDBObjectStore.prototype.add = add }")
    answer(page)
    assert kept(page) == [1, 1, len(NAMES) + 1 + 3]
    page.reload()
    answered(page, 3)
