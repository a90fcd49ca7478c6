"""Paths, folders, standard input, encodings and limits."""

import gzip
import io
import sys

import pytest

from bayes.errors import BayesError
from bayes.files import Source, limits, read, read_lines


def test_a_label_for_each_file(make, pairs):
    good, bad = make("good.txt", "好,很好\n不错,真的\n"), make("x=y.txt", "差,很差\n")
    assert pairs(f"0={good}", f"1={bad}") == [
        ("0", "好,很好"),
        ("0", "不错,真的"),
        ("1", "差,很差"),
    ]
    assert pairs(good, bad)[1:] == [("good", "不错,真的"), ("x=y", "差,很差")]
    assert Source([f"0={good}", f"1={bad}"], labelled=True).paths == [good, bad]


def test_tables_named_after_their_class(make, pairs):
    files = [
        make(f"{name}.csv", f"店铺,评论\n甲,{name}一\n甲,{name}二\n") for name in ("pos", "neg")
    ]
    assert [label for label, _ in pairs(*files)] == ["pos", "pos", "neg", "neg"]


@pytest.mark.parametrize("suffix", ["txt", "csv"])
def test_a_folder_named_like_a_partition_leaves_the_classes_alone(make, pairs, suffix):
    files = [make(f"run=3/{name}.{suffix}", "很好用\n") for name in ("pos", "neg")]
    assert pairs(*files) == [("pos", "很好用"), ("neg", "很好用")]


def test_parts_of_one_table_are_not_classes(make, pairs):
    files = [make(f"part{n}.csv", "text\n很好\n") for n in (1, 2)]
    with pytest.raises(BayesError, match="no labels"):
        pairs(*files)


def test_a_folder_for_each_class(make, tmp_path, pairs):
    for name in ("甲/10.txt", "甲/2.txt", "乙/1.txt"):
        make(f"d/{name}", f"{name}\n第二行很好用\n", "gbk")
    for clutter in (".git/x", "甲/.DS_Store", "甲/Thumbs.db", "README.md", "urls.txt"):
        make(f"d/{clutter}", b"\xff\x00")
    expected = [
        (name[0], f"{name}\n第二行很好用") for name in ("乙/1.txt", "甲/2.txt", "甲/10.txt")
    ]
    assert pairs(tmp_path / "d") == expected
    assert pairs(tmp_path / "d" / "乙", tmp_path / "d" / "甲") == expected
    assert pairs(tmp_path / "d" / "*" / "*.txt") == expected
    assert "'urls.txt'" in read(tmp_path / "d").notes[0]


def test_several_files_line_up_by_name(make, tmp_path):
    make("a1.csv", "id,label,text\n01,1,很好\n")
    make("a2.csv", "Text;ID;Label;shop\n很差;02;0;甲\n")
    make("a3.jsonl", '{"review": "还行", "sentiment": 1}\n')
    make("a4.csv", "")
    data = read(tmp_path / "a*")
    assert data.table.to_pydict() == {
        "id": ["01", "02", None],
        "label": ["1", "0", "1"],
        "text": ["很好", "很差", "还行"],
        "shop": [None, "甲", None],
    }
    assert data.labels == ["1", "0", "1"]


def test_standard_input_can_be_read_twice(monkeypatch):
    content = gzip.compress("label,text\na,这个手机很好用\n".encode("gbk"))
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    source = Source(["-"], labelled=True)
    for _ in range(2):
        assert [batch.texts.to_pylist() for batch in source.batches()] == [["这个手机很好用"]]
    assert source.paths == []


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        *[(name, "这个手机很好用👍") for name in ("utf-8-sig", "utf-16", "utf-16-le", "gb18030")],
        ("big5", "這個手機很好用，價格便宜"),
        ("cp949", "배송이 빠르고 품질이 좋아요"),
        ("cp932", "ソフトの表示が遅いです"),
        ("euc_jp", "とても良い商品でした"),
        ("cp1251", "Хороший телефон"),
        ("koi8-r", "Сломался через два дня"),
        ("gbk", "We have had this phone for a year and it is still 很好用 for what we need"),
        ("gbk", "It isn’t bad，but I wouldn’t buy it again"),
        ("cp1253", "Το προϊόν είναι πολύ καλό και ήρθε γρήγορα"),
        ("iso8859-7", "Άριστη ποιότητα και το συνιστώ"),
        ("cp874", "สินค้าคุณภาพดีมาก จัดส่งรวดเร็ว"),
        ("cp1256", "المنتج ممتاز والتوصيل سريع جدا"),
        ("cp1255", "המוצר מצוין והמשלוח הגיע מהר"),
        ("cp1254", "Ürün çok güzel ve kargo hızlı geldi teşekkürler"),
        ("cp1258", "Sa\u0309n phâ\u0309m râ\u0301t tô\u0301t và đươ\u0323c giao nhanh"),
        ("cp1250", "Świetny produkt i szybka wysyłka więc polecam każdemu"),
        ("cp1250", "Zboží přišlo včas a funguje výborně"),
        ("iso8859-2", "Jakość jest świetna i są już efekty"),
        *[
            ("cp1252", text)
            for text in (
                "café",
                "naïve",
                "£5",
                "Impossible de lire à partir du flux",
                "so “…” it is",
            )
        ],
        ("cp1252", "We went to the café and paid £5"),
        ("cp1252", "The café’s crème brûlée is “great”"),
    ],
)
@pytest.mark.filterwarnings("ignore::bayes.errors.BayesWarning")
def test_encodings(make, small_batches, encoding, text):
    assert (
        read(make("a.csv", "label,text\r\n" + f"a,{text}\r\n" * 99, encoding)).texts == [text] * 99
    )
    assert read_lines(make("a.txt", f" {text} \r\rb", encoding)) == [text, "b"]


