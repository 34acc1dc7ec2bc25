import pytest

from unalike.study import Answer, Form, InvalidAnswersError, Words
from unalike.study.forms.questions import KINDS

SCALE = {"options": ["no", "maybe", "yes"], "dont_understand": True}


def read(kind, settings, sent):
    question = KINDS[kind](type=kind, id="q", text="?", **settings)
    return question.read("q", Form({"q": sent}), Words())


@pytest.mark.parametrize(
    ("kind", "settings", "sent", "expected"),
    [
        ("likert", SCALE, "3", [Answer("q", 3, "yes")]),
        ("likert", SCALE, "dont_understand", [Answer("q", missing="dont_understand")]),
        ("likert", SCALE | {"pass_if": [1, 2]}, "2", [Answer("q", 2, "maybe", passed=True)]),
        ("likert", SCALE | {"pass_if": [1, 2]}, "3", [Answer("q", 3, "yes", passed=False)]),
        ("multiple", SCALE, ["1", "3"], [Answer("q", 1, "no"), Answer("q", 3, "yes")]),
        ("number", {}, "2,5", [Answer("q", 2.5)]),
        ("text", {}, "", [Answer("q", missing="skipped")]),
        ("text", {}, "<b>a</b>\r\n=1", [Answer("q", text="<b>a</b>\n=1")]),
    ],
)
def test_answers(kind, settings, sent, expected):
    assert read(kind, settings, sent) == expected


@pytest.mark.parametrize(
    ("kind", "settings", "sent"),
    [
        ("likert", SCALE, ""),
        ("likert", SCALE, "4"),
        ("single", SCALE, ["1", "2"]),
        ("number", {"max": 5}, "6"),
        ("number", {}, "nan"),
        ("number", {}, "1,000"),  # With no language to go by.
        ("text", {"max_length": 2}, "abc"),
    ],
)
def test_what_must_be_answered_again(kind, settings, sent):
    with pytest.raises(InvalidAnswersError):
        read(kind, settings, sent)
