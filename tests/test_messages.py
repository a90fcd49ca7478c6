"""Messages, and the language in which the command line shows them."""

import copy
import ctypes
import json
import pickle
import re
import subprocess
import sys
from pathlib import Path
from unittest.mock import Mock

import pytest

import bayes
from bayes.cli.language import users_language
from bayes.messages import Message, Question, commas, listing, option, say, sentences

EXAMPLES = Path(__file__).parents[1] / "examples"
PHONES, TEST = EXAMPLES / "phones.csv", EXAMPLES / "phones-test.csv"
HAN = re.compile("[一-鿿]")


@pytest.fixture
def locale(monkeypatch):
    def choose(**variables):
        for name in "LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG":
            monkeypatch.delenv(name, raising=False)
        for name, value in variables.items():
            monkeypatch.setenv(name, value)

    return choose


def test_an_exception_is_in_english_and_can_be_said_in_chinese():
    with pytest.raises(bayes.BayesError) as caught:
        bayes.Classifier().fit(["好", "不错"], ["甲", "甲"])
    error = pickle.loads(pickle.dumps(caught.value))
    assert str(error) == "Every row has the label '甲'. Training needs two classes or more."
    assert say(error, "zh") == "所有数据的标签都是「甲」，训练至少需要两个类别。"
    assert say(OSError("plain {text}"), "zh") == "plain {text}"


def test_the_page_hears_of_its_controls_and_not_of_other_options():
    split = Message("model.one_label_only")
    assert split.endswith("use --split none.")
    assert "--" not in say(split, "en", page=True) + say(split, "zh", page=True)
    assert say(option("--text"), "zh", page=True) == "「文本列」"
    blank = Message("training.blank_labels", n=1200)
    assert "--unlabelled FILE" in blank and "--unlabelled FILE" in say(blank, "zh")
    assert say(blank, "en", page=True) == "Skipped 1,200 of the rows for a blank label."


@pytest.mark.parametrize("text", ["{n}", "{--text}", "[[a||b]]", "{", "it's", "a 「b」 c"])
@pytest.mark.parametrize(("language", "page"), [("en", False), ("en", True), ("zh", True)])
def test_a_users_text_is_never_taken_for_syntax(text, language, page):
    message = sentences(Message("model.is_folder", path=text))
    assert text in say(message, language, page)
    assert text in say(Message("model.one_class", label=text), language, page)
    assert text in say(option("--map", text), language, page)


def test_lists_are_quoted_joined_and_cut_in_each_language():
    shown = listing(["a", 2, "x" * 50, "b"], 3)
    assert shown == f"'a', 2, '{'x' * 38}… and 1 more"
    assert say(shown, "zh") == f"「a」、2、「{'x' * 38}…」，以及另外 1 个"
    assert commas("abc", 2) == "a, b and 1 more"
    assert listing([]) == sentences(None, "") == ""


def test_questions_and_names_reach_through_nested_messages():
    ask = Question("--text", {"评论": ["很好"]})
    inner = Message("model.is_folder", path=Path("upload"), ask=ask)
    outer = copy.deepcopy(sentences(inner, listing(["upload"]))).replacing("upload", "我的.csv")
    assert outer.questions == [ask]
    assert [say(outer, language).count("我的.csv") for language in ("en", "zh")] == [2, 2]


def test_a_saved_model_says_in_chinese_why_it_has_no_estimate(tmp_path):
    bayes.Classifier().fit(["好", "差"], ["甲", "乙"]).save(tmp_path / "m")
    why = bayes.load(tmp_path / "m").info()["no_estimate"]
    assert (why, say(why, "zh")) == ("there are under 60 distinct rows", "不重复的数据不足 60 条")


