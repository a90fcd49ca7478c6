"""What people call their columns and their labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from bayes.errors import BayesError
from bayes.files.read_options import ReadOptions
from bayes.labels import plain
from bayes.messages import Message, Question, listing, option

PROGRESS = "bayes_progress"  # marks a file from the page, most of whose labels are a model's


def _tiers(*tiers: str) -> list[tuple[str, ...]]:
    return [tuple(tier.split()) for tier in tiers]


# An earlier tier wins over a later one. Two columns in one tier are a question for the user.
TEXT_NAMES = _tiers(
    """text texts review reviews comment comments content contents sentence message body tweet
    reviewtext reviewbody reviewcontent commenttext commentcontent feedback
    文本 内容 正文 评论 评语 句子 留言 评价内容 评论内容 文本内容 评论文本 评价文本 反馈内容
    用户评论 商品评论 用户评价 商品评价 评论详情 评价详情 短信内容 內容 評論 評價內容 評論內容""",
    "评价 評價 反馈 点评 短评 短信 初评 主评 首评 question query utterance document sms post",
)
LABEL_NAMES = _tiers(
    "label labels cats 标签 標籤",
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
# Names for a column of several labels. They decide only if nothing else does.
LIST_NAMES = _tiers("tags topics categories classes intents emotions aspects genres 主题 话题")
FASTTEXT_MARK = "__label__"
DISPUTED = "annotations disagree"  # stands for the label of such a row in Label Studio's export
# What databases, spreadsheets, pandas and R write for no value. "None" is often a real class.
MISSING = frozenset(
    [*r"null \n n/a na <na> nan #n/a #value! #ref! #div/0! #name? #num! #null!".split(), DISPUTED]
)

_SELLER = "owner|seller|merchant|developer|商家|卖家|賣家|店家|店主|掌柜|开发者|開發者"
_PARTY = f"{_SELLER}|shop|store|business|manage|hotel|host|vendor|company|brand|agent|support|"
_PARTY += "staff|admin|official|dev(?!i)|客服|官方|酒店|店铺|商户|老板|店长|房东|平台"
_ANSWER = "respon[sd]|answer|回应|回應|回答|解释"
_REPLY = "repl(?:y|ies)|回复|回覆|回復|答复|答覆|回评"
# The name keys of a reply by the business, of any reply, and of what may be one or a survey's text.
_BUSINESS_REPLY = re.compile(
    f"(?:{_PARTY}).*(?:{_REPLY}|{_ANSWER})|(?:{_REPLY}|{_ANSWER}).*(?:{_PARTY})"
    f"|(?:{_SELLER})(?:'?s)?[.]?(?:comment|note|message|text|留言|备注|说明)"
)
_ANY_REPLY = re.compile(f"{_BUSINESS_REPLY.pattern}|{_REPLY}")
_MAYBE_REPLY = re.compile(f"{_PARTY}|{_ANSWER}")
# Columns that often hold sentences beside the text, and are no rival to it.
_ASIDES = tuple(
    """title headline subject summary name product address remark remarks note notes
    标题 標題 摘要 名称 昵称 商品 地址 规格 备注""".split()
)


_ROLES = {name: "text" for tier in TEXT_NAMES for name in tier}
_ROLES |= {name: "label" for tier in LABEL_NAMES for name in tier}
USUAL_NAMES = frozenset([*_ROLES, *OTHER_NAMES])


class NoSuchName(BayesError):
    """A file lacks the column or sheet that `option` asks for."""

    option = ""


def name_key(name: str) -> str:
    """A name without its case, width, spaces, joining marks or a remark in brackets."""
    return re.sub(r"(?<=.)\(.*\)$|[\s_*:#\ufeff-]", "", plain(name[:200]))


def name_rank(name: str, tiers: Sequence[tuple[str, ...]]) -> tuple[int, ...] | None:
    """How well a name fits the usual ones, with the best lowest, or None if it does not.

    A whole name comes before one such as `data.text` or `rateContent`, which only ends so.
    """
    key = name_key(name)
    *above, own = key.rstrip(".").split(".")
    fits = [
        (key not in tier, at, len(above), own not in tier)
        for at, tier in enumerate(tiers)
        if own in tier or own.endswith(tuple(word for word in tier if len(word.encode()) > 3))
    ]
    return min(fits, default=None)


def is_reply(name: str, by_business: bool = False) -> bool:
    return bool((_BUSINESS_REPLY if by_business else _ANY_REPLY).search(name_key(name)))


def may_be_reply(name: str) -> bool:
    return bool(_MAYBE_REPLY.search(name_key(name)))


def is_aside(name: str) -> bool:
    return name_key(name).endswith(_ASIDES)


def role(name: str) -> str:
    """ "text" or "label" for a usual name of one, else the name's key."""
    key = name_key(name)
    return _ROLES.get(key, key)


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


def look_up(wanted: str, names: Iterable[str], asked_by: str, where: str) -> int:
    """The position of the column or sheet that a user asked for, by name or number.

    `names` may be a mapping, from each to samples of its values.
    """
    choices = dict(names) if isinstance(names, Mapping) else {name: [] for name in names}
    for spell in (str, name_key):
        spelled = [spell(name) for name in choices]
        if spell(wanted) in spelled:
            return spelled.index(spell(wanted))
    if wanted in map(str, range(1, len(choices) + 1)):
        return int(wanted) - 1
    nested = [at for at, name in enumerate(choices) if name.endswith(f".{wanted}")]
    if len(nested) == 1:
        return nested[0]
    values = {"option": option(asked_by), "wanted": wanted, "names": listing(choices, 30)}
    ask = Question(asked_by, choices)
    error = NoSuchName(Message("files.no_such_name", where=where, **values, ask=ask))
    error.option = asked_by
    raise error


def chosen_sheet(sheets: Iterable[str], options: ReadOptions, where: str) -> list[str]:
    """The one that --sheet names, or none."""
    names = list(sheets)
    return [] if options.sheet is None else [names[look_up(options.sheet, names, "--sheet", where)]]


def samples(values: Iterable[str]) -> list[str]:
    """A few short values to show beside a choice."""
    return [value[:80] for value in islice(dict.fromkeys(filter(str.strip, values)), 3)]


def listed(names: str) -> list[str]:
    """The names in "title,body"."""
    return [name.strip() for name in re.split("[,，、]", names)]


def asked_labels(options: ReadOptions) -> tuple[str, ...]:
    return (
        (options.label,)
        if options.label and isinstance(options.label, str)
        else (*(options.label or ()),)
    )


def asked_names(options: ReadOptions) -> list[str]:
    """Every name that the user may have meant as a column's."""
    given = [*options.text, *asked_labels(options)]
    return [*given, *(name for names in given for name in listed(names))]
