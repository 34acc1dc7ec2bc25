"""A study's results from answers that a caller makes up. It needs no catalog and no bots."""

from datetime import UTC, datetime
from functools import partial

from unalike.study.design.design import Design
from unalike.study.design.scores import Score
from unalike.study.results.scores import with_scores
from unalike.study.results.tables import StoredPage, tabulate
from unalike.study.settings import of_type
from unalike.study.steps import STEPS
from unalike.study.visit.records import Answer, Page, ShownList

_CONTEXT = {"step_types": STEPS, "scales": {}}
_NOW = datetime(2000, 1, 1, tzinfo=UTC)


def likert(name, text="?", points=5):
    return {"type": "likert", "id": name, "text": text, "options": list("abcdefg"[:points])}


def step(kind, conditions=(), **keys):
    if conditions:
        keys["conditions"] = {name: {} for name in conditions}
    return {"type": kind, "title": "?", **keys}


def rating_page(conditions, items=None, genres=None, **answers):
    """Each keyword is a question, with an answer for each list. `items` names each list's set."""
    lists = [ShownList([], [], condition) for condition in conditions]
    for slot, shown in enumerate(lists):
        shown.items = [str(items[slot])] if items is not None else []
        shown.label = genres[slot] if genres is not None else None
    given = [
        Answer(question, float(value), slot=slot)
        for question, values in answers.items()
        for slot, value in enumerate(values)
    ]
    return Page("rating", 0, lists, answers=given)


def choice_page(conditions, chosen, relevances=None):
    lists = [
        ShownList([], [], condition, relevance=float(relevance))
        for condition, relevance in zip(
            conditions, relevances or [1] * len(conditions), strict=True
        )
    ]
    return Page("choice", 0, lists, answers=[Answer("chosen", 1, slot=conditions.index(chosen))])


def questionnaire_page(**answers):
    given = [
        Answer(question, missing="skipped") if value is None else Answer(question, float(value))
        for question, value in answers.items()
    ]
    return Page("questionnaire", 0, answers=given)


def results_from(steps, people, name="s", between=None, scores=None, same_questions=False):
    """Each of `people` is a pair: their level of each factor, and their pages.

    A list with no items is given an item that no other list has, as if it were personalised.
    """
    table = {
        "title": name,
        "between": {
            key: {level: {} for level in levels} for key, levels in (between or {}).items()
        },
        "steps": [step("elicitation"), *steps, step("finish")],
    }
    design = Design.model_validate(table, context=_CONTEXT)
    rows, stored = [], []
    for number, (levels, pages) in enumerate(people):
        person = f"{name}-{number}"
        status = {"status": "finished", "excluded": False, "design": name}
        rows.append({"participant": person, "conditions": levels, **status})
        for position, page in enumerate(pages):
            for slot, shown in enumerate(page.lists):
                shown.items = shown.items or [f"{person}-{position}-{slot}"]
            stored.append(StoredPage(person, position, page.step, page, _NOW, _NOW, 0))
    frozen = {
        "design": design.model_dump(mode="json"),
        "codebook": design.codebook(),
        "catalog": "",
    }
    parse_step = partial(of_type, STEPS, context=_CONTEXT)
    results = tabulate(rows, stored, {name: frozen}, True, parse_step, with_items=False)
    results.scores = {key: Score(**score) for key, score in (scores or {}).items()}
    results.same_questions = same_questions
    return with_scores(results)
