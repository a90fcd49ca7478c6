"""Labelling on the page, simulated: a corpus's own labels give the answers."""

from dataclasses import replace

import numpy as np
from common import header, load, main, row

from bayes.teaching.asking import next_turns
from bayes.teaching.dealing import POOL, deal
from bayes.teaching.lesson import Answer, Category, Check, Lesson
from bayes.teaching.marking import accuracy, levelled_off
from bayes.teaching.pupil import Pupil

CORPORA = "news-titles", "takeaway", "banking77"
STOPS, RUNS = (50, 150, 500), 10
BEHIND = 5  # answers between two fits; the page fits again after each, unless the user is faster


def lessons(start, dealt, truth, seed, stops=STOPS):
    """The lesson at each stop, of a user who answers what the page asks."""
    lesson, chance = start, np.random.default_rng(seed)
    for stop in stops:
        while len(lesson.answers) < stop:
            done = {answer.text for answer in lesson.answers}
            drawn, others = ([text for text in each if text not in done] for each in dealt[:2])
            pool = [others[at] for at in chance.permutation(len(others))[:POOL]]
            turns = next_turns(Pupil(lesson), drawn[:BEHIND], pool, BEHIND)
            checks = [
                Check(
                    turn.text, turn.guess.labels, turn.guess.confidence, len(done), truth[turn.text]
                )
                for turn in turns
                if turn.drawn
            ]
            answers = [Answer(turn.text, truth[turn.text]) for turn in turns]
            lesson = replace(
                lesson, answers=lesson.answers + answers, checks=lesson.checks + checks
            )
        yield lesson


def right(pupil, truth):
    guesses = pupil.guesses(list(truth))
    return np.mean(
        [guess.labels == own for guess, own in zip(guesses, truth.values(), strict=True)]
    )


def run(names, truth, test, seed):
    """For each stop: what the table's columns are made of."""
    dealt = deal(truth, seed)
    start = Lesson([Category(name) for name in names], sample=dealt.sample)
    shuffled = np.random.default_rng(seed).permutation(np.array(list(truth), object))
    for stop, lesson in zip(STOPS, lessons(start, dealt, truth, seed), strict=True):
        blind = replace(start, answers=[Answer(text, truth[text]) for text in shuffled[:stop]])
        pupil, shown = Pupil(lesson), accuracy(lesson.checks)
        tested = right(pupil, test)
        covered = shown.low <= tested <= shown.high
        figures = tested, right(Pupil(blind), test), shown.share, shown.low, shown.high
        yield *(100 * each for each in figures), covered, levelled_off(pupil)


def simulation(folder):
    """The categories have their names and no words."""
    header(
        *("Corpus", "Answers", "The page's choice", "At random", "Shown (interval)"),
        *("Within the interval", "Says that it has levelled off"),
    )
    means = []
    for name in CORPORA:
        parts = [load(folder, name, part) for part in ("train", "test")]
        names = sorted(set(parts[0][1]))
        truth, test = (
            {text: [names.index(label)] for text, label in zip(*part, strict=True)}
            for part in parts
        )
        runs = np.array([list(run(names, truth, test, seed)) for seed in range(RUNS)])
        for stop, figures in zip(STOPS, runs.mean(axis=0).tolist(), strict=True):
            ours, blind, shown, low, high, *shares = figures
            counts = (f"{RUNS * share:.0f} of {RUNS}" for share in shares)
            row(name, stop, ours, blind, f"{shown:.1f} ({low:.0f} to {high:.0f})", *counts)
            means.append(figures)
    ours, blind, shown, _, _, covered, _ = np.mean(means, axis=0).tolist()
    row("**Mean**", "", ours, blind, shown, f"{covered:.0%}", "")


if __name__ == "__main__":
    main(simulation)
