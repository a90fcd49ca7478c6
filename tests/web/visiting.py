"""What a visitor does, for the tests of the page."""

import csv

import pytest

from bayes.messages import entries

MARKUP = "<img src=x onerror=alert(1)>"
in_both_languages = pytest.mark.parametrize("language", ["en", "zh"])


def words(language, key, **values):
    """A phrase of the page's script."""
    entry = entries(language, "page")["script"][key]
    return (entry if isinstance(entry, str) else entry[values["n"] != 1]).format(**values)


def file(name, content, kind="text/csv"):
    data = content.encode() if isinstance(content, str) else content
    return {"name": name, "mimeType": kind, "buffer": data}


def choose(page, section, *files):
    page.locator(f"#{section} .drop input").set_input_files(list(files))


def press(page, selector):
    page.locator(selector).press("Enter")


def download(page, control):
    with page.expect_download() as started:
        (page.locator(control) if isinstance(control, str) else control).press("Enter")
    return started.value


def saved(page, control, folder):
    got = download(page, control)
    got.save_as(path := folder / got.suggested_filename)
    return path


def rows_of(path):
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))
