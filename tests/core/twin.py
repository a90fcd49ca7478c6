"""The algorithm of docs/algorithm.md in plain Python: slow, and the oracle for the kernels."""

import html
import math
import re
import unicodedata
from collections import Counter, defaultdict

from bayes.kernels import walk
from bayes.model.recipe import Recipe
from bayes.text.walker import _ROLES, unit_hash

TRADITIONAL = str.maketrans("質電壞’", "质电坏'")  # all that the tests use
HAN, LETTER = "[\u4e00-\u9fff]", "[a-zа-я0-9]\u0301?"
UNIT = re.compile(rf"{HAN}|(?:{LETTER})+(?:'(?=[a-zа-я])(?:{LETTER})+)*|\S")
RECIPE = Recipe()
MASK = 2**64 - 1


def units(text):
    text = re.sub(
        r"&#?\w+;|(?i:<br ?/?>)", lambda m: " " if m[0][0] == "<" else html.unescape(m[0]), text
    )
    text = unicodedata.normalize("NFKD", text).lower().translate(TRADITIONAL)
    text = re.sub("[\u200b\ufe0f\U0001f3fb\ud800]", "", text)
    return UNIT.findall(re.sub(r"\d{5,}", lambda run: f" {'0' * len(run[0])} ", text))


def features(text):
    """How often each (kind, units...) occurs."""
    words = units(text)
    marked = [walk.START, *words, walk.END] if words else []
    found = [(walk.PAIR, *marked[at : at + 2]) for at in range(len(marked) - 1)]
    found += [(walk.TRIPLE, *marked[at : at + 3]) for at in range(len(marked) - 2)]
    negated = contrasted = 0
    sentence = []  # its words so far that could be conceded, and None for the others
    for at, word in enumerate(words):
        content = word[0].isalnum() or word in "👍😡"
        found.append((walk.WORD if content else walk.SYMBOL, word))
        if word in _ROLES[walk.NOT_NEGATION] and negated == walk.NEGATION_UNITS:
            negated = 0
        if word[0].isalpha() and len(word) >= walk.SHORTEST_STEM:
            found.append((walk.STEM, word[: walk.STEM_LENGTH]))
        if content and at < walk.OPENING_UNITS:
            found.append((walk.OPENING, word))
        if content and max(negated, contrasted) > 0:
            found.append((walk.NEGATED if negated > 0 else walk.CONTRASTED, word))
        sentence.append(word if content and negated <= 0 else None)
        negated, contrasted = negated - 1 if content else 0, contrasted - 1
        if word in _ROLES[walk.NEGATION]:
            negated = walk.NEGATION_UNITS
        if word in _ROLES[walk.CONTRAST]:
            conceded = filter(None, sentence[-1 - walk.CONCEDED_UNITS : -1])
            found += [(walk.CONTRASTED, ~unit_hash(each)) for each in conceded]
            negated, contrasted, sentence = 0, walk.CONTRAST_UNITS, []
        if word in _ROLES[walk.FULL_STOP]:
            contrasted, sentence = 0, []
    return Counter(found)


def key(feature):
    kind, *parts = feature
    value = 0
    for part in parts:
        value = value * int(walk.MULTIPLIER) + (
            unit_hash(part) if isinstance(part, str) else int(part)
        )
    if kind == walk.STEM:
        value = 0
        for char in [None, *parts[0]]:
            value = (
                int(walk.SEED)
                if char is None
                else (value ^ ord(char)) * int(walk.MULTIPLIER) & MASK
            )
        value &= ~7
        value = (value ^ value >> 32) * int(walk.MIXER) & MASK
        value ^= value >> 32
    return ((value + kind) * int(walk.MIXER) & MASK) >> 15 << 15 | kind << 12


def counts(texts, classes):
    return Counter((f, k) for text, k in zip(texts, classes, strict=True) for f in features(text))


class Twin:
    """Trained on rows in the order given."""

    def __init__(self, texts, classes):
        self.size = size = max(classes) + 1
        counted, totals, by_feature = counts(texts, classes), [0] * size, defaultdict(Counter)
        for (feature, k), rows in counted.items():
            totals[k] += rows
            by_feature[feature][k] = rows
        padded = [total + sum(totals) / len(texts) for total in totals]
        shares = [each / sum(padded) for each in padded]
        smoothing = RECIPE.smoothing * size
        self.ratios, self.scale = {}, {}
        for feature, rows in by_feature.items():
            logs = [
                math.log((rows[k] + smoothing * p) / ((rows.total() + smoothing) * p))
                for k, p in enumerate(shares)
            ]
            mean = sum(p * log for p, log in zip(shares, logs, strict=True))
            variance = sum(p * (log - mean) ** 2 for p, log in zip(shares, logs, strict=True))
            idf = (1 + math.log((1 + len(texts)) / (1 + rows.total()))) ** RECIPE.idf_power
            self.ratios[feature] = logs
            self.scale[feature] = idf * variance**0.25 * float(RECIPE.factors[feature[0]])
        rows = [self.vector(text) | {"bias": math.sqrt(RECIPE.bias_pace)} for text in texts]
        self.weights = [self.descend(rows, classes, k) for k in range(size)]

    def vector(self, text):
        values = {
            f: (1 + math.log(n)) * self.scale[f]
            for f, n in features(text).items()
            if f in self.scale
        }
        length = math.sqrt(RECIPE.floor + sum(value**2 for value in values.values()))
        return {feature: value / length for feature, value in values.items()}

    @staticmethod
    def descend(rows, classes, target):
        weights, duals, ridge = defaultdict(float), [0.0] * len(rows), 0.5 / RECIPE.cost
        for _ in range(RECIPE.epochs):
            for at, row in enumerate(rows):
                sign = 1 if classes[at] == target else -1
                gradient = (
                    sign * sum(weights[f] * x for f, x in row.items()) - 1 + ridge * duals[at]
                )
                step = max(-gradient / (sum(x * x for x in row.values()) + ridge), -duals[at])
                duals[at] += step
                for feature, value in row.items():
                    weights[feature] += sign * step * value
        return weights

    def probabilities(self, text, slopes, offsets, curve):
        vector, logits = self.vector(text), list(offsets)
        for k in range(self.size):
            for feature, value in vector.items():
                run = {walk.PAIR: "pairs", walk.TRIPLE: "triples"}.get(feature[0], "units")
                logits[k] += slopes[run] * value * self.ratios[feature][k]
            for feature, value in (vector | {"bias": math.sqrt(RECIPE.bias_pace)}).items():
                logits[k] += slopes.get("margins", 0) * value * self.weights[k].get(feature, 0)
        lead = max(logits) - sum(logits) / self.size
        logits = [logit * (curve[0] + curve[1] * 4 / (4 + lead)) for logit in logits]
        chances = [math.exp(logit) / sum(map(math.exp, logits)) for logit in logits]
        return [(chance + curve[2] / self.size) / (1 + curve[2]) for chance in chances]
