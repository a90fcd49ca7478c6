"""Whether answers and figures hold up in ordinary use: corrections, estimates, shares and caps."""

from copy import copy
from itertools import product

import numpy as np
from common import ACCURACY_CORPORA, arrays, header, main, row

import bayes

POLES = "negative", "positive"
SENTIMENT = [
    *"phone hotel takeaway shopping weibo mr imdb uci-sentences goemotions dynasent".split(),
    *(f"three-class/{name}" for name in "finfe jd-clauses nlpcc13-weibo sentfin sst3".split()),
]


def polar(folder, name, part):
    texts, labels = arrays(folder, name, part)
    return texts[np.isin(labels, POLES)], labels[np.isin(labels, POLES)]


def _learners(folder):
    """(name, corpus, model, the rows it has seen, rows that it may learn, test rows)"""
    for name in "takeaway", "hotel", "weibo", "mr":
        train, test = arrays(folder, name, "train"), arrays(folder, name, "test")
        order = np.random.default_rng(0).permutation(len(train[0]))
        seen, rest = ([column[half] for column in train] for half in np.array_split(order, 2))
        own = bayes.Classifier().fit(*seen)
        yield "Ready-made", name, bayes.sentiment_model(), train, train, test
        yield "Compressed", name, own.compress("500KB"), seen, rest, test
        yield "Ordinary", name, own, seen, rest, test
        few = [column[:300] for column in seen]
        yield "Of 300 rows", name, bayes.Classifier().fit(*few), few, rest, test


def corrections(folder):
    counts, found = (20, 60, 100, 200), {}
    for kind, _, model, _, (texts, labels), test in _learners(folder):
        wrong = np.flatnonzero(model.predict(texts) != labels)
        for count in counts:
            batch = texts[wrong[:count]], labels[wrong[:count]]
            taught = copy(model).partial_fit(*batch)
            change = taught.score(*test) - model.score(*test)
            found.setdefault(kind, []).append((change, taught.score(*batch)))
    header("Model", *(f"{count} corrections" for count in counts))
    for kind, figures in found.items():
        worst = 100 * np.reshape(figures, (-1, len(counts), 2)).min(axis=0)
        row(kind, *(f"{change:+.1f}, {right:.0f}%" for change, right in worst))


def chosen_batches(folder):
    found = {}
    for kind, _, model, seen, (texts, labels), test in _learners(folder):
        right = model.predict(texts) == labels
        word = "好" if not texts[0].isascii() else "film"
        choices = {
            "Most uncertain": np.argsort(model.predict_proba(texts).max(axis=1)),
            "Shortest": np.argsort(list(map(len, texts)), kind="stable"),
            "All negative": np.flatnonzero(labels == "negative"),
            "All with one word": np.flatnonzero([word in text for text in texts]),
            "Half mistakes": np.append(np.flatnonzero(~right)[:100], np.flatnonzero(right)),
            "Missed negatives": np.flatnonzero(~right & (labels == "negative")),
        }
        batches = [(texts[rows[:200]], labels[rows[:200]]) for rows in choices.values()]
        batches.append((seen[0][:200], seen[1][:200]))
        scores = [copy(model).partial_fit(*batch).score(*test) for batch in batches]
        found.setdefault(kind, []).append(np.array(scores) - model.score(*test))
    header("Model", *choices, "Seen before")
    for kind, changes in found.items():
        row(kind, *(f"{change:+.1f}" for change in 100 * np.min(changes, axis=0)))


def new_class(folder):
    header("Corpus", "Before", "With one row of a new class")
    for name, text in ("banking77", "do you sell travel insurance"), ("apps", "查询公交到站时间"):
        model, test = (
            bayes.Classifier().fit(*arrays(folder, name, "train")),
            arrays(folder, name, "test"),
        )
        row(name, 100 * model.score(*test), 100 * model.partial_fit([text], ["new"]).score(*test))


def large_new_class(folder):
    header("Corpus", "One fit", "Learned", "Compressed to 2 MB first", "To 200 KB")
    for name in "sentfin", "finfe", "jd-clauses":
        train, test = (arrays(folder, f"three-class/{name}", part) for part in ("train", "test"))
        late, old = train[1] == "neutral", test[1] != "neutral"
        own = bayes.Classifier().fit(train[0][~late], train[1][~late])
        models = [bayes.Classifier().fit(*train)] + [
            model.partial_fit(train[0][late], train[1][late], new_classes=True)
            for model in (copy(own), own.compress("2MB"), own.compress("200KB"))
        ]
        rights = [100 * (model.predict(test[0]) == test[1]) for model in models]
        row(name, *(f"{right.mean():.1f} ({right[old].mean():.0f})" for right in rights))


def _errors_row(name, errors):
    known = 100 * np.abs([error for error in errors if error is not None])
    row(name, len(errors), len(errors) - len(known), known.mean(), known.max(), (known > 6).sum())


