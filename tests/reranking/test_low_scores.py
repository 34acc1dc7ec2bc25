import numpy as np
import polars as pl
import pytest

import unalike

LOWEST_FLOAT32 = np.finfo(np.float32).min


def listed(catalog, scores, **options):
    pool = pl.DataFrame({"user_id": 1, "item_id": range(1, len(scores) + 1), "score": scores})
    return unalike.diversify(pool, catalog, **options)["item_id"].to_list()


@pytest.mark.parametrize("mask", [-np.inf, float(LOWEST_FLOAT32), -3.4028235e38, -3.40282e38])
def test_only_a_mask_filters_an_item_out(sample, mask):
    assert listed(sample, [-1e300, mask, -4e38, 1.0], alpha=0) == [4, 3, 1]


def test_the_lowest_float32_in_its_own_type(sample):
    assert listed(sample, np.array([1, LOWEST_FLOAT32, 2], np.float32), alpha=0) == [3, 1]


def test_very_low_scores_give_the_list_of_ordinary_ones(sample):
    scores = -1 - np.random.default_rng(0).random(60)
    assert listed(sample, scores * 2.0**200) == listed(sample, scores)
