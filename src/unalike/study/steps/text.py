"""A page to read."""

from unalike.study.steps.base import Step


class Text(Step):
    text: str