def _edited(texts, edits, chance):
    """Each text with words dropped or swapped, or its end cut."""
    for text in texts:
        words = text.split()
        for kind in chance.integers(3, size=edits):
            if len(words) > 2:
                at = chance.integers(len(words) - 1)
                swapped = [*words[:at], words[at + 1], words[at], *words[at + 2 :]]
                cut = words[: round(len(words) * chance.uniform(0.6, 1))]
                words = (words[:at] + words[at + 1 :], swapped, cut)[kind]
        yield " ".join(words)


def edited_copies(folder):
    header("Edits a copy", "Fits", "No estimate", "Mean error", "Largest error", "Over 6 points")
    for edits in 1, 2, 3:
        errors = []
        for name, times, seed in product(("mr", "banking77", "trec"), (3, 5), range(3)):
            (texts, labels), chance = arrays(folder, name, "train"), np.random.default_rng(seed)
            order = chance.permutation(len(texts))
            some, rest = (
                (list(_edited(texts[rows], edits, chance)), labels[rows])
                for rows in (np.tile(order[:400], times), order[400:3400])
            )
            model = bayes.Classifier().fit(*some)
            errors.append(model.estimate_ and model.estimate_.accuracy - model.score(*rest))
        _errors_row(edits, errors)


def estimates(folder):
    header("Training rows", "Fits", "No estimate", "Mean error", "Largest error", "Over 6 points")
    for size in 400, 1000, None:
        tested, unused = [], []
        for name, seed in product(ACCURACY_CORPORA, range(3 if size else 1)):
            texts, labels = arrays(folder, name, "train")
            order = np.random.default_rng(seed).permutation(len(texts))
            model = bayes.Classifier().fit(texts[order[:size]], labels[order[:size]])
            tested.append(model.estimate_.accuracy - model.score(*arrays(folder, name, "test")))
            if size:
                rest = order[size : size + 3000]
                unused.append(model.estimate_.accuracy - model.score(texts[rest], labels[rest]))
        _errors_row(f"{size:,}" if size else "All", tested)
        if size:
            _errors_row(f"{size:,}, against unused training rows", unused)

    (texts, labels), test = arrays(folder, "takeaway", "train"), arrays(folder, "takeaway", "test")
    numbered = [f"{number} {text}" for number, text in enumerate(np.tile(texts[:400], 5))]
    new = bayes.Classifier
    header("`takeaway`", "Estimate", "Test accuracy")
    for case, model in {
        "1,000 rows, then the first 1,100": new()
        .fit(texts[:1000], labels[:1000])
        .partial_fit(texts[:1100], labels[:1100]),
        "3,000 rows, then the others": new()
        .fit(texts[:3000], labels[:3000])
        .partial_fit(texts[3000:], labels[3000:]),
        "A cap of 0.5% on `negative`": new().fit(
            texts, labels, max_false_positive={POLES[0]: 0.005}
        ),
        "A weight of 20 on `positive`": new(class_weight={POLES[1]: 20}).fit(texts, labels),
        "400 texts five times, each behind a number": new().fit(numbered, np.tile(labels[:400], 5)),
    }.items():
        row(
            case,
            100 * model.estimate_.accuracy if model.estimate_ else "none",
            100 * model.score(*test),
        )


def caps(folder):
    header("Corpus", "False positives at a cap of 2%", "With a class weight of 10", "Of 1,000")
    for name, label in ("takeaway", "negative"), ("shopping", "negative"), ("hotel", "positive"):
        train, test = arrays(folder, name, "train"), arrays(folder, name, "test")
        model = bayes.Classifier().fit(*train, max_false_positive={label: 0.02})
        results = [model.set_params(class_weight={label: w}).evaluate(*test) for w in (1, 10, 1000)]
        row(name, *(100 * result.classes[label].false_positive_rate for result in results))


def shares(folder):
    chance, found = np.random.default_rng(0), {}
    tests = {name: polar(folder, name, "test") for name in SENTIMENT}
    for source in SENTIMENT:
        model = bayes.Classifier().fit(*polar(folder, source, "train"))
        for (target, (texts, labels)), share in product(tests.items(), (0.1, 0.3, 0.7)):
            negative, positive = (chance.permutation(texts[labels == pole]) for pole in POLES)
            size = min(len(negative) / share, len(positive) / (1 - share))
            answers = model.classify_many(
                [*negative[: round(size * share)], *positive[: round(size * (1 - share))]]
            )
            if labelled := sum(answers.counts.values()):
                figures = answers.counts["negative"] / labelled, answers.shares["negative"]
                errors = 100 * np.abs(np.array(figures) - share)
                kind = "Its own corpus" if source == target else "Another corpus"
                found.setdefault(kind, []).append((answers.shares_corrected, *errors))
                if errors[1] > errors[0] + 3:
                    print(f"  {source} on {target} at {share:.0%}: {errors.round(1)}")
    header("Texts from", "Mixes", "Corrected", "Error, counted", "Error, `shares`", "Worst loss")
    for kind, figures in found.items():
        corrected, counted, given = np.transpose(figures)
        row(
            kind,
            len(figures),
            int(corrected.sum()),
            counted.mean(),
            given.mean(),
            max(given - counted),
        )


if __name__ == "__main__":
    main(
        corrections,
        chosen_batches,
        new_class,
        large_new_class,
        estimates,
        edited_copies,
        caps,
        shares,
    )
