"""Multi-item scales. They are outside the design, so a change applies to all answers so far."""

from collections.abc import Sequence
from typing import Annotated, Self

from pydantic import Field, model_validator

from unalike.errors import UnalikeError
from unalike.study.forms.questions import Asked
from unalike.study.settings import Name, Settings, check_distinct


class Score(Settings):
    """The mean of some questions that share a scale."""

    items: Annotated[list[Name], Field(min_length=2)]
    reversed: list[Name] = Field(default_factory=list)

    @model_validator(mode="after")
    def _reverses_its_own_items(self) -> Self:
        check_distinct("item", self.items)
        if strays := [item for item in self.reversed if item not in self.items]:
            raise ValueError(f"{strays[0]!r} is in `reversed`, but not in `items`. Add it there.")
        return self

    @property
    def signs(self) -> dict[str, int]:
        """For each item, -1 if it is reversed and otherwise 1."""
        return {item: -1 if item in self.reversed else 1 for item in self.items}

    @property
    def wording(self) -> str:
        items = (f"{item} (reversed)" if item in self.reversed else item for item in self.items)
        return f"The mean of {', '.join(items)}"

    def as_question(self, name: str, asked: Sequence[Asked]) -> Asked | None:
        """Return the score as a question, or None if `asked` lacks any of its items."""
        by_id = {question.id: question for question in asked}
        if not by_id.keys() >= set(self.items):
            return None
        if name in by_id:
            raise UnalikeError(f"scores.{name}: a question has that id. Rename the score.")
        ranges = {by_id[item].ends for item in self.items}
        if len(ranges) > 1 or None in ranges:
            raise UnalikeError(
                f"scores.{name}: its items must all be likert questions with the same number of "
                "options, or all be numbers with the same range."
            )
        return Asked(name, self.wording, bounds=ranges.pop())
