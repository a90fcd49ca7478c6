"""A sample's frequent words, and which of them could name a topic."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from bayes.text.buffers import from_list
from bayes.text.phrases import words_of
from bayes.text.stopwords import BUILT_IN, is_telling
from bayes.text.words import HAN

# The quoted part of a repost, links, @names, #tags#, and emoticons such as [微笑].
MARKUP = re.compile(
    r"(?is)(?://|\brt )@.*|(?:https?://|\bwww\.)[!-~]+|@[\w-]+"
    r"|#[^#\s]{1,30}#|\[\w{1,8}\]|\{%[^%]{0,60}%\}"
)
_CAPITALISED = re.compile(r"(?<=[a-z,] )[A-Z][a-z]+")
_DETERMINERS = frozenset("a an the this that my your his her its our their".split())
_LINKS = frozenset(
    BUILT_IN["en"] + "but so not no will would can could which when if isn't doesn't".split()
)
# Nouns that name no subject, or the business as a whole, or that are a verdict themselves.
_VAGUE = frozenset(
    """
    东西 感觉 时候 有点 有点儿 地方 方面 情况 事情 原因 结果 总体 整体 基本 大家 个人 本人 人家 朋友
    评价 评论 好评 差评 中评 垃圾 优点 缺点 小时 分钟 时间 样子 办法 意思 建议 实际 关键 部分 机会
    点点 太差 太慢 太久 很棒 超级 真心 无语 下单 道理 有所 大量 不值 宝贝 商品 产品 购物 实惠 漂亮
    特色 特点 印象 记忆 程度 全部 小伙伴 同事 同学 家人 老公 老婆 妈妈 爸爸 女儿 儿子 闺蜜 点评 大众
    块钱 一分钱 玩意 东东 感谢 淘宝 天猫 京东 百度 美团 携程 当当
    店里 店家 商家 卖家 店铺 小店 进店 分店 老店 餐厅 饭店 酒店 宾馆 大酒店 客人 顾客 客户 速度
    thing things lot lots bit way time times one ones other others same first second last next end
    rest whole kind sort fact point part reason few little couple day days week weeks month months
    year years hour hours minute minutes while case matter today people someone something worst
    night evening morning friend friends wife husband boyfriend girlfriend review reviews star stars
    item product purchase experience try must waste joke shame plus top place look man guy
    restaurant hotel store shop company
    """.split()
)


def _is_chinese_noun(word: str) -> bool:
    """Names of people, places and firms have tags of their own."""
    import rjieba

    return [kind for _, kind in rjieba.tag(word)] == ["n"]


def _between_links(words: Sequence[str]) -> Iterator[str]:
    """Words placed as in "the battery is" and "my screen.", which in English are mostly nouns."""
    for before, word, after in zip(words, words[1:], [*words[2:], "."], strict=False):
        if before in _DETERMINERS and (after in _LINKS or not after.isalpha()):
            yield word


def frequent_nouns(texts: Sequence[str], fewest: float) -> list[str]:
    """The common nouns that at least `fewest` texts use, the commonest first."""
    cut = words_of(from_list(texts))
    rows = Counter(chain.from_iterable(map(set, cut)))
    spaced = [at for at, text in enumerate(texts) if not HAN.search(text)]
    as_noun = Counter(chain.from_iterable(set(_between_links(cut[at])) for at in spaced))
    as_name = Counter(w.lower() for at in spaced for w in set(_CAPITALISED.findall(texts[at])))

    def is_noun(word: str) -> bool:
        if len(word) < 2 or not word.isalpha() or word in _VAGUE or is_telling(word):
            return False
        if HAN.search(word):
            return _is_chinese_noun(word)
        return word not in _LINKS and as_noun[word] >= 0.12 * rows[word] > 0.3 * as_name[word]

    ranked = sorted(rows.items(), key=lambda pair: (-pair[1], pair[0]))
    return [word for word, count in ranked if count >= fewest and is_noun(word)]
