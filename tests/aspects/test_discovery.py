import random
from itertools import pairwise

import pyarrow as pa

import bayes
from bayes.aspects.discovery import MOST_TOPICS, find_topics
from bayes.aspects.sampling import ROWS, draw
from bayes.files.topic_lists import parse_topics, topics_text


def many(*texts, times=10):
    return [f"{text} {number}" for text in texts for number in range(times)]


def test_usual_topics_are_named_in_the_texts_language():
    assert find_topics(["快递太慢", "价格便宜", "好贵"]) == {
        "价格": ["价格", "贵", "便宜"],
        "配送": ["快递"],
    }
    assert find_topics(["The batteries died."]) == {"battery": ["batteries"]}


def test_a_shared_word_goes_to_the_topic_that_the_texts_are_about():
    assert "味道" in find_topics(["味道不错", "很好吃"])["口味"]
    assert "味道" in find_topics(["味道不错", "很好闻"])["气味"]


def test_a_word_with_other_senses_needs_the_topics_plain_words():
    fees = many("They charge too much")
    assert "battery" not in find_topics(fees)
    assert "charge" in find_topics(fees + many("The battery died"))["battery"]


def test_near_words_widen_a_topic_and_other_nouns_make_groups():
    usual = many("浴室很小", "淋浴坏了", "洗澡不方便", "价格便宜", "快递很快", times=20)
    found = find_topics(usual + many("浴缸很大", "牛肉很嫩", "羊肉很老"))
    assert "浴缸" in found["卫浴"]
    assert found["牛肉"] == ["牛肉", "羊肉"]


def test_no_emoticons_names_or_fillers():
    texts = many("[月亮][蛋糕] @熊猫 这个东西感觉真差劲 http://t.cn/menu", "王小明在北京")
    assert find_topics(texts) == {}
    assert find_topics(many("We loved the Hilton, and it is the thing.")) == {}


def test_fillers_and_quoted_posts_give_no_topic():
    unsaid = [
        "评价方未及时做出评价，系统默认好评！",
        "转发//@某店:价格便宜",
        "ok RT @shop: cheap price",
    ]
    assert find_topics([*unsaid, "快递太慢", "还行", "可以"]) == {"配送": ["快递"]}
    assert find_topics(unsaid[:1]) == {}


def test_saved_topics_give_the_same_opinions(phones):
    texts = phones[0]
    found = find_topics(draw([texts]))
    assert 5 < len(found) <= MOST_TOPICS
    saved = parse_topics(topics_text(found).splitlines(), "topics")
    assert bayes.opinions(texts, saved).equals(bayes.opinions(iter(texts)))


def test_the_sample_is_fair_and_does_not_depend_on_the_batches():
    texts = list(map(str, range(5 * ROWS)))
    cuts = [0, *sorted(random.Random(0).sample(range(len(texts)), 9)), len(texts)]
    sample = draw([texts])
    assert sample == draw(pa.array(texts[a:b]) for a, b in pairwise(cuts))
    assert len(sample) == ROWS
    assert 0.48 < sum(int(text) < len(texts) / 2 for text in sample) / ROWS < 0.52
