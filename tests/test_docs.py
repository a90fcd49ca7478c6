"""The manual's examples run, and its links lead somewhere."""

import doctest
import inspect
import re
import shlex
import shutil
from pathlib import Path

import pytest

import bayes

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize(
    "page",
    # The cluster's examples need a scheduler; test_cluster.py has their like.
    [p for p in PAGES if re.search("```(python|sh)", p.read_text("utf-8")) and p.stem != "cluster"],
    ids=lambda page: page.name,
)
def test_examples_run(page, cli, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    names = {}
    for language, code in re.findall(r"```(python|sh)\n(.*?)```", page.read_text("utf-8"), re.S):
        if language == "python":
            exec(code, names)
        for line in code.splitlines() if language == "sh" else []:
            if line.startswith("bayes ") and not line.startswith("bayes serve"):
                cli(*shlex.split(line, comments=True)[1:])


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")):
        path = page.parent / (target or page.name)
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text("utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]


PUBLIC = {
    **{name: getattr(bayes, name) for name in bayes.__all__ if name.islower()},
    **{
        f"Classifier.{name}": getattr(bayes.Classifier, name)
        for name in dir(bayes.Classifier)
        if not re.search("^_|^model_$|_request$|_routing$", name)
    },
}


@pytest.mark.filterwarnings("ignore::bayes.BayesWarning")
@pytest.mark.parametrize("name", PUBLIC)
def test_public_calls_have_an_example_that_runs(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(ROOT / "examples", "examples")
    assert ">>>" in PUBLIC[name].__doc__
    text = f"{inspect.getdoc(bayes.Classifier)}\n\n{inspect.getdoc(PUBLIC[name])}"
    names = {each: getattr(bayes, each) for each in bayes.__all__}
    example = doctest.DocTestParser().get_doctest(text, names, name, None, None)
    assert doctest.DocTestRunner().run(example).failed == 0
