"""A batch of searches through `rerank`: how many times faster than a loop over pyversity"""

import statistics
from itertools import cycle, islice

import numpy as np
import pyversity

import unalike
from benchmarks import data
from benchmarks.methods import METHODS, in_turns, searches
from benchmarks.timing import header, row

SIZES = ((2000, 100, 64, 10), (200, 100, 768, 10), (100, 500, 384, 20))
ALPHA = 0.5
PEERS_QUERIES = 20  # pyversity takes as long for each, so each of its turns has the next few.


def speedups(method, k, scores, vectors):
    """With scores, with a query in their place, and with NaN for a fifth of each query's hits."""
    queries = vectors[:, 0]
    n_hits = scores.shape[1] * 4 // 5
    padded_scores, padded_vectors = scores.copy(), vectors.copy()
    padded_scores[:, n_hits:], padded_vectors[:, n_hits:] = -np.inf, np.nan
    numbers = cycle(range(len(scores)))

    def some():
        return islice(numbers, PEERS_QUERIES)

    def peer(vectors, scores):
        return pyversity.diversify(vectors, scores, k, method, ALPHA)

    def peer_by_query(vectors, query):
        lengths = np.linalg.norm(vectors, axis=1) * np.linalg.norm(query)
        return peer(vectors, vectors @ query / lengths)

    pairs = [
        (
            lambda: [peer(vectors[i], scores[i]) for i in some()],
            lambda: unalike.rerank(scores, vectors, k, ALPHA, method),
        ),
        (
            lambda: [peer_by_query(vectors[i], queries[i]) for i in some()],
            lambda: unalike.rerank(None, vectors, k, ALPHA, method, query=queries),
        ),
        (
            lambda: [peer(vectors[i, :n_hits], scores[i, :n_hits]) for i in some()],
            lambda: unalike.rerank(padded_scores, padded_vectors, k, ALPHA, method),
        ),
    ]
    for theirs, ours in pairs:
        ours()
        taken = in_turns({"theirs": theirs, "ours": ours}, budget=0.4)
        yield (taken["theirs"] / PEERS_QUERIES) / (taken["ours"] / len(scores))


def run():
    header("queries × hits × width", "k", "method", "scores", "`query`", "padded with NaN")
    ratios = []
    for n_queries, size, width, k in SIZES:
        items = data.clustered_vectors(10_000, width)
        ids, scores = map(np.array, zip(*searches(items, size, n_queries), strict=True))
        for method in METHODS:
            ratios.append(list(speedups(method, k, scores, items[ids])))
            shown = (f"{ratio:.1f}" for ratio in ratios[-1])
            row(f"{n_queries:,} × {size} × {width}", k, method, *shown)
    means = (f"{statistics.geometric_mean(column):.1f}" for column in zip(*ratios, strict=True))
    row("Geometric mean", "", "", *means)
