"""The types of question, by their name in study.toml."""

from typing import Annotated

from pydantic import AfterValidator, BeforeValidator, SerializeAsAny

from unalike.study.forms.questions.asked import Asked
from unalike.study.forms.questions.base import ATTENTION_CHECK, DONT_UNDERSTAND, Question
from unalike.study.forms.questions.closed import Grid, Single
from unalike.study.forms.questions.typed import Number, Text
from unalike.study.settings import check_distinct, of_type

__all__ = [
    "ATTENTION_CHECK",
    "DONT_UNDERSTAND",
    "KINDS",
    "Asked",
    "Grid",
    "Question",
    "Questions",
    "Single",
]

KINDS = {
    "likert": Single,
    "grid": Grid,
    "single": Single,
    "multiple": Single,
    "number": Number,
    "text": Text,
}


def _distinct(questions: list[Question]) -> list[Question]:
    check_distinct("question id", (part.id for question in questions for part in question.parts()))
    return questions


Questions = Annotated[
    list[
        Annotated[
            SerializeAsAny[Question],
            BeforeValidator(lambda table, info: of_type(KINDS, table, info.context)),
        ]
    ],
    AfterValidator(_distinct),
]
