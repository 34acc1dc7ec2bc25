"""What a study stores of each page: the lists shown on it and the answers given."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

LIKED = "liked"  # The items of answers to this question make up a participant's profile.


@dataclass
class ShownList:
    items: list[str]  # Ids as text, in the order shown.
    titles: list[str]
    condition: str | None = None
    label: str | None = None
    options: dict[str, Any] = field(default_factory=dict)
    seed: int | None = None
    diverse: list[bool] | None = None
    scores: list[float] | None = None
    sources: list[str] | None = None  # How each item came to be there.
    metrics: dict[str, float | None] = field(default_factory=dict)
    relevance: float | None = None


@dataclass
class Answer:
    question: str
    value: float | None = None
    text: str | None = None
    slot: int | None = None  # Which of the page's lists it is about, from 0.
    item: str | None = None
    missing: str | None = None  # Why there is no value.
    passed: bool | None = None  # For an attention check.


@dataclass
class Page:
    step: str
    number: int  # Within the step, from 0.
    lists: list[ShownList] = field(default_factory=list)
    content: dict[str, Any] = field(default_factory=dict)  # Any JSON that the step wants back.
    answers: list[Answer] = field(default_factory=list)

    @classmethod
    def from_json(cls, step: str, number: int, lists: Any, content: Any, answers: Any) -> Self:
        shown = [ShownList(**fields) for fields in lists]
        return cls(step, number, shown, content, [Answer(**fields) for fields in answers])


class Variable(NamedTuple):
    """A line of the codebook."""

    question: str
    wording: str
    values: str


class Form:
    """What a browser sent."""

    def __init__(self, fields: Mapping[str, object]) -> None:
        self._fields = fields

    def many(self, name: str) -> list[str]:
        given = self._fields.get(name, ())
        values = given if isinstance(given, Sequence) and not isinstance(given, str) else [given]
        cleaned = (str(value).replace("\0", "").replace("\r\n", "\n").strip() for value in values)
        return list(dict.fromkeys(filter(None, cleaned)))

    def one(self, name: str) -> str:
        return next(iter(self.many(name)), "")

    def number(self, name: str, low: float, high: float) -> float | None:
        """None unless the field holds a number within the bounds."""
        try:
            value = float(self.one(name))
        except ValueError:
            return None
        return value if low <= value <= high else None


class InvalidAnswersError(Exception):
    """The page must be answered again. `problems` maps a field's name to what the person reads."""

    def __init__(self, problems: dict[str, str]) -> None:
        super().__init__(problems)
        self.problems = problems