@pytest.mark.parametrize("shift", range(4))
def test_gbk_after_a_long_ascii_start(make, small_batches, shift):
    texts = ["x" * shift + "a", *["good phone"] * 313, "这个手机很好用，电池耐用", "不好"]
    content = "label,text\n" + "".join(f"a,{text}\n" for text in texts)
    assert read(make("a.csv", content, "gbk")).texts == texts


@pytest.mark.parametrize("rows", [1, 20, 900])
@pytest.mark.parametrize(
    "tail", ["a,这个手机很差\n".encode("gbk"), b"a,\xff\n", "a,好".encode()[:-1]]
)
def test_text_that_does_not_decode_is_never_garbled(make, small_batches, rows, tail):
    path = make(
        "a.csv", ("label,text\n" + "a,这个手机很好用，不错，性价比高\n" * rows).encode() + tail
    )
    with pytest.raises(BayesError, match="--encoding"):
        read(path)


@pytest.mark.parametrize("encoding", ["gbk", "utf-8"])
@pytest.mark.parametrize("place", [0, 7, 199])
def test_a_cut_character_is_named_by_its_line(make, small_batches, encoding, place):
    texts = [f"第{n}个手机很好用，电池耐用".encode(encoding) for n in range(200)]
    texts[place] = texts[place][:-1]
    with pytest.raises(BayesError, match=f"line {place + 2}: .*character is cut"):
        read(make("a.csv", b"text,label\n" + b"".join(text + b",a\n" for text in texts)))


@pytest.mark.parametrize("name", ["2026-01-{:02}.txt", "评论202601{:02}.txt"])
def test_daily_files_hold_a_text_a_line(make, tmp_path, name):
    for day in range(1, 26):
        make(f"d/{name.format(day)}", "很好\n很差\n")
    assert read(tmp_path / "d").texts == ["很好", "很差"] * 25
    assert read(tmp_path / "d", per="file").texts == ["很好\n很差"] * 25


@pytest.mark.parametrize("name", ["part{}.txt", "pos/{}.txt"])
def test_files_of_many_lines_are_a_question(make, tmp_path, name):
    for number in range(4):
        make(f"d/{name.format(number).replace('pos', 'ab'[number % 2])}", "很好\n很差\n" * 5)
    with pytest.raises(BayesError, match=r"10 lines each.*--per line or --per file"):
        read(tmp_path / "d")
    assert (len(read(tmp_path / "d", per="line")), len(read(tmp_path / "d", per="file"))) == (40, 4)


def test_files_of_paragraphs_are_texts(make, tmp_path):
    for number in range(3):
        make(f"d/{number}.txt", "第一段\n\n" * 9)
    assert len(read(tmp_path / "d")) == 3


def test_a_named_encoding(make):
    path = make("a.txt", "Хороший телефон\n", "cp1251")
    assert read(path, encoding="cp1251").texts == ["Хороший телефон"]
    for wrong in ("utf-8", "zip", "no-such"):
        with pytest.raises(BayesError, match="--encoding"):
            read(path, encoding=wrong)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv.gz", gzip.compress(b"text\n" * 99)[:-9], "gzip"),
        ("a.xlsx", b"PK\x03\x04 cut short", "workbook"),
        ("a.xls", b"<html><table>", "web page"),
        ("a.xls", b'<?xml version="1.0"?><Workbook><Table><Row><Cell/></Row></Table>', "XML"),
        ("a.txt", b"<review>good</review>\n<review>bad</review>\n", "XML"),
        ("a", b'<rows><row text="good"/>', "XML"),
        ("a.xml", "<评论>好</评论>".encode("utf-16"), "XML"),
        ("a.txt", b"<!DOCTYPE html>\n<p>good</p>\n", "web page"),
        ("a.xls", b"MIME-Version: 1.0\nContent-Type: multipart/related;\n", "web archive"),
        ("a.mhtml", b"From: <Saved by Blink>\nContent-Type: multipart/related;\n", "web archive"),
        ("a.tgz", gzip.compress(b"a.csv".ljust(257, b"\0") + b"ustar\0"), "archive"),
        ("a.txt", b"INSERT INTO t VALUES ('good','a');\n" * 2, "SQL dump"),
        ("a.txt", b"{'text': 'good', 'label': 'a'}\n" * 2, "not JSON"),
        ("a.pdf", b"%PDF-1.4\n", "PDF"),
        ("a.txt", "# 话题\n价格=价格,便宜\n物流=快递,发货\n包装=包装\n".encode(), "topics file"),
        ("a.txt", b"battery = battery, charge\nscreen = screen, display\n", "topics file"),
        ("a.parquet", b"PAR1", "Parquet"),
        ("a.png", b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "not text.*image/png"),
        ("a.csv", b"text,label" + b"," * 20_000, "16,384 columns"),
    ],
)
def test_bad_files(make, name, content, message):
    with pytest.raises(BayesError, match=message):
        read(make(name, content))


