"""scikit-learn's habits, without importing it until it calls."""

import functools
import sys
from copy import deepcopy
from typing import Any, Self

from bayes.errors import NotFittedError

_WEIGHTED = "fit", "partial_fit", "score"


@functools.cache
def _also(theirs: type) -> type[NotFittedError]:
    pickled = {"__reduce__": lambda error: (not_fitted, error.args)}
    return type("NotFittedError", (NotFittedError, theirs), pickled)


def not_fitted(message: str) -> NotFittedError:
    """Our error, which is scikit-learn's too if that is loaded."""
    theirs = sys.modules.get("sklearn.exceptions")
    return (_also(theirs.NotFittedError) if theirs else NotFittedError)(message)


class Estimator:
    """Its tags, and routing of `sample_weight`."""

    def __sklearn_tags__(self) -> Any:
        from sklearn.utils import ClassifierTags, InputTags, Tags, TargetTags

        inputs = InputTags(one_d_array=True, two_d_array=False, string=True, allow_nan=True)
        return Tags(
            "classifier",
            TargetTags(True),
            None,
            ClassifierTags(multi_label=True),
            input_tags=inputs,
        )

    def get_metadata_routing(self) -> Any:
        from sklearn.utils.metadata_routing import MetadataRequest

        if "_metadata_request" in vars(self):  # the name under which `clone` copies it
            return deepcopy(vars(self)["_metadata_request"])
        request = MetadataRequest(owner=type(self).__name__)
        for method in _WEIGHTED:
            getattr(request, method).add_request(param="sample_weight", alias=None)
        return request

    def _request(self, method: str, alias: bool | str | None) -> Self:
        request = vars(self)["_metadata_request"] = self.get_metadata_routing()
        getattr(request, method).add_request(param="sample_weight", alias=alias)
        return self

    def set_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """With metadata routing on, whether `fit` is to be given the weights."""
        return self._request("fit", sample_weight)

    def set_partial_fit_request(self, *, sample_weight: bool | str | None) -> Self:
        """The same for `partial_fit`."""
        return self._request("partial_fit", sample_weight)

    def set_score_request(self, *, sample_weight: bool | str | None) -> Self:
        """The same for `score`."""
        return self._request("score", sample_weight)
