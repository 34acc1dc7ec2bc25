"""A question as the analyses know it, whichever step asked it."""

from collections.abc import Sequence
from dataclasses import dataclass

from unalike.errors import check_choice

_KINDS = ("likert", "grid", "single", "multiple", "number", "text")


@dataclass(frozen=True)
class Asked:
    """A question, as the analysis of its answers needs to know it.

    Args:
        id: The `question` of its answers.
        wording: What people read.
        kind: "number" or "likert" for values on a scale, "single" or "multiple" for options
            with no order, or "text".
        options: The labels of the values 1, 2 and so on, where there is a list of them.
        bounds: The least and the greatest answer, where it is a whole number between them.
        heading: What stands above it, such as a grid's own text.
    """

    id: str
    wording: str
    kind: str = "number"
    options: Sequence[str] = ()
    bounds: tuple[float, float] | None = None
    heading: str = ""

    def __post_init__(self) -> None:
        check_choice("kind of question", self.kind, _KINDS)

    @property
    def is_on_scale(self) -> bool:
        """Whether its answers are ordered numbers."""
        return self.kind in ("likert", "grid", "number")

    @property
    def ends(self) -> tuple[float, float] | None:
        """The least and the greatest answer on its scale, where they are known."""
        if not self.is_on_scale:
            return None
        return (1, len(self.options)) if self.options else self.bounds
