"""bayes merge"""

import bayes
from bayes.cli.options import DropRefinement, ModelOutput, check_model_output
from bayes.cli.results import save


def merge(models: list[str], /, *, output: ModelOutput, method: DropRefinement = None) -> None:
    """Add the counts of several models together.

    Parameters
    ----------
    models
        Model files with the same text settings.
    """
    check_model_output(output, models)
    save(bayes.merge(map(bayes.load, models), method=method), output)
