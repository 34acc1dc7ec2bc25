"""What a study is: its file, its steps, its assignment, and the bots that rehearse it.

The names exported here are those that a user's own step type needs.
"""

from unalike.extras import require_extra

require_extra("app", "A study")

from unalike.study.bots.bot import Bot, Seen
from unalike.study.forms.questions import Asked
from unalike.study.forms.ui_text import Words
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Chosen, Picked, Positioned, Rated, Tallied
from unalike.study.visit.list_spec import ListSpec
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, ShownList, Variable
from unalike.study.visit.visit import Visit

__all__ = [
    "Answer",
    "Asked",
    "Bot",
    "Chosen",
    "Form",
    "InvalidAnswersError",
    "ListSpec",
    "Page",
    "Picked",
    "Positioned",
    "Rated",
    "Seen",
    "ShownList",
    "Step",
    "Tallied",
    "Variable",
    "Visit",
    "Words",
]
