"""What every step type has."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from pydantic import model_validator

from unalike.errors import UnalikeError
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Name, Settings
from unalike.study.visit.lists import Between, ListMaker
from unalike.study.visit.records import Answer, Form, Page, Variable
from unalike.study.visit.visit import Visit


class Step(Settings):
    """A step declares its settings, its pages, what it records, and how a bot answers it."""

    html: ClassVar[str] = ""  # A Django template, for a step type that a study folder adds.
    fits_window: ClassVar[bool] = False  # Whether all of a page must be in view at once.

    type: str
    id: Name
    title: str
    text: str = ""  # Markdown, always in view.
    instructions: str = ""  # Markdown, in the side panel.

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_type(cls, given: Any) -> Any:
        return {"id": given.get("type"), **given} if isinstance(given, dict) else given

    def n_pages(self) -> int:
        return 1

    def check_order(self, earlier: Sequence["Step"]) -> None:
        """Raise ValueError if the step needs one that does not come before it."""

    def factors(self) -> dict[str, list[str]]:
        """The levels of each factor that the step assigns."""
        return {}

    def build(self, visit: Visit, page: Page) -> None:
        """Fill in a new page's `lists` and `content`. It is stored, and never built again."""

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        """What the template needs besides `step`, `page` and `words`."""
        return {}

    def act(self, action: str, visit: Visit, page: Page, form: Form) -> list[str]:
        """Answer a request from within the page with item ids. Lists added to it are stored."""
        raise UnalikeError(f"The step {self.id!r} has no action {action!r}.")

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        """The answers in a form, or InvalidAnswersError."""
        return []

    def ends_as(self, answers: Sequence[Answer]) -> str | None:
        """A status, where these answers end the study early."""
        return None

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        return {}

    def variables(self) -> list[Variable]:
        return []

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        """What would fail mid-study."""
        yield from ()

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        """What would spoil the results."""
        yield from ()
