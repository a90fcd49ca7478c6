"""bayes merge"""

from pathlib import Path

import bayes
from bayes.cli.options import DropSvm, ModelOutput, check_model_output
from bayes.cli.results import save


def merge(models: list[str], /, *, output: ModelOutput, method: DropSvm = None) -> None:
    """Add the counts of several models together.

    Parameters
    ----------
    models
        Model files, or globs, with the same text settings.
    """
    from bayes.files.inputs import matching

    paths = [path for name in models for path in matching(name) or [Path(name)]]  # for Windows
    check_model_output(output, paths)
    save(bayes.merge(map(bayes.load, paths), method=method), output)
