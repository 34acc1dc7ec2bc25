"""What a study stores of each page: the lists shown on it and the answers given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

LIKED = "liked"  # The items of answers to this question make up a participant's profile.
NOT_ASKED = "not_asked"  # Why an answer is missing, where `show_if` hid its question.
SCREENED_OUT = "screened_out"  # The status of somebody whom a screener sent away.


@dataclass
class ShownList:
    """A list on a page. `visit.maker.make` fills in all but `condition` and `label`.

    Args:
        items: Ids as text, in the order shown.
        titles: Each item's title.
        condition: The name under which analyses compare it with other lists.
        label: What participants see it called, if not by its number.
        options: The list options that it was made with.
        seed: The seed that it was made with.
        diverse: Whether each item was added for diversity.
        scores: Each item's score from the recommender.
        sources: The sampler that drew each item, in an elicitation step.
        metrics: The list's value under each metric, or None where it has none.
        relevance: The mean relevance of its items by its own recommender, from 0 to 1.
        item_novelty: How little known its items are, from 0 to 1, if the catalog has ratings.
    """

    items: list[str]
    titles: list[str]
    condition: str | None = None
    label: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    diverse: list[bool] | None = None
    scores: list[float | None] | None = None
    sources: list[str] | None = None
    metrics: dict[str, float | None] = field(default_factory=dict)
    relevance: float | None = None
    item_novelty: float | None = None


@dataclass
class Answer:
    """One row of the export's `answers`.

    Args:
        question: The question's id, as in the codebook.
        value: The answer as a number.
        text: The answer as text, or the label of `value`.
        slot: Which of the page's lists it is about, from 0.
        item: The id of the item that it is about.
        missing: Why there is no value.
        passed: For an attention check, whether it was passed.
        question_order: Where questions or rows are shuffled, its place among those asked, from 1.
        option_order: Where options are shuffled, their values in the order shown, as JSON.
    """

    question: str
    value: float | None = None
    text: str | None = None
    slot: int | None = None
    item: str | None = None
    missing: str | None = None
    passed: bool | None = None
    question_order: int | None = None
    option_order: str | None = None


@dataclass
class Page:
    """One page of a step, as one participant saw it.

    Args:
        step: The step's id.
        number: The page's place within the step, from 0.
        lists: The lists on it, in the order shown. There are none at first.
        content: Any JSON that the step needs later. The keys "condition" and "block" are exported.
        answers: What the step's `read` returned, once the page is answered.
    """

    step: str
    number: int
    lists: list[ShownList] = field(default_factory=list)
    content: dict[str, Any] = field(default_factory=dict)
    answers: list[Answer] = field(default_factory=list)

    @classmethod
    def from_json(cls, step: str, number: int, lists: Any, content: Any, answers: Any) -> Self:
        """Return the page whose lists and answers were stored as these plain values."""
        shown = [ShownList(**fields) for fields in lists]
        return cls(step, number, shown, content, [Answer(**fields) for fields in answers])


class Variable(NamedTuple):
    """A line of the codebook.

    Args:
        question: The id that its answers carry.
        wording: What people read.
        values: What the answers' values mean.
    """

    question: str
    wording: str
    values: str


class Form:
    """What a browser sent.

    Args:
        fields: A value, or a list of them, for each field's name.
    """

    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    def many(self, name: str) -> list[str]:
        """Return the distinct, non-empty values of the field `name`, without surrounding space."""
        sent = self._fields.get(name, ())
        values = sent if isinstance(sent, Sequence) and not isinstance(sent, str) else [sent]
        cleaned = (str(value).replace("\0", "").replace("\r\n", "\n").strip() for value in values)
        return list(dict.fromkeys(filter(None, cleaned)))

    def one(self, name: str) -> str:
        """Return the first value of the field `name`, or "" if it has none."""
        return next(iter(self.many(name)), "")

    def number(self, name: str, low: float, high: float) -> float | None:
        """Return the number in the field `name`, or None unless it is from `low` to `high`."""
        try:
            value = float(self.one(name))
        except ValueError:
            return None
        return value if low <= value <= high else None


class InvalidAnswersError(Exception):
    """The page must be answered again.

    Args:
        problems: What the person reads, by the field's name. The name "" is for the whole page.
    """

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems
