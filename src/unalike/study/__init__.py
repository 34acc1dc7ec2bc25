"""What a study is: its file, its steps, its assignment, and the bots that rehearse it.

The names here are what a step type of your own needs.
"""

from unalike.study.bot import Bot, Seen
from unalike.study.lists import ListSpec
from unalike.study.records import Answer, Form, InvalidAnswersError, Page, ShownList, Variable
from unalike.study.steps.base import Step
from unalike.study.visit import Visit
from unalike.study.words import Words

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
