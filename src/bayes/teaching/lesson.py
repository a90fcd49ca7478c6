"""All that the user has said. A category goes by its place in the list."""

from dataclasses import dataclass, field

from bayes.errors import BayesError
from bayes.labels import label_key
from bayes.messages import Message
from bayes.teaching.dealing import legible
from bayes.training.pretrained import MOST_CLASSES

MOST_CATEGORIES = MOST_CLASSES - 1  # "none" may be a class too
_SEVERAL = 0.1  # with fewer such answers, a model of rival classes is the more accurate


@dataclass(frozen=True)
class Category:
    name: str
    words: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Answer:
    text: str
    labels: list[int]  # empty if no category applies


@dataclass(frozen=True)
class Check:
    """A text drawn at random, with what the model said before it had seen the answer."""

    text: str
    guess: list[int] | None  # None if it could not tell
    confidence: float
    learned: int  # the answers that the model then had
    answer: list[int] | None  # the user's first, or None if the text was skipped


@dataclass(frozen=True)
class Lesson:
    categories: list[Category]
    none: str = "(none)"  # the label of a text that fits no category
    answers: list[Answer] = field(default_factory=list)  # the oldest first
    checks: list[Check] = field(default_factory=list)
    sample: list[str] = field(default_factory=list)  # of the file's texts

    def __post_init__(self) -> None:
        if not 1 <= len(self.categories) <= MOST_CATEGORIES:
            raise BayesError(Message("page.category_count", most=MOST_CATEGORIES))
        taken: set[str | None] = set()
        for name in (self.none, *self.names):
            if not legible([name]):
                raise BayesError(Message("page.script.name_missing"))
            if label_key(name) in taken:
                raise BayesError(Message("page.script.name_taken", name=name))
            taken.add(label_key(name))
        lists = [each.labels for each in self.answers]
        lists += [each or [] for check in self.checks for each in (check.guess, check.answer)]
        if not {place for each in lists for place in each} <= set(range(len(self.categories))):
            raise BayesError(Message("page.no_such_category"))

    @property
    def names(self) -> list[str]:
        return [category.name for category in self.categories]

    @property
    def multi_label(self) -> bool:
        """Whether the model is to give several categories a text."""
        several = sum(len(answer.labels) > 1 for answer in self.answers)
        return several >= _SEVERAL * len(self.answers) > 0

    def named(self, labels: list[int]) -> list[str]:
        return [self.categories[place].name for place in labels]
