import math

import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import unalike
from tests import literal
from tests.builders import genre_catalog, ratings
from unalike.diversity.binomial_tails import log_non_redundancy


def binomial(items, catalog):
    return unalike.measure(pl.DataFrame({"user_id": 1, "item_id": items}), catalog)[
        "binomial"
    ].item()


@pytest.mark.parametrize(
    ("items", "expected"),
    [
        ([0, 2], 0.825482),
        ([0, 1], 0.227140),
        ([2, 3], 0.629961),
        ([2, 4], 0.074289),
        ([5, 0], 0.476592),
        ([0, 1, 2], 0.566947),
    ],
)
def test_worked_values(items, expected):
    """The ratings make p = (a .5, b .25, c .25)."""
    catalog = genre_catalog(
        ["a", "a", "b", "c", "b", "ab"], ratings=ratings([(1, n) for n in range(4)])
    )
    assert binomial(items, catalog) == pytest.approx(expected, abs=1e-6)


def test_without_ratings_shares_are_of_items():
    assert binomial([0, 2], genre_catalog("aabc")) == pytest.approx(0.825482, abs=1e-6)


def test_a_genre_that_nobody_rated():
    catalog = genre_catalog("abb", ratings=ratings([(1, 0)]))
    assert binomial([0, 1], catalog) == 1
    assert binomial([0, 1, 2], catalog) == 0


def test_a_tail_too_thin_for_one_minus_the_cdf():
    catalog = genre_catalog("a" * 12 + "b" * 1188)
    expected = (0.01**12) ** 0.5 * 0.01**12 / (1 - 0.99**12)
    assert binomial(list(range(12)), catalog) == pytest.approx(expected, rel=1e-9, abs=0)


@given(st.integers(2, 120), st.sampled_from([2**-30, 2**-7, 0.25, 0.5, 1 - 2**-10]), st.data())
def test_tails_equal_exact_fractions(size, share, data):
    count = data.draw(st.integers(1, size - 1))
    exact = [
        literal.log_at_least(c, size, share) - literal.log_at_least(1, size, share)
        for c in (count, count + 1)
    ]
    assert log_non_redundancy(size, share, count) == pytest.approx(exact, abs=1e-9)


def test_tails_below_the_smallest_float():
    expected = 3000 * math.log(0.5)
    assert log_non_redundancy(3000, 0.5, 2999)[1] == pytest.approx(expected)
