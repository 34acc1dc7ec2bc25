"""Fitting EASE, beside SciPy's float32 positive-definite inverse of the sparse Gram matrix"""

import numpy as np
import scipy.linalg

import unalike
from benchmarks import data
from benchmarks.timing import header, in_fresh_process, row, with_peak_memory


def run():
    header(
        "data",
        "SciPy",
        "unalike",
        "ratio",
        "peak, in items × items float32",
        "largest error in 100 users' scores, against float64",
    )
    for name in data.names():
        likes = data.catalog(name).likes()
        theirs = in_fresh_process(fit, scipy_fit, likes)[0]
        expected = scipy_fit(likes.astype(np.float64))(likes[:100])
        ours, peak, scores = in_fresh_process(fit, unalike_fit, likes)
        matrices = peak / (4 * likes.shape[1] ** 2)
        difference = np.abs(scores - expected).max()
        row(
            name,
            f"{theirs:.1f} s",
            f"{ours:.2f} s",
            f"{theirs / ours:.1f}×",
            f"{matrices:.2f}",
            f"{difference:.0e}",
        )


def fit(method, likes):
    method(likes[:50, :200])  # Imports and compilation are timed with the commands.
    fitted = []
    taken, peak = with_peak_memory(lambda: fitted.append(method(likes)))
    return taken, peak, fitted[0](likes[:100])


def unalike_fit(likes):
    return unalike.EASE(500).fit(likes).scores


def scipy_fit(likes):
    gram = (likes.T @ likes).toarray()
    gram[np.diag_indices(len(gram))] += 500
    weights = scipy.linalg.inv(gram, assume_a="pos", overwrite_a=True, check_finite=False)
    weights /= -weights.diagonal().copy()
    np.fill_diagonal(weights, 0)
    return lambda rows: rows @ weights
