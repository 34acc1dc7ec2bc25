"""The kinds of judgment that a step can yield. The report, `learn` and `power` work from these."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import ClassVar

from unalike.study.forms.questions import Asked
from unalike.study.visit.records import Page, ShownList


class Judgment:
    """Says what some of a step's answers mean, and so how they are analysed."""

    kind: ClassVar[str]  # Selects the analysis, its tests of power and its section of the report.
    is_choice: ClassVar[bool] = False

    @property
    def name(self) -> str:
        """The name that distinguishes it from the step's other judgments."""
        return self.kind

    def asked(self) -> Sequence[Asked]:
        """Return its questions. Designs are pooled only where their wording agrees."""
        return ()

    def question_ids(self) -> list[str]:
        """The id of each question that it is about."""
        return [question.id for question in self.asked()]

    def diversity_question(self, rating_id: str) -> str | None:
        """Return the id of its question on diversity, if any. In a rating that is `rating_id`."""
        return None

    def warnings(self, page: Page) -> Iterator[str]:
        """Yield the reasons why an answered page cannot be analysed as this judgment."""
        yield from ()


@dataclass(frozen=True)
class _ComparedLists(Judgment):
    question: str
    of_diversity: bool = True

    @property
    def name(self) -> str:
        return self.question

    def question_ids(self) -> list[str]:
        return [self.question]

    def diversity_question(self, rating_id: str) -> str | None:
        return self.question if self.of_diversity else None

    def warnings(self, page: Page) -> Iterator[str]:
        yield from _missing_slot_or_condition(self.question, page)


@dataclass(frozen=True)
class Chosen(_ComparedLists):
    """A participant chooses one of a page's lists. The page has one `Answer`, for that list.

    Args:
        question: The id of that answer. Its `slot` is the chosen list.
        of_diversity: Whether the question asks for the most diverse list. If it asks about
            something else, such as preference, it is reported, but `learn` and `power` ignore it.
    """

    kind = "choice"
    is_choice = True

    def warnings(self, page: Page) -> Iterator[str]:
        yield from super().warnings(page)
        if _is_answered(self.question, page) and not all(map(_has_condition, page.lists)):
            yield f"Each list to choose from in {self.question!r} needs a `condition`."


@dataclass(frozen=True)
class Positioned(_ComparedLists):
    """A person puts lists of several alphas on one continuous scale, with an `Answer` for each.

    Args:
        question: The id of those answers. A higher `value` means more diverse.
        of_diversity: Whether the scale is of diversity. If not, it is reported, but `learn` and
            `power` ignore it.
    """

    kind = "magnitude"

    def warnings(self, page: Page) -> Iterator[str]:
        yield from super().warnings(page)
        alphas = [shown.options.get("alpha") for shown in page.lists]
        if _is_answered(self.question, page) and None in alphas:
            yield f"Each list in {self.question!r} needs an alpha. Without one, declare `Rated`."


@dataclass(frozen=True)
class Rated(Judgment):
    """A person answers the same questions about each list, with an `Answer` for each.

    Args:
        questions: Those of kind "likert" or "number" are compared between the lists' conditions.
            The one with the id "diversity" also serves `learn` and `power`.
    """

    kind = "rating"

    questions: Sequence[Asked]

    def asked(self) -> Sequence[Asked]:
        return self.questions

    def diversity_question(self, rating_id: str) -> str | None:
        return rating_id if rating_id in self.question_ids() else None

    def warnings(self, page: Page) -> Iterator[str]:
        for question in self.questions:
            yield from _missing_slot_or_condition(question.id, page)


@dataclass(frozen=True)
class Picked(Judgment):
    """A person ticks items in lists, with an `Answer` of 1 or 0 for each item.

    Args:
        question: The id of those answers. The conditions are compared by picks on a page.
        questions: Any questions about a condition as a whole. Their page must name the
            condition in `content["condition"]`.
        sliders: For each condition with sliders, the starting weights of "relevance", "diversity"
            and "novelty". The sliders' answers have the ids `weight_relevance` and so on.
    """

    kind = "rounds"

    question: str
    questions: Sequence[Asked] = ()
    sliders: Mapping[str, Mapping[str, float]] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.question

    def asked(self) -> Sequence[Asked]:
        return self.questions

    def question_ids(self) -> list[str]:
        weights = dict.fromkeys(name for starts in self.sliders.values() for name in starts)
        return [self.question, *super().question_ids(), *(f"weight_{name}" for name in weights)]

    def warnings(self, page: Page) -> Iterator[str]:
        yield from _missing_slot_or_condition(self.question, page)


@dataclass(frozen=True)
class Tallied(Judgment):
    """A person answers questions, and the report counts the answers.

    Answers about a list are counted by its condition. The others are compared between groups.

    Args:
        questions: The questions, of any kind.
    """

    kind = "questionnaire"

    questions: Sequence[Asked]

    def asked(self) -> Sequence[Asked]:
        return self.questions


def _is_answered(question: str, page: Page) -> bool:
    return any(answer.question == question for answer in page.answers)


def _has_condition(shown: ShownList) -> bool:
    return shown.condition is not None


def _missing_slot_or_condition(question: str, page: Page) -> Iterator[str]:
    slots = [answer.slot for answer in page.answers if answer.question == question]
    lists = [page.lists[slot] for slot in slots if slot is not None]
    if slots and not lists:
        yield f"Each answer to {question!r} needs the `slot` of the list that it is about."
    if not all(map(_has_condition, lists)):
        yield f"Each list that is judged in {question!r} needs a `condition`."
