"""How time grows with the candidates: microseconds for one list through `rerank`"""

from functools import partial

import numpy as np

import unalike
from benchmarks import data
from benchmarks.timing import header, row, seconds

METHODS = ("swap", "ecdf", "mmr", "msd", "dpp", "ssd")
SIZES = (100, 1_000, 10_000, 100_000)
WIDTH = 64


def requests(size):
    """Unsorted scores. There are many requests, so that the processor cannot learn one by heart."""
    random = np.random.default_rng(size)
    count = max(3, 100_000 // size // 5)
    return [
        (random.gamma(2, size=size), data.clustered_vectors(size, WIDTH, seed))
        for seed in range(count)
    ]


def rerank_all(requests, k, method):
    for scores, vectors in requests:
        unalike.rerank(scores, vectors, k, method=method)


def run():
    by_size = [requests(size) for size in SIZES]
    header("method", "k", *(f"{size:,} candidates" for size in SIZES))
    for k in (10, 50):
        for method in METHODS:
            times = (seconds(partial(rerank_all, each, k, method)) / len(each) for each in by_size)
            row(method, k, *(f"{taken * 1e6:,.0f}" for taken in times))
