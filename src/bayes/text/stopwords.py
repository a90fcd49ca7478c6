"""The built-in stop words, and the words that no list may remove."""

from collections.abc import Sequence

BUILT_IN = {
    "zh": """
        的 地 得 了 着 之 所 等 啊 呀 吧 呢 吗 嘛 哦 哇 啦 么 我 你 您 他 她 它 我们 你们 他们
        她们 它们 咱们 自己 这 那 这个 那个 这些 那些 这里 那里 这儿 那儿 其 其中 此 该 某 各 每
        和 与 及 以及 或 或者 跟 同 在 于 从 向 往 把 被 给 对于 关于 由 由于 为 为了 以 按照 根据
        通过 因为 所以 因此 于是 然后 接着 并且 是 个 一个 一些 之一 的话 来说 而言 等等
    """.split(),
    "en": """
        a an the this that these those i me my mine myself we us our ours you your yours he him his
        she her hers it its itself they them their theirs am is are was were be been being has have
        had having do does did and or as at by for from in into of on onto to with about between
        through during there here then than i'm i've it's that's we're you're they're he's she's
    """.split(),
}

# Negation, contrast, degree, and plain praise or blame. Downloaded lists are made for search
# engines and hold many of these; without them "不好" and "好" would be the same text.
_KEPT = frozenset(
    """
    别 别说 非 并非 绝非 无 无法 毫无 未 从未 尚未 莫 勿 甭 否 难以 难道 但 但是 可 可是 却 然而
    而是 只是 虽 虽然 虽说 虽则 尽管 即使 就算 反而 反倒 相反 可惜 倒是 除了 除非 竟 竟然 居然
    偏偏 只 仅 仅仅 很 太 挺 真 真是 最 更 更加 极 极了 极其 极为 非常 十分 特别 相当 比较 较 较为
    蛮 颇 超 过于 稍 稍微 略 略微 有点 有点儿 有些 一点 完全 绝对 根本 简直 几乎 尤其 甚 甚至 格外
    多么 那么 这么 好 好的 良好 坏 差 棒 赞 烂 糟 行 可以 还行 一般 满意 喜欢 失望 严重 方便 容易
    清楚 安全 问题 适用 成功 失败 值得 满足 积极 幸好 幸亏 哈哈 呵呵 呸 唉
    not no nor never none nothing nobody nowhere neither cannot cant dont doesnt didnt isnt wasnt
    wont without hardly barely scarcely rarely seldom against but however although though yet
    except despite nevertheless nonetheless whereas instead unless unfortunately very too so quite
    really rather extremely more most less least much enough only just almost somewhat definitely
    especially entirely good better best well bad worse worst great poor like liked love hate nice
    fine ok okay useful awfully sorry appreciate thank thanks
    """.split()
)


def is_telling(word: str) -> bool:
    return word in _KEPT or word.endswith("n't") or "不" in word or "没" in word


def split_telling(words: Sequence[str]) -> tuple[list[str], list[str]]:
    """Folded stop words as (those to remove, those to keep), the plainest kept ones first."""
    kept = sorted(
        filter(is_telling, words), key=lambda word: (word not in _KEPT and len(word) > 2, len(word))
    )
    return [word for word in words if not is_telling(word)], kept
