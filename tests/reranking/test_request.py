import math
import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pytest

import unalike
from tests import literal
from tests.builders import refused


@pytest.fixture(scope="module")
def requests(sample):
    random = np.random.default_rng(0)
    return [
        (random.permutation(sample.item_ids.values)[:300], random.random(300)) for _ in range(200)
    ]


@pytest.mark.parametrize("kind", [list, tuple, np.array, pd.Series, pl.Series])
@pytest.mark.parametrize("ids", [[1, 2, 3], ["1", "2", "3"]])
def test_ids_come_back_as_given(sample, kind, ids):
    result = unalike.Diversifier(sample, k=2, alpha=0)(kind(ids), kind([1, 3, 2]))
    assert result == ids[1:]
    assert type(result[0]) is type(ids[0])


@pytest.mark.parametrize("metric", ["binomial", "text"])
def test_threads_share_a_diversifier(sample, requests, metric):
    diversifier = unalike.Diversifier(sample, metric=metric, alpha=0.5)
    with ThreadPoolExecutor(8) as pool:
        together = list(pool.map(lambda request: diversifier(*request), requests))
    assert together == [diversifier(*request) for request in requests]


def test_it_can_be_sent_to_another_process(sample, requests):
    diversifier = unalike.Diversifier(sample, metric="text", alpha=0.5)
    sent = pickle.dumps(diversifier)
    assert len(sent) < 2000
    assert pickle.loads(sent)(*requests[0]) == diversifier(*requests[0])


@pytest.mark.parametrize(
    ("ids", "scores", "message"),
    [
        ([1, 2], [1], "2 candidates but scores of shape"),
        ([1, 2], [1, math.nan], "score at row 1 is NaN"),
        ([1, 2], ["a", "b"], "must be numbers"),
        ([1, None], [1, 2], "An id is None"),
        (np.ones((2, 2), int), [1, 2], "flat list"),
        ([[1, 2]], [1], "flat list"),
    ],
)
def test_bad_requests(sample, ids, scores, message):
    with refused(message):
        unalike.Diversifier(sample)(ids, scores)


def test_rerank_takes_plain_arrays():
    random = np.random.default_rng(0)
    scores, vectors = random.random(80), random.normal(size=(80, 16))
    vectors[scores.argmax()] = 0
    expected = literal.greedy_div(list(enumerate(scores)), literal.Ild(vectors), 10, 0.5)
    for scale in (1e-200, 1, 1e200):
        assert unalike.rerank(scores, vectors * scale, k=10, alpha=0.5).tolist() == [
            i for i, _ in expected
        ]
    assert unalike.rerank([1, 3, 2], np.zeros((3, 2)), alpha=1).tolist() == [1, 2, 0]
    assert unalike.rerank([], np.zeros((0, 2))).tolist() == []
