"""Telling tables from prose, finding headers and columns, and surviving untidy rows."""

import pytest

from bayes.errors import BayesError
from bayes.files import Source, read

TEXTS = ["电池很耐用，两天一充", "用了三天就黑屏了", "屏幕清楚颜色也正", "客服不理人，退货了"]
LABELS = ["甲类", "乙类", "甲类", "乙类"]


def body(form):
    rows = enumerate(zip(LABELS, TEXTS, strict=True))
    return "".join(form.format(n=n, label=label, text=text) + "\n" for n, (label, text) in rows)


def trained_on(*paths):
    batches = list(Source(paths, labelled=True).batches())
    return (
        [text for batch in batches for text in batch.texts.to_pylist()],
        [label for batch in batches for label in batch.labels.to_pylist()],
    )


@pytest.mark.parametrize("name", ["a.csv", "a.txt"])
@pytest.mark.parametrize(
    ("above", "form"),
    [
        ("", "{label},{text}"),
        ("", "{text};{label}"),
        ("", "{n}\t{text}\t{label}"),
        ("", "10{n},{label},{text}"),
        ("", "{text}\t__label__{label}"),
        ("", "{label}|||{text}"),
        ("", "10{n}_!_{label}_!_{text}"),
        ("", "{text} +++$+++ {label}"),
        ("", "{n}\x01{text}\x01{label}"),
        ("id<SEP>text<SEP>label\n", "{n}<SEP>{text}<SEP>{label}"),
        ("text::label\n", '"{text}"::{label}'),
        ("", "{label}<=>{text}"),
        ("", "10{n}｜{label}｜{text}"),
        ("", "{label} - {text}"),
        ("", '"__label__{label}","{text}"'),
        ("", "10{n},__label__{label},{text}"),
        ("", "{label} {text}"),
        ("", "{label}\u3000{text}"),
        ("", "{label}：{text}"),
        ("label text\n", "{label} {text}"),
        ("", "__label__{label} , {text}"),
        ("", '__label__{label},"{text}"'),
        ("", "{text},__label__{label}"),
        ("", "__label__{label}\u3000{text}"),
        ("", '"__label__{label} {text}" '),
        ("标签,评论,已看\nlabel,text,yes\n", "{label},{text},yes"),
        ("label,text\n", "__label__{label},{text}"),
        ("评论,\n", "{text},{label}"),
        (",,标签,\n", "{n},{text},{label},2026-03-04"),
        ("label,text\n", "{n},{label},{text}"),
        ("label,text\n", "{label},{text},0.{n}7"),
        ("标签,评论\n情感倾向,写了什么\n", "{label},{text}"),
        ("标签,用户,\n,昵称,内容\n", "{label},u{n},{text}"),
        ("序号,金额,评论,标签\n（自动）,（元）,,\n", "{n},{n}.50,{text},{label}"),
        ("v1,v2\n", "{label},{text}"),
        (",0,1\n", "{n},{label},{text}"),
        (",Review Text, Label \n", "{n},{text},{label}"),
        ("label, text\n", '{label}, "{text}"'),
        ("label,text,,\n", "{label},{text},,"),
        ("label,text\n", "{label},{text},"),
        ("sep=;\nlabel;text\n", "{label};{text}"),
        ("三月导出\n\n类别,手机\n日期,2026-03-04\n\n序号,用户评论,标签\n", "{n},{text},{label}"),
        ("三月导出,,\n,,\n编码,看法,结论\n", "{n},{text},{label}"),
        ("review_id,Review Body,star_rating,shop\n", "{n},{text},{label},{label}店"),
        ("答卷,您对这次购物有什么看法？,结论\n", "{n},{text},{label}"),
        ("cat,label,review\n", "书籍,{label},{text}"),
        ("comments,body,rating,sentiment\n", "{n},{text},5,{label}"),
        ("评价,心得,标签\n", "好评,{text},{label}"),
        ("标题,评价内容（必填）,分类\n", "标题{n},{text},{label}"),
    ],
)
def test_layouts(make, name, above, form):
    texts, labels = trained_on(make(name, above + body(form)))
    assert (list(map(str.strip, texts)), labels) == (TEXTS, LABELS)


@pytest.mark.parametrize("name", ["a.txt", "a"])
@pytest.mark.parametrize(
    "lines",
    [
        ["屏幕好,颜色正", "发货快,包装好", "很一般,不推荐"],
        ["很好,喜欢", "很好,推荐", "很差,退货", "很差,别买"],
        ["好评,物流快", "好评,质量好", "好评,会回购"],
        ["No, it broke", "Yes, it works", "Well, it is fine"],
        ["Overall, good phone", "Sadly, it broke", "Fine, I guess"],
        ["Thanks,bye", "It is a very good phone and I like it,really", "What a waste of money!,no"],
        ['"Great" they said', '"unclosed', "plain", 'ends so"', '"whole"'],
        ["a\tb", "no tab here", "c\td\te", "none"],
        ["好用\t推荐", "难用\t别买"] * 30,
        ["3,000 dollars wasted"],
        ["[哈哈]不错", "{好}"],
        ["good | cheap", "bad"],
        ["great phone", "great case", "awful phone", "awful case"],
        ["Wow!! so good", "Bad!! so bad", "Fine -- I think!! yes"],
        ["Is C++ hard?", "I like C++ a lot", "Why C++ won"],
        ["<p>很好</p>", "<p>很差</p>"],
        ["<user> thanks", "<user> no thanks"],
        ["小王：很好，喜欢", "小李：很差，退货"],
        ["1 day and it broke", "0 stars from me"],
    ],
)
def test_one_text_a_line_is_never_split(make, name, lines):
    path = make(name, "\n".join(lines))
    assert (read(path).texts, read(path).labels) == (lines, None)


