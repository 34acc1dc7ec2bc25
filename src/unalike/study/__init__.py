"""What a study is: its file, its steps, its assignment, and the bots that rehearse it.

The names here are what a step type of your own needs.
"""

from unalike.study.bots.bot import Bot, Seen
from unalike.study.forms.ui_text import Words
from unalike.study.steps.base import Step
from unalike.study.visit.lists import ListSpec
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, ShownList, Variable
from unalike.study.visit.visit import Visit

__all__ = [
    "Answer",
    "Bot",
    "Form",
    "InvalidAnswersError",
    "ListSpec",
    "Page",
    "Seen",
    "ShownList",
    "Step",
    "Variable",
    "Visit",
    "Words",
]
