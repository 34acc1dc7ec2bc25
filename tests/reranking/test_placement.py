from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chisquare

import unalike
from tests.builders import refused
from unalike.reranking.options import PLACEMENTS


def diverse_ranks(mask, placement, seed=0):
    placed = unalike.place(range(len(mask)), mask, placement, seed)
    return [rank for rank, item in enumerate(placed, start=1) if mask[item]]


@pytest.mark.parametrize(
    ("placement", "ranks"),
    [
        ("none", [2, 3, 7, 11]),
        ("top", [1, 2, 3, 4]),
        ("middle", [5, 6, 7, 8]),
        ("bottom", [9, 10, 11, 12]),
        ("dispersed", [3, 6, 9, 12]),
    ],
)
def test_the_papers_four_in_twelve(placement, ranks):
    assert diverse_ranks([rank in (2, 3, 7, 11) for rank in range(1, 13)], placement) == ranks


@given(st.lists(st.booleans(), max_size=20), st.sampled_from(PLACEMENTS), st.integers(0, 2**70))
def test_both_groups_keep_their_order(mask, placement, seed):
    placed = unalike.place(range(len(mask)), mask, placement, seed)
    assert sorted(placed, key=mask.__getitem__) == sorted(range(len(mask)), key=mask.__getitem__)


@given(st.lists(st.booleans(), max_size=20))
def test_the_formulas(mask):
    n, m = len(mask), sum(mask)
    assert diverse_ranks(mask, "dispersed") == [j * n // m for j in range(1, m + 1)]
    assert diverse_ranks(mask, "middle") == [(n - m) // 2 + j for j in range(1, m + 1)]


def test_random_makes_every_arrangement_as_likely():
    mask = [True, True, False, False, False]
    counts = Counter(tuple(diverse_ranks(mask, "random", seed)) for seed in range(3000))
    assert len(counts) == 10
    assert chisquare(list(counts.values())).pvalue > 0.001


def test_bad_masks():
    with refused("2 items but 1 values"):
        unalike.place("ab", [True], "top")
    with refused("True or False"):
        unalike.place("ab", ["false", "true"], "top")
