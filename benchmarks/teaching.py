"""Labelling on the page: a simulation in which a corpus's labels answer, and the waits."""

import shutil
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import BAYES, duration, header, load, main, row
from web import server, write_reviews

from bayes.teaching.asking import next_turns
from bayes.teaching.dealing import DRAWN, POOL, deal
from bayes.teaching.lesson import Answer, Category, Check, Lesson
from bayes.teaching.marking import accuracy, levelled_off
from bayes.teaching.pupil import Pupil

CORPORA = "news-titles", "takeaway", "banking77"
STOPS, RUNS = (50, 150, 500), 10
BEHIND = 10  # answers between two fits; the page fits again after each, unless the user is faster
QUIET = ["--disable-background-networking", "--disable-component-update", "--no-first-run"]


def lessons(start, dealt, truth, seed, stops=STOPS):
    """The lesson at each stop, of a user who answers what the page asks."""
    lesson, chance = start, np.random.default_rng(seed)
    for stop in stops:
        while len(lesson.answers) < stop:
            done = {answer.text for answer in lesson.answers}
            drawn, others = ([text for text in each if text not in done] for each in dealt[:2])
            pool = [others[at] for at in chance.permutation(len(others))[:POOL]]
            due = (len(done) + BEHIND) // DRAWN - len(done) // DRAWN
            turns = next_turns(Pupil(lesson), drawn[:due], pool, BEHIND - due)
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


_CLOCK = """() => {
    window.waits = [];
    addEventListener("keydown", ({ timeStamp }) => requestAnimationFrame(() =>
        setTimeout(() => waits.push(performance.now() - timeStamp))), true) }"""


def waiting(folder):
    """From a key press to the next text on screen, in Chromium, on a file of 100,000 rows."""
    from playwright.sync_api import sync_playwright

    header(
        *("Corpus", "Reading the file", "Next text, median", "Next text, worst"),
        *("The model's update, median", "Texts without a suggestion"),
    )
    with (
        server([*BAYES, "serve", "--port", "0"]) as port,
        sync_playwright() as playwright,
        tempfile.TemporaryDirectory() as scratch,
    ):
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        for name in CORPORA:
            texts, labels = load(folder, name, "train")
            write_reviews(path := Path(scratch, "texts.csv"), texts, 100_000)
            page = browser.new_page(locale="en-GB")
            page.goto(f"http://127.0.0.1:{port}/")
            row(name, *_answer_on(page, path, sorted(set(labels))))
            page.close()


def _answer_on(page, path, names):
    """Accepts 300 suggestions, five a second."""
    start = time.perf_counter()
    page.set_input_files("#label .drop input", path)
    page.wait_for_selector("#new-category input:focus")
    reading, updates, unsuggested = time.perf_counter() - start, [], 0
    for name in names:
        page.keyboard.insert_text(name)
        page.keyboard.press("Enter")
    page.click("#start")
    page.wait_for_selector(".picker", timeout=120_000)
    page.evaluate(_CLOCK)
    page.on("requestfinished", lambda request: updates.append(request.timing["responseEnd"]))
    for _ in range(300):
        suggested = page.is_enabled(".picker .main")
        unsuggested += not suggested
        page.keyboard.press("Enter" if suggested else "1")
        page.wait_for_timeout(200)
    waits = page.evaluate("waits")
    seconds = reading, *(ms / 1000 for ms in (np.median(waits), max(waits), np.median(updates)))
    return *map(duration, seconds), unsuggested


if __name__ == "__main__":
    main(simulation, waiting)
