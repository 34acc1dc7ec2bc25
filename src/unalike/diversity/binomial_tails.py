"""The tails of the binomial distribution that non-redundancy needs, in logs."""

import math

import numpy as np

from unalike.runtime.jit import inner_helper


@inner_helper
def log_non_redundancy(size: float, share: float, count: float) -> tuple[float, float]:
    """log(P(X ≥ c) / P(X ≥ 1)) for c = count and count + 1, where 1 ≤ count < size.

    Only the smaller tail is summed, relative to P(X = count), so nothing cancels or overflows.
    """
    if share <= 0:
        return (0.0 if count == 1 else -np.inf), -np.inf
    if share >= 1:
        return 0.0, 0.0
    odds = share / (1 - share)
    log_none = size * math.log1p(-share)
    log_choose = math.lgamma(size + 1) - math.lgamma(count + 1) - math.lgamma(size - count + 1)
    log_exactly = log_choose + count * math.log(odds) + log_none
    log_any = math.log(-math.expm1(log_none))
    term = 1.0
    tail = 0.0
    at = count
    if count >= size * share:
        while at < size and term > 1e-17 * tail:
            term *= odds * (size - at) / (at + 1)
            tail += term
            at += 1
        return log_exactly + math.log1p(tail) - log_any, log_exactly + math.log(tail) - log_any
    while at > 0 and term > 1e-17 * tail:
        term *= at / (odds * (size - at + 1))
        tail += term
        at -= 1
    exactly = math.exp(log_exactly)
    return math.log1p(-exactly * tail) - log_any, math.log1p(-exactly * (tail + 1)) - log_any
