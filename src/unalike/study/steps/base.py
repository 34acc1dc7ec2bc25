"""What every step type has."""

from collections.abc import Iterator, Sequence
from typing import Any, ClassVar

from pydantic import model_validator

from unalike.errors import UnalikeError
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.conditions import Condition
from unalike.study.forms.question_form import QuestionSet, Tailoring
from unalike.study.forms.ui_text import Words
from unalike.study.settings import Name, Settings, added
from unalike.study.steps.judgments import Judgment
from unalike.study.visit.list_spec import Between
from unalike.study.visit.lists import ListMaker
from unalike.study.visit.records import Answer, Form, Page, Variable
from unalike.study.visit.visit import Visit


class Step(Settings):
    """The base of a step type: its settings, its pages, what it records and what that means.

    The fields of a subclass are its keys in study.toml. No method has to be overridden.

    Args:
        type: The name of the step type, as in a `STEPS` table.
        id: Names the step in the export and the report. It defaults to `type`.
        title: The page's heading.
        text: Markdown that is always in view.
        instructions: Markdown for the side panel.
        show_if: A condition on earlier answers and levels. The step is skipped unless it holds.
        screen_out_if: A condition that is tested after the step. The study ends if it holds.
        shuffle_questions: Whether each person gets its questions in an order of their own.

    Attributes:
        html: A Django template for the page. If it is empty, a subclass of a built-in type has
            that type's page.
        fits_window: Whether all of a page must be in view at once.
        asks_consent: Whether its buttons are those to agree and to decline.
        ends_study: Whether it is the closing page, which comes last.
    """

    html: ClassVar[str] = ""
    fits_window: ClassVar[bool] = False
    asks_consent: ClassVar[bool] = False
    ends_study: ClassVar[bool] = False

    type: str
    id: Name
    title: str
    text: str = ""
    instructions: str = ""
    show_if: Condition = added([])
    screen_out_if: Condition = added([])
    shuffle_questions: bool = added(False)

    @model_validator(mode="before")
    @classmethod
    def _named_after_its_type(cls, table: Any) -> Any:
        return {"id": table.get("type"), **table} if isinstance(table, dict) else table

    def n_pages(self) -> int:
        """Return how many pages the step has: 1 by default."""
        return 1

    def check_order(self, earlier: Sequence["Step"]) -> None:
        """Raise ValueError if the step needs one that is not among those `earlier`."""

    def needs_likes(self, between: Between) -> bool:
        """Return whether an earlier step must ask what the person likes."""
        return False

    def factors(self) -> dict[str, list[str]]:
        """Return the levels of each factor that the step assigns with `visit.assign`."""
        return {}

    def condition_names(self, earlier: Sequence["Step"]) -> list[str]:
        """Return the conditions of its lists, in the report's order.

        `earlier` holds the steps before it. A rating can be `of` any step that names some.
        """
        return []

    def question_sets(self) -> list[QuestionSet]:
        """Return its questions from study.toml, if it has any. Conditions can name these."""
        return []

    def names_from_elsewhere(self) -> list[str]:
        """Return the earlier questions and the factors that its questions' conditions name."""
        return [name for each in self.question_sets() for name in each.names_from_elsewhere()]

    def is_empty(self, tailoring: Tailoring) -> bool:
        """Return whether the step has nothing to show this participant, and should be skipped."""
        return False

    def build(self, visit: Visit, page: Page) -> None:
        """Fill in a new page's `lists` and `content`. It is stored, and never built again."""

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        """Return what the template needs besides `step`, `page` and `words`."""
        return {}

    def act(self, action: str, visit: Visit, page: Page, form: Form) -> list[str]:
        """Return item ids for a request from within the page. Lists added to `page` are stored."""
        raise UnalikeError(f"The step {self.id!r} has no action {action!r}.")

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        """Return the answers in the `form` that was sent, or raise InvalidAnswersError."""
        return []

    def ends_as(self, answers: Sequence[Answer]) -> str | None:
        """Return a status if these answers end the study early, and otherwise None."""
        return None

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        """Return the form that `bot` sends for the page `seen`: a value or a list for each name."""
        return {}

    def variables(self) -> list[Variable]:
        """Return the codebook's line for each question that `read` records."""
        return []

    def judgments(self) -> list[Judgment]:
        """Return what its answers mean, as `Chosen`, `Positioned`, `Rated`, `Picked` or `Tallied`.

        The report, `learn` and `power` work from these. Other answers are in the export only.
        """
        return []

    def task(self) -> str:
        """Return what people are asked to do, for the methods paragraph: "rate two lists"."""
        return f"complete the step “{self.id}”" if self.variables() else ""

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        """Yield what would fail mid-study, with this list maker and these `between` factors."""
        yield from ()

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        """Yield what would spoil the results, with this list maker and these `between` factors."""
        yield from ()


def named_judgments(step: Step) -> Iterator[tuple[str, Judgment]]:
    """Yield each judgment with its name in the results: the step's id, and then `id.name`."""
    for index, judgment in enumerate(step.judgments()):
        yield (f"{step.id}.{judgment.name}" if index else step.id), judgment
