"""What people call their columns and their labels."""

import re
from collections.abc import Iterable, Sequence

from bayes.errors import BayesError, listing
from bayes.labels import plain


def _tiers(*tiers: str) -> list[tuple[str, ...]]:
    return [tuple(tier.split()) for tier in tiers]


# An earlier tier wins over a later one. Two columns in one tier are a question for the user.
TEXT_NAMES = _tiers(
    """text texts review reviews comment comments content contents sentence message body tweet
    reviewtext reviewbody reviewcontent commenttext commentcontent feedback
    文本 内容 正文 评论 评语 句子 留言 评价内容 评论内容 文本内容 评论文本 评价文本 反馈内容
    用户评论 商品评论 用户评价 商品评价 评论详情 评价详情 短信内容 內容 評論 評價內容 評論內容""",
    "评价 評價 反馈 点评 短评 短信 初评 question query utterance document sms post",
)
LABEL_NAMES = _tiers(
    "label labels 标签 標籤",
    """sentiment polarity class target intent emotion
    情感 情绪 情感倾向 情感极性 倾向 意图 情緒 标注 评价类型 好差评""",
    """category cat topic rating ratings star stars score overall
    类别 分类 星级 评分 打分 评级 评价星级 類別 分類 星級 評分 評價星級""",
)
# Not enough to choose a column by, but they show that a row is the header.
OTHER_NAMES = """id index no. date time user name title summary description type tag
    序号 编号 订单号 日期 时间 用户 用户名 昵称 商品 店铺 标题 类型""".split()
LABEL_WORDS = """positive negative neutral pos neg neu spam ham true false 0 1 -1
    好评 差评 中评 正面 负面 中性 积极 消极 正向 负向 好評 差評 中評 負面""".split()


class NoSuchName(BayesError):
    """A file lacks the column or sheet that `option` asks for."""

    option = ""


def name_key(name: str) -> str:
    """A name without its case, width, spaces, joining marks or a remark in brackets."""
    return re.sub(r"(?<=.)\(.*\)$|[\s_*:#\ufeff-]", "", plain(name[:200]))


def free_name(name: str, taken: Iterable[str]) -> str:
    """`name`, or else `name_2`, `name_3` and so on."""
    used = {other.casefold() for other in taken}
    free, number = name, 1
    while free.casefold() in used:
        number += 1
        free = f"{name}_{number}"
    return free


def column_names(cells: Sequence[str]) -> list[str]:
    """A distinct name for each cell of a header."""
    names: dict[str, None] = {}
    for number, cell in enumerate(cells, 1):
        name = cell.strip() or f"column_{number}"
        names[name if name not in names else free_name(f"{name}_{number}", names)] = None
    return list(names)


def look_up(wanted: str, names: Sequence[str], option: str, where: str) -> int:
    """The position of the column or sheet that a user asked for, by name or number."""
    for spell in (str, name_key):
        spelled = [spell(name) for name in names]
        if spell(wanted) in spelled:
            return spelled.index(spell(wanted))
    if wanted in map(str, range(1, len(names) + 1)):
        return int(wanted) - 1
    error = NoSuchName(f"{where}: {option} {wanted!r} is not one of {listing(names, 30)}.")
    error.option = option
    raise error


def listed(names: str) -> list[str]:
    """The names in "title,body"."""
    return [name.strip() for name in re.split("[,，]", names)]
