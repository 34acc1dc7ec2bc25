"""Compares a page that is submitted again with the answers that were stored for it."""

from collections import Counter
from collections.abc import Sequence
from copy import copy
from dataclasses import astuple

from unalike.study.steps.consent import WINDOW
from unalike.study.visit.records import LIKED, Answer, Form, InvalidAnswersError
from unalike.web.journey import Journey
from unalike.web.models import ShownPage


def contradicts_stored(journey: Journey, form: Form) -> bool:
    """Whether the form is for a page that is already answered, and has different answers."""
    answered = ShownPage.objects.filter(participant=journey.person, answered_at__isnull=False)
    stored = answered.filter(token=form.one("page")).first()
    if stored is None:
        return False
    back_then = Journey(journey.site, copy(journey.person))
    back_then.person.position = stored.position
    try:
        answers = back_then.step.read(back_then.visit, stored.page(), form, journey.design.words)
    except InvalidAnswersError:
        return True
    return _comparable(answers) != _comparable(stored.page().answers)


def _comparable(answers: Sequence[Answer]) -> Counter[tuple[object, ...]]:
    """Return the answers without their order, the window's size or where an item was picked."""
    return Counter(
        (answer.question, answer.item, answer.value)
        if answer.question == LIKED
        else astuple(answer)
        for answer in answers
        if answer.question not in WINDOW
    )
