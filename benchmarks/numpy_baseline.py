"""Greedy_Div in vectorised NumPy, with everything precomputed that can be."""

import numpy as np
from scipy.stats import binom

from unalike.diversity.features import Features, sparse_matrix


def ecdf(values, tolerance=0.0):
    order = np.argsort(values)
    ordered, ranks = values[order], np.empty(len(values))
    below = np.searchsorted(ordered, ordered - tolerance, "left")
    ranks[order] = (below + np.searchsorted(ordered, ordered + tolerance, "right") + 1) / 2
    return ranks / len(values)


def greedy(gains, has_data, scores, k, alpha):
    order = np.argsort(-scores, kind="stable")
    relevance = (1 - alpha) * ecdf(scores)[order]
    remaining, picks, steps = has_data[order], [], gains(order)
    for _ in range(k):
        gain = steps.send(picks[-1] if picks else None)
        diversity = np.full(len(scores), 0.5)
        diversity[remaining] = ecdf(gain[remaining], 1e-6)
        totals = alpha * diversity + relevance
        totals[picks] = -1
        picks.append(np.argmax(totals >= totals.max() - 1e-12))
        remaining[picks[-1]] = False
    return order[picks]


def ild_reranker(catalog, metric, k, alpha):
    rows, distances = catalog.arrays[f"{metric}.rows"], catalog.arrays[f"{metric}.distances"]

    def gains(candidates):
        sums, size = np.zeros(len(candidates)), 0
        while True:
            pick = yield sums / max(1, size * (size + 1) / 2)
            if candidates[pick] >= 0:
                sums += distances[candidates[pick]][candidates]
                size += 1

    def rerank(items, scores):
        candidates = rows[items]
        return greedy(lambda order: gains(candidates[order]), candidates >= 0, scores, k, alpha)

    return rerank


def binomial_reranker(catalog, k, alpha):
    rows, space = Features.load(catalog, "genres", stored=False)
    genres = sparse_matrix(space).toarray()[rows].astype(float) * (rows >= 0)[:, None]
    shares = catalog.popularity @ genres / catalog.popularity.sum()
    sizes, counts = np.arange(1, k + 1)[:, None, None], np.arange(k + 2)[:, None]
    table = binom.logsf(counts - 1, sizes, shares) - binom.logsf(0, sizes, shares)
    table[:, 0] = 0
    log_absent, axis = np.log1p(-shares), np.arange(len(shares))

    def gains(candidates):
        count, size = np.zeros(len(shares), int), 0
        while True:
            absent = count == 0
            now, more = table[size, count, axis], table[size, count + 1, axis]
            change, new, cover = np.stack([more - now, absent, absent * log_absent]) @ candidates.T
            coverage = (absent @ log_absent - cover) * (size + 1) / len(shares)
            pick = yield coverage + (now.sum() + change) / np.maximum(1, (~absent).sum() + new)
            count += candidates[pick].astype(int)
            size += candidates[pick].any()

    def rerank(items, scores):
        return greedy(lambda order: gains(genres[items[order]]), rows[items] >= 0, scores, k, alpha)

    return rerank


def reranker(catalog, metric, k, alpha):
    if metric == "binomial":
        return binomial_reranker(catalog, k, alpha)
    return ild_reranker(catalog, metric, k, alpha)