def test_a_run_with_nothing_to_say_reads_no_catalogue():
    code = (
        "from bayes.cli import run; from bayes.messages import entries\n"
        "assert run(['classify', 'very good']) == 0 == entries.cache_info().currsize"
    )
    subprocess.run([sys.executable, "-c", code], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("variables", "language"),
    [
        ({"LANG": "zh_CN.UTF-8"}, "zh"),
        ({"LANG": "zh_TW.UTF-8", "LC_ALL": ""}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LC_MESSAGES": "en_GB.UTF-8"}, "en"),
        ({"LANG": "en_US.UTF-8", "LANGUAGE": "zh_CN:en"}, "zh"),
        ({"LANG": "zh_CN.UTF-8", "LANGUAGE": "zh_CN", "LC_ALL": "C"}, "en"),
        ({"LANG": "fr_FR.UTF-8"}, "en"),
    ],
)
def test_the_locale_gives_the_language(locale, variables, language):
    locale(**variables)
    assert users_language() == language


@pytest.mark.parametrize(("identifier", "language"), [(0x804, "zh"), (0x404, "zh"), (0x409, "en")])
def test_windows_gives_the_language(locale, monkeypatch, identifier, language):
    locale()
    windll = Mock(**{"kernel32.GetUserDefaultUILanguage.return_value": identifier})
    monkeypatch.setattr(ctypes, "windll", windll, raising=False)
    monkeypatch.setattr(sys, "platform", "win32")
    assert users_language() == language


def test_the_locale_changes_notes_but_not_what_a_script_reads(cli, locale, monkeypatch):
    commands = [["classify", " ", "很好"], ["evaluate", TEST], ["predict", TEST], ["info"]]
    english = [cli(*command).out for command in commands]
    locale(LANG="zh_CN.UTF-8")
    assert [cli(*command).out for command in commands] == english
    assert "共标注 60 条" in cli("predict", TEST).err
    assert cli("info", "lost.bayes", status=2).err.startswith("错误：无法打开模型 lost.bayes")
    assert cli("info", "lost.bayes", "--lang=en", status=2).err.startswith("Error: Cannot open")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    assert cli("evaluate", TEST).out.startswith("准确率：")


@pytest.mark.parametrize("command", [["info"], ["classify", " "], ["evaluate", TEST]])
def test_json_is_the_same_in_any_language(cli, command):
    chinese, english = (cli(*command, "--json", "--lang", lang).out for lang in ("zh", "en"))
    assert json.loads(chinese) and chinese == english


def test_lang_goes_anywhere_but_after_two_dashes(cli):
    assert cli("--lang", "zh", "classify", " ").out.startswith("?\t内容为空")
    assert cli("classify", "--", "--lang=zh").out.endswith("\t--lang=zh\n")
    assert "'en', 'zh', not 'fr'" in cli("info", "--lang", "fr", status=2).err
    for language, title in ("zh", "文本分析报告"), ("en", "Text analysis report"):
        cli("--lang", language, "report", TEST, "-o", "r.html")
        assert title in Path("r.html").read_text("utf-8")


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("trian", "是不是想输入 train？"),
        ("train a.csv", "bayes train 缺少 --output。"),
        ("train a.csv -o", "-o 后面缺少取值。"),
        ("train a.csv -o m --methd nb", "是不是想输入 --method？"),
        ("train a.csv -o m --method svm", "--method 只能是「nbsvm」、「nb」，不能是「svm」。"),
        ("train a.csv -o m --threads two", "--threads 应是整数"),
        ("train a.csv -o m --threads 0", "--threads 至少为 1"),
        ("train a.csv -o m -o n", "-o 只能出现一次。"),
        ("explain a b", "多余的参数「b」"),
    ],
)
def test_misuse_is_explained_in_chinese(cli, line, said):
    assert said in cli(*line.split(), "--lang", "zh", status=2).err


def test_no_command_leaves_english_sentences_on_a_chinese_screen(cli):
    for command in [
        ["train", PHONES, "-o", "a", "--test", TEST],
        ["train", PHONES, "-o", "b", "--method", "nb"],
        ["learn", TEST, "-m", "b", "-o", "c"],
        ["forget", TEST, "-m", "c", "-o", "c"],
        ["evaluate", TEST, "-m", "a"],
        ["evaluate", TEST, "-m", "a", "-m", "b"],
        ["compress", "a", "-o", "d", "--test", TEST],
        ["info", "a"],
        ["info", "c"],
        ["learn", TEST, "-m", "b", "-o", "e", "--test", TEST],
        ["explain", "电池很差"],
        ["audit", PHONES, "-o", "audit.csv"],
        ["predict", TEST, "-o", "out.csv"],
        ["opinions", TEST, "-o", "opinions.csv"],
    ]:
        screen = "".join(cli(*command, "--lang", "zh"))
        assert HAN.search(screen)
        assert re.findall(r"[a-z]{2,} [a-z]{2,}", screen.replace("bayes ", "")) == [], screen
