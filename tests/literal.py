"""The definitions, written out as slowly and plainly as they read."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations

import numpy as np


def ease(liked, l2):
    liked = np.asarray(liked, float)
    inverse = np.linalg.inv(liked.T @ liked + l2 * np.eye(liked.shape[1]))
    weights = -inverse / np.diag(inverse)
    np.fill_diagonal(weights, 0)
    return weights


class Ild:
    """`vectors` maps each item to its vector."""

    def __init__(self, vectors):
        self.vectors = vectors
        self.distance = cache(self.distance)
        self.has_data = cache(self.has_data)

    def has_data(self, item):
        return bool(np.any(self.vectors[item]))

    def distance(self, first, second):
        a, b = (np.asarray(self.vectors[item], float) for item in (first, second))
        return 1 - a @ b / math.sqrt((a @ a) * (b @ b))

    def value(self, items):
        pairs = list(combinations(items, 2))
        return math.fsum(self.distance(*pair) for pair in pairs) / len(pairs) if pairs else 0.0

    def gain(self, picked, item):
        return self.value([*picked, item]) - self.value(picked)


@cache
def log_at_least(count, size, share):
    """log P(X ≥ count) for X ~ Binomial(size, share), summed in exact fractions."""
    p = Fraction(share)
    tail = sum(math.comb(size, n) * p**n * (1 - p) ** (size - n) for n in range(count, size + 1))
    return math.log(tail.numerator) - math.log(tail.denominator) if tail else -math.inf


class Binomial:
    """`genres` maps each item to its genres, and `shares` each genre to p."""

    def __init__(self, genres, shares):
        self.genres, self.shares = genres, shares

    def has_data(self, item):
        return bool(self.genres[item])

    def log_value(self, items):
        size, counts = len(items), Counter(g for item in items for g in self.genres[item])
        coverage, non_redundancy = 0.0, 0.0
        for genre, p in self.shares.items():
            if genre not in counts:
                coverage += size * math.log(1 - p) if p < 1 else -math.inf
            elif p == 0:
                non_redundancy += 0 if counts[genre] == 1 else -math.inf
            else:
                non_redundancy += log_at_least(counts[genre], size, p) - log_at_least(1, size, p)
        return coverage / len(self.shares) + non_redundancy / len(counts)

    def value(self, items):
        return math.exp(self.log_value(items))

    def gain(self, picked, item):
        """Binomial gains tie by their logs, and d(S) is the same for all."""
        return self.log_value([*picked, item])


def genre_shares(genres, interactions):
    """The share of `interactions`, a list of items, that has each genre."""
    counts = Counter(genre for item in interactions for genre in genres[item])
    every = {genre for own in genres.values() for genre in own}
    return {genre: counts[genre] / len(interactions) for genre in every}


def ecdf(values, tolerance=0.0):
    """The average rank of each value in a dict, from 1, over their count."""
    every = np.array(list(values.values()), float)
    ranks = {}
    for key, value in values.items():
        below = np.sum(every < value - tolerance)
        tied = np.sum(every <= value + tolerance) - below
        ranks[key] = (below + (tied + 1) / 2) / len(every)
    return ranks


def greedy_div(rows, metric, k, alpha=None, diverse_items=None):
    """Algorithm 1 on rows of (item, score). Returns (item, diverse) in order of selection."""
    scores = {}
    for item, score in sorted(rows, key=lambda row: -row[1]):
        if score > -math.inf:
            scores.setdefault(item, score)
    ranked, relevance = list(scores), ecdf(scores)
    alpha = 55 / (55 + len(ranked)) if alpha is None else alpha
    picked, remaining = [], ranked.copy()
    if diverse_items is not None:
        remaining = ranked[k:]
        picked = ranked[: k - min(diverse_items, len(remaining))]
    while len(picked) < k and remaining:
        counted = [item for item in picked if metric.has_data(item)]
        gains = {item: metric.gain(counted, item) for item in remaining if metric.has_data(item)}
        diversity = ecdf(gains, 1e-6)
        totals = [alpha * diversity.get(i, 0.5) + (1 - alpha) * relevance[i] for i in remaining]
        least = max(totals) - 1e-12
        picked.append(remaining.pop(next(n for n, total in enumerate(totals) if total >= least)))
    return [(item, item not in ranked[:k]) for item in picked]
