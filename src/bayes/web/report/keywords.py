"""A file's frequent content words, which stand in for topics when the user names none."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain

from bayes.text.stopwords import BUILT_IN, is_telling
from bayes.text.words import HAN

_MOST = 12
_DETERMINERS = frozenset("a an the this that my your his her its our their".split())
_LINKS = frozenset(
    BUILT_IN["en"] + "but so not no will would can could which when if isn't doesn't".split()
)
# Nouns that name no subject, or that are a verdict themselves.
_VAGUE = frozenset(
    """
    东西 感觉 时候 有点 有点儿 地方 方面 情况 事情 原因 结果 总体 整体 基本 大家 个人 本人 人家 朋友
    评价 评论 好评 差评 中评 垃圾 优点 缺点 小时 分钟 时间 样子 办法 意思 建议 实际 关键 部分 机会
    点点 太差 太慢 太久 很棒 超级 真心 无语 下单 道理 有所 大量 不值 宝贝 商品 产品 购物 实惠 漂亮
    thing things lot lots bit way time times one ones other others same first second last next end
    rest whole kind sort fact point part reason few little couple day days week weeks month months
    year years hour hours minute minutes while case matter today people someone something worst
    """.split()
)
# The segmenter's dictionary calls these verbs, but in reviews they are subjects.
_ACTIVITIES = frozenset(
    """
    拍照 快递 送餐 配送 送货 发货 包装 充电 待机 续航 售后 安装 退货 退款 换货 做工 操作 通话 发热
    散热 装修 隔音 入住 停车 卫生 服务 设计 显示
    """.split()
)


def _is_chinese_noun(word: str) -> bool:
    import rjieba

    (_, kind), *more = rjieba.tag(word)
    return word in _ACTIVITIES or (not more and kind in ("n", "ns", "nt", "nz", "vn"))


def _between_links(words: Sequence[str]) -> Iterator[str]:
    """Words placed as in "the battery is" and "my screen.", which in English are mostly nouns."""
    for before, word, after in zip(words, words[1:], [*words[2:], "."], strict=False):
        if before in _DETERMINERS and (after in _LINKS or not after.isalpha()):
            yield word


def frequent_topics(texts: Sequence[Sequence[str]]) -> dict[str, list[str]]:
    """From texts cut by `words_of`. An English topic has its singular and its plural."""
    rows = Counter(chain.from_iterable(map(set, texts)))
    as_noun = Counter(chain.from_iterable(set(_between_links(words)) for words in texts))
    topics: dict[str, list[str]] = {}
    for word, count in sorted(rows.items(), key=lambda pair: (-pair[1], pair[0])):
        if count < 2 or len(topics) == _MOST:
            break
        if len(word) < 2 or not word.isalpha() or word in _VAGUE or is_telling(word):
            continue
        if HAN.search(word):
            if _is_chinese_noun(word) and not any(word in old or old in word for old in topics):
                topics[word] = [word]
        elif word not in _LINKS and as_noun[word] >= 0.12 * count:
            forms = [word, f"{word}s", f"{word[:-1]}ies", word.removesuffix("s")]
            forms = [form for form in dict.fromkeys(forms) if form in rows and len(form) > 2]
            if forms and not any(form in old for form in forms for old in topics.values()):
                topics[word] = forms
    return topics