def test_missing_files(tmp_path):
    with pytest.raises(BayesError, match="Cannot find"):
        read(tmp_path / "*.csv")
    with pytest.raises(BayesError, match="no files"):
        read(tmp_path)


def test_long_cells(make, small_batches, monkeypatch):
    text = "很长,\n" * 5000
    assert read(make("a.csv", f'label,text\na,"{text}"\nb,短\n')).texts == [text, "短"]
    monkeypatch.setattr(limits, "LINE_BYTES", 9000)
    with pytest.raises(BayesError, match="line 2: the line is over the limit"):
        read(make("a.txt", "a\n" + "b" * 20_000))


def test_lines_split_over_files_keep_their_own_labels(make, pairs):
    files = [
        make(f"{name}.txt", "体育,球队赢了比赛\n财经,基金净值下跌\n") for name in ("train", "test")
    ]
    assert [label for label, _ in pairs(*files)] == ["体育", "财经"] * 2


@pytest.mark.parametrize(
    "content",
    [
        "Хороший телефон, батарея держит долго\n".encode("cp866"),
        b"Fine so far\n" * 30 + "这个手机很好用".encode("gbk")[:-1] + b"\nFine\n",
        "好评\n质量".encode()[:-1] + "\n不错\n".encode(),
    ],
)
def test_an_encoding_in_doubt_is_a_question(make, content):
    with pytest.raises(BayesError, match="--encoding"):
        read(make("a.txt", content))


def with_word(word):
    return ["I am very happy with this kettle", f"It was {word} and I sent it back"]


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("gbk", "快 卖 不好 好 是 isn’t “good” so… bad，but ok。"),
        ("big5", "一下 不好 好 是 isn’t bad，but"),
        ("cp1252", "à São ½ naïve £5 Müller isn’t 20°C ¡Hola"),
        ("utf-8", "à é ½ £5 × 5μm нет 好 isn’t naïve"),
    ],
)
def test_a_lone_word_in_a_common_encoding_is_read_and_named(make, encoding, words):
    for word in words.split():
        data = read(make("a.txt", "\n".join(with_word(word)), encoding))
        assert data.texts == with_word(word)
        named = [note.questions[0].choices for note in data.notes[1:]]
        assert [next(iter(x.values()))[0] in word for x in named] == [True] * (encoding != "utf-8")


@pytest.mark.parametrize(
    ("encoding", "word"),
    [
        *[("gbk", word) for word in ("一", "小", "没", "疙瘩", "什么味没", "café", "Québec")],
        *[("big5", word) for word in ("選單", "£5", "so…")],
        *[(name, "są źródła") for name in ("cp1250", "iso8859-2")],
    ],
)
def test_a_doubtful_word_is_right_or_a_question(make, encoding, word):
    texts = with_word(word)
    path = make("a.txt", "\n".join(texts), encoding)
    try:
        found = read(path).texts
    except BayesError as error:
        found = "--encoding" in str(error) and read(path, encoding=encoding).texts
    assert found == texts


def test_the_question_shows_each_reading(make):
    with pytest.raises(BayesError, match=r"in utf-8, '小时' in gb18030.*--encoding"):
        read(make("a.txt", "just one 小时 more", "gbk"))


def test_english_in_gbk_with_every_kind_of_punctuation(make):
    texts = [f"It{sign}s a fine kettle{n}" for n, sign in enumerate("’’’’“”“”‘…—·×°，。")]
    assert read(make("a.txt", "\n".join(texts), "gbk")).texts == texts


@pytest.mark.parametrize("place", [0, 5, 300])
@pytest.mark.parametrize(
    ("encoding", "text", "other"),
    [("gbk", "这个手机很好用，电池耐用", "质量很好"), ("cp1252", "Très bon téléphone", "Un café")],
)
def test_a_row_in_utf8_among_others_is_refused(make, small_batches, place, encoding, text, other):
    rows = [text.encode(encoding)] * 300
    rows.insert(place, other.encode())
    with pytest.raises(BayesError, match=f"{other}' is in UTF-8"):
        read(make("a.txt", b"\n".join(rows)))


def test_a_note_on_many_files_is_not_repeated(make, tmp_path):
    for number in range(9):
        make(f"d/{number}.csv", "Reviews\ntext,label\n很好,a\n很差,b\n")
    assert read(tmp_path / "d").notes[4:] == ["Likewise for 6 more files."]
