"""The definitions, written out as slowly and plainly as they read."""

import math
from collections import Counter
from fractions import Fraction
from functools import cache
from itertools import combinations, pairwise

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


def genre_spread(genres, items):
    shares = Counter()
    for item in (known := [item for item in items if genres[item]]):
        shares.update(dict.fromkeys(genres[item], 1 / len(genres[item]) / len(known)))
    return shares


def miscalibration(wanted, listed):
    return sum(w * math.log(w / (0.99 * listed[g] + 0.01 * w)) for g, w in wanted.items())


def method_totals(method, scores, vectors, picked, alpha, scale=True, history=(), window=None):
    """What each candidate is worth as the next pick. `scores` maps item to score."""
    every = np.array(list(scores.values()), float)
    z = {i: (r - every.mean()) / (every.std() or 1) for i, r in scores.items()}
    if scale:
        scores = {
            i: (r - every.min()) / np.ptp(every) if np.ptp(every) else 1 for i, r in scores.items()
        }
    units = {i: np.array(v, float) / np.linalg.norm(v) for i, v in enumerate(vectors) if np.any(v)}
    genres = [set(np.flatnonzero(vector)) for vector in vectors]
    wanted = genre_spread(genres, history) or genre_spread(genres, scores)
    candidates = [item for item in scores if item in units]

    def likeness(a, b):
        return min(1, max(0, round(units[a] @ units[b], 12)))

    def residual(vector, earlier, extend):
        """After Gram–Schmidt, against the last `window` directions."""
        directions = []
        for own in [*(extend(units[item]) for item in earlier), extend(vector)]:
            left = own - sum((own @ d) * d for d in directions[-(window or len(earlier) + 1) :])
            directions.append(left / np.linalg.norm(left) if left @ left > 1e-5 else 0 * left)
        return left @ left if left @ left > 1e-5 else 0

    def probability(item, genre):
        mass = {i: r - min(0, *scores.values()) for i, r in scores.items()}
        total = sum(mass[other] for other in candidates if genre in genres[other])
        return mass[item] / total if total and genre in genres[item] else 0

    def gain(item, earlier):
        if method == "mmr":
            return -max((likeness(item, other) for other in earlier), default=0)
        if method == "msd":
            return sum(1 - units[item] @ units[other] for other in earlier)
        if method == "dpp":
            return math.log(left) if (left := residual(units[item], earlier, lambda v: v)) else -1e4
        if method == "ssd":
            return math.sqrt(residual(units[item], earlier, lambda v: np.append(v, 1)))
        if method == "cover":
            covered = {j: sum(likeness(j, other) for other in earlier) for j in candidates}
            return sum(math.sqrt(c + likeness(item, j)) - math.sqrt(c) for j, c in covered.items())
        if method == "xquad":
            unmet = {
                g: w * math.prod(1 - probability(j, g) for j in earlier) for g, w in wanted.items()
            }
            return sum(w * probability(item, genre) for genre, w in unmet.items())
        return -miscalibration(wanted, genre_spread(genres, [*earlier, item]))

    earlier = [item for item in picked if item in units]
    gains = {item: gain(item, earlier) for item in candidates if item not in picked}
    middle, weight = np.median(list(gains.values()) or [0]), alpha
    if method == "xquad" or (method == "cover" and scale):
        weight /= max((gain(item, []) for item in candidates), default=0) or 1
    if method == "dpp":
        scores, weight = {item: 2 * value for item, value in z.items()}, alpha > 0
    relevance = z if method == "ssd" else scores
    return {
        item: (1 - alpha) * relevance[item] + weight * gains.get(item, middle)
        for item in scores
        if item not in picked
    }


def worth(scores, k):
    """What `swap` takes each of some falling scores to be worth, as docs/methods.md defines it."""
    n_gaps = max(40, 2 * k)
    spacings = [rank * (a - b) for rank, (a, b) in enumerate(pairwise(scores[: n_gaps + 1]), 1)]
    usual = sorted(spacings)[:-2] if len(spacings) >= 4 else spacings
    unit = max(np.mean(usual), np.mean(spacings) / 1000) if any(spacings) else 1e-300
    anchor = scores[min(k, len(scores)) - 1]
    values, cliffs = [], 0
    for above, score in enumerate(scores):
        z = (score - anchor) / unit
        if z < 0:
            cliffs += max(0, (scores[above - 1] - score) / unit - 10 / min(above, n_gaps + 1))
        values.append(1 + 0.45 * z if z >= 0 else math.exp(0.7 * z) - 0.45 * cliffs)
    return np.array(values)


def discounted(values):
    return sum(value / math.log2(rank + 1) for rank, value in enumerate(values, 1))
