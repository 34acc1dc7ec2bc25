"""A person who answered twice is caught, whether or not a column names the lists."""

import polars as pl
import pytest

import unalike
from tests.builders import refused

# Two of the lists hold the same items, in another order.
ANSWERS = pl.DataFrame(
    [
        (f"p{person}", name, ild, 1 + (person + place) % 5)
        for person in range(6)
        for place, (name, ild) in enumerate({"top": 0.8, "bottom": 0.8, "plain": 0.2}.items())
    ],
    ["who", "list", "ild", "said"],
    orient="row",
)
COLUMNS = {"participant": "who", "answer": "said", "metrics": "ild", "resamples": 100}


@pytest.mark.parametrize("condition", [None, "list"])
@pytest.mark.parametrize("again", [slice(0, 3), slice(2, 3)])
def test_a_second_answer_is_refused_by_name(condition, again):
    assert unalike.analyze_judgments(ANSWERS, condition=condition, **COLUMNS).n == 6
    with refused("1 participant answered .*more than once.*p0"):
        unalike.analyze_judgments(
            pl.concat([ANSWERS, ANSWERS[again]]), condition=condition, **COLUMNS
        )