def test_one_column(make):
    assert read(make("a.txt", "评论\n很好\n")).texts == ["评论", "很好"]
    assert read(make("a.csv", '评论\n很好,喜欢\n"一,\n二"\n')).texts == ["很好,喜欢", "一,\n二"]
    assert read(make("a.csv", "评论\n很好,喜欢\n很好,推荐\n")).texts == ["很好,喜欢", "很好,推荐"]
    assert read(make("a.csv", '很好\n"一,二"\n')).texts == ["很好", "一,二"]
    assert read(make("a.csv", "很好,喜欢\n不好\n差,慢,贵\n")).texts[::2] == [
        "很好,喜欢",
        "差,慢,贵",
    ]
    assert read(make("a.csv", ",评论\n0,很好\n1,不好\n")).texts == ["很好", "不好"]


def test_blank_lines_are_rows_only_when_predicting_a_list_of_texts(make):
    path = make("a.txt", "好\n\n差\n \n\n")
    (batch,) = Source([path], labelled=False).batches()
    assert batch.texts.to_pylist() == ["好", "", "差"]
    (batch,) = Source([path], labelled=None).batches()
    assert batch.rows.tolist() == [1, 3]


@pytest.mark.parametrize("mark", "|\t,")
def test_separators_inside_the_text_of_label_and_text_lines(make, mark):
    texts = ["大屏幕,我很喜欢", "快|好|省", "破手机", "慢\t卡", '"真香"，好用', "一般,很一般"]
    for form in ("{0}{2}{1}\n", "{1}{2}{0}\n"):
        content = "".join(form.format(n % 2, text, mark) for n, text in enumerate(texts))
        data = read(make("a.txt", content))
        assert (data.texts, data.labels) == (texts, list("010101"))


def test_a_file_sorted_by_label_is_still_a_table(make):
    rows = [f"{label}\t第{n}条新闻的标题" for label in ("体育", "财经") for n in range(400)]
    assert read(make("a.txt", "\n".join(rows))).labels == ["体育"] * 400 + ["财经"] * 400


@pytest.mark.parametrize("mark", ",\t")
@pytest.mark.parametrize("form", ["{label}{mark}{text}", "{text}{mark}{label}"])
@pytest.mark.parametrize("closing", ['屏幕6.1"', '"也坏了', '他说"好"的'])
@pytest.mark.parametrize("before", [1, 400])
def test_stray_quotes_do_not_pair_up(make, small_batches, mark, form, closing, before):
    texts = ["很好用"] * before + ['"三天就坏', "发货很快", "还行", closing, "不错"]
    labels = ["甲"] * before + ["乙", "丙", "乙", "丙", "丙"]
    rows = zip(["text", *texts], ["label", *labels], strict=True)
    lines = [form.format(text=text, label=label, mark=mark) for text, label in rows]
    data = read(make("a.csv", "\n".join(lines)))
    assert (data.texts, data.labels) == (texts, labels)


def test_a_numbered_list_in_a_cell_is_not_rows(make):
    data = read(make("a.csv", 'label,text\n5,"优点:\n1,快\n2,好"\n1,太差\n2,一般\n'))
    assert data.texts == ["优点:\n1,快\n2,好", "太差", "一般"]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("bad", ["7,a,多,余", "没有分隔"])
def test_a_malformed_row_is_named_by_its_line(make, small_batches, end, bad):
    lines = ["标题", "id,label,text", *['1,a,"两', '行"'] * 300, bad, "8,b,好"]
    with pytest.raises(BayesError, match="line 603: expected 3 cells"):
        read(make("a.csv", end.join(lines)))


def test_missing_last_cells_and_repeated_headers_are_noted(make):
    data = read(make("a.csv", "id,text,label\n1,好,a\n2,差\n\ufeffid,text,label\n3,行,b\n"))
    assert (data.texts, data.labels) == (["好", "差", "行"], ["a", None, "b"])
    assert "line 3" in data.notes[1]
    assert "row 4" in data.notes[2]


@pytest.mark.parametrize(
    ("first", "second", "form"),
    [
        ("label,text\n", "Text,Label\n", "{text},{label}"),
        ("label,text\n", "\ufeff评论,标签\n", "{text},{label}"),
        ("label,text\n", '\ufeff"label","text"\n', "{label},{text}"),
        ("标签,评论\nlabel,text\n", "标签,评论\nlabel,text\n", "{label},{text}"),
        ("", "\ufeff", "{label},{text}"),
    ],
)
@pytest.mark.parametrize("times", [1, 100])
def test_joined_files(make, small_batches, first, second, form, times):
    content = first + body("{label},{text}") * times + second + body(form) * times + "\x1a"
    assert trained_on(make("a.csv", content)) == (TEXTS * 2 * times, LABELS * 2 * times)


