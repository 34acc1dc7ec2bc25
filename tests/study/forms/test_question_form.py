import json
from collections import Counter

import numpy as np
import pytest
from pydantic import TypeAdapter
from scipy import stats

from unalike.study import Bot, Form, Words
from unalike.study.design.scores import Score
from unalike.study.forms.conditions import Criterion
from unalike.study.forms.question_form import QuestionForm, Tailoring
from unalike.study.forms.questions import Questions


def form_of(*questions, **tailoring):
    tables = [{"type": "text", "text": "?"} | question for question in questions]
    parsed = TypeAdapter(Questions).validate_python(tables)
    return QuestionForm(parsed, tailoring=Tailoring(**tailoring))


def shown(form):
    return [field.part.id for group in form.groups() for field in group["fields"]]


@pytest.mark.parametrize(
    ("written", "meeting", "missing"),
    [
        ("Yes", [2, "Yes"], [1, "No"]),
        ([1, "Yes"], [1, "No"], [3, "Maybe"]),
        ({"none_of": "No"}, [2, "Yes"], [1, "No", 2, "Yes"]),
        ({"none_of": "No"}, [2, "Yes"], []),
        ({"at_least": 18, "below": 65}, [18], [65]),
        ({"above": 0, "at_most": 5}, [5], [0]),
        ({"below": 18}, [0], []),
        ({"answered": True}, [0], []),
        ({"answered": False}, [], ["text"]),
    ],
)
def test_criteria(written, meeting, missing):
    criterion = Criterion.model_validate(written)
    assert (criterion.is_met(meeting), criterion.is_met(missing)) == (True, False)
    assert Criterion.model_validate(criterion.model_dump(mode="json")) == criterion


def test_each_order_is_as_likely_and_an_anchor_stays():
    questions = [{"id": "a"}, {"id": "b", "anchored": True}, {"id": "c"}, {"id": "d"}]
    forms = (form_of(*questions, seed=seed, shuffles_questions=True) for seed in range(600))
    orders = Counter("".join(shown(form)) for form in forms)
    assert (len(orders), {order[1] for order in orders}) == (6, {"b"})
    assert stats.chisquare(list(orders.values())).pvalue > 0.01


def test_a_follow_up_stays_below_its_sources():
    answered = {"answered": True}
    questions = [
        *({"id": name} for name in "abc"),
        {"id": "x", "show_if": {"a": answered}},
        {"id": "y", "show_if": {"x": answered, "b": answered}},
    ]
    for seed in range(30):
        order = "".join(shown(form_of(*questions, seed=seed, shuffles_questions=True)))
        assert "ax" in order
        assert order.index("y") == 1 + max(order.index("x"), order.index("b"))


def test_the_stored_orders_are_those_shown_and_values_keep_their_meaning():
    options = {"type": "single", "options": list("vwxyz"), "shuffle_options": True}
    hidden = {"id": "never", "show_if": {"a": "z"}}
    form = form_of({"id": "a"} | options, hidden, {"id": "b"}, seed=1, shuffles_questions=True)
    answers = {each.question: each for each in form.read(Form({"q.a": "2"}), Words())}
    [field] = (field for group in form.groups() for field in group["fields"] if field.options)
    values = [value for value, _ in field.options]
    assert json.loads(answers["a"].option_order) == values != sorted(values)
    assert (answers["a"].value, answers["a"].text) == (2, "w")
    asked = [name for name in shown(form) if name != "never"]
    assert [answers[name].question_order for name in (*asked, "never")] == [1, 2, None]


def test_earlier_answers_settle_what_they_can_before_the_page_is_sent():
    answered = {"answered": True}
    form = form_of(
        {"id": "a"},
        {"id": "never", "show_if": {"age": {"below": 18}}},
        {"id": "nor_this", "show_if": {"never": answered}},
        {"id": "always", "show_if": [{"a": answered}, {"age": 30}]},
        {"id": "live", "show_if": {"a": answered, "age": 30}},
        earlier={"age": [30]},
    )
    scripts = {f.part.id: f.show_if for group in form.groups() for f in group["fields"]}
    assert scripts == {"a": "", "always": "", "live": '[[[{"field": "q.a", "answered": true}]]]'}


def test_bots_answer_the_items_of_a_score_consistently():
    ids = ["diversity", "alike", "taste", "misses", "unrelated"]
    form = form_of(*({"type": "number", "id": name} for name in ids))
    scores = [Score(items=items, reversed=items[1:]).signs for items in (ids[:2], ids[2:4])]
    bot = Bot(None, np.random.default_rng(0), scores=scores)
    seen = bot.random.normal(size=1000)
    answers = np.array([list(form.bot(bot, look).values()) for look in seen], float)
    correlations = stats.spearmanr(np.column_stack([seen, answers])).statistic
    # Normal variables with a correlation of r have a rank correlation of 6/π·asin(r/2).
    alike, misses = 6 / np.pi * np.arcsin(np.array([-0.8, -0.8 * 0.8]) / 2)
    assert correlations[0, 1:] == pytest.approx([1, alike, 0, 0, 0], abs=0.1)
    assert correlations[3, 4:] == pytest.approx([misses, 0], abs=0.1)