def test_rows_above_a_header_are_kept_if_they_are_data(make):
    rows = body("{label},{text}")
    assert trained_on(make("a.csv", rows + "label,text\n" + rows)) == (TEXTS * 2, LABELS * 2)


@pytest.mark.parametrize("first", ["id,label,text\n", ""])
def test_a_joined_file_with_other_columns_is_refused(make, first):
    content = (
        first + body("{n},{label},{text}") * 9 + "text,label,shop\n" + body("{text},{label},x")
    )
    with pytest.raises(BayesError, match=f"row {37 + bool(first)} is another header"):
        trained_on(make("a.csv", content))


def test_the_three_header_rows_of_qualtrics(make, pairs):
    ids = ",".join(f'"{{""ImportId"":""QID{n}""}}"' for n in (1, 2))
    path = make("a.csv", f"Q1,Q2\nWhich kind?,Why?\n{ids}\n" + body("{label},{text}"))
    assert pairs(path, text=("Q2",), label="Q1") == list(zip(LABELS, TEXTS, strict=True))


def test_a_survey_has_its_questions_below_its_header(make, pairs):
    rows = list(zip(["好评", "差评"] * 2, TEXTS, strict=True))
    content = "Q1,Q2\nHow did it go?,Tell us why\n" + "\n".join(map(",".join, rows))
    assert pairs(make("a.csv", content)) == rows


def test_a_label_column_by_number_is_not_cut_at_a_space(make, pairs):
    rows = [("Late parcel", "It never came"), ("Wrong bill", "I paid twice")] * 2
    assert pairs(make("a.txt", "\n".join(map(",".join, rows))), label="1") == rows


@pytest.mark.parametrize(
    "content",
    [
        "价格=贵 便宜\n物流=快递 发货\n",
        "价格：贵，便宜\n物流：快递，发货\n",
        "价格,贵,便宜\n物流,快递,发货\n",
    ],
)
def test_a_topics_file_is_not_trained_on(make, pairs, content):
    with pytest.raises(BayesError, match="topics file"):
        pairs(make("a.txt", content))


def test_sentences_do_not_start_with_labels(make, pairs):
    path = make("a.txt", "I like it\nIt broke\n" * 9)
    with pytest.raises(BayesError, match=r"no labels.*--label 1"):
        pairs(path)
    assert pairs(path, label="1")[:2] == [("I", "like it"), ("It", "broke")]


def test_a_usual_label_beside_a_text_with_commas(make):
    for form in "{} {}\n", "{1} {0}\n":
        rows = [("pos", "Well, it works"), ("neg", "Sadly, it broke")] * 3
        data = read(make("a.csv", "".join(form.format(*row) for row in rows)))
        assert list(zip(data.labels, data.texts, strict=True)) == rows


@pytest.mark.parametrize("end", ["\r\n", "\r"])
def test_quoted_fasttext_lines_may_hold_line_breaks(make, small_batches, end):
    content = '"__label__a 他说""好"",\r\n真的好"\r\n__label__b 很差\r\n还没看\r\n' * 200
    data = read(make("a.txt", content.replace("\r\n", end)))
    assert data.texts == ['他说"好", 真的好', "很差", "还没看"] * 200
    assert data.labels == ["a", "b", None] * 200


def test_backslash_quotes_may_come_late(make, small_batches):
    content = "label,text\n" + "a,C:\\new\n" * 900 + 'b,"6.1\\" \\"new\\", yes"\n\\N,fine\n'
    data = read(make("a.csv", content))
    assert data.texts[-3:] == ["C:\\new", '6.1" "new", yes', "fine"]
    assert data.labels[-3:] == ["a", "b", None]


def test_unclear_labels_are_asked_for(make):
    path = make("a.csv", "text,店铺,颜色\n" + body("{text},{label},{label}色"))
    assert read(path).labels is None
    with pytest.raises(BayesError, match=r"'text', '店铺', '颜色'.*--label"):
        trained_on(path)
    assert read(path, label="店铺").labels == LABELS
    with pytest.raises(BayesError, match="--label '价格' is not one of 'text'"):
        read(path, label="价格")


def test_names_are_made_distinct(make):
    table = read(make("a.csv", ",text,x,x\n0,好,1,2\n")).table
    assert table.column_names == ["column_1", "text", "x", "x_4"]


@pytest.mark.parametrize("form", ["| {} | {} |", "{},{}"])
def test_a_rule_under_the_header_is_no_row(make, form):
    rows = [("text", "label"), ("----", ":---:"), ("很好用", "a"), ("太差了", "b")]
    data = read(make("a.txt", "\n".join(form.format(*row) for row in rows)))
    assert (list(map(str.strip, data.texts)), data.labels) == (["很好用", "太差了"], ["a", "b"])
