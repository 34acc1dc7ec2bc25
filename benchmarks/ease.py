"""Fitting EASE, beside SciPy's float32 positive-definite inverse of the sparse Gram matrix"""

import numpy as np
import scipy.linalg
from scipy.sparse import csr_array, eye_array
from scipy.sparse.linalg import cg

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


def run_large(size=40_000):
    """`python -m benchmarks.ease`. It has no baseline, since SciPy can crash at this size."""
    items = np.random.default_rng(0).integers(size, size=5 * size)
    likes = csr_array((np.ones(len(items), np.float32), (np.arange(size).repeat(5), items)))
    taken, peak, scores = in_fresh_process(fit, unalike_fit, likes)
    # One column of B, from the definition and by another way of solving.
    item = likes[[0]].indices[0]
    gram = likes.T.astype(np.float64) @ likes + 500 * eye_array(size)
    column = cg(gram, np.arange(size) == item, rtol=1e-12)[0]
    weights = np.where(np.arange(size) == item, 0, -column / column[item])
    error = np.abs(scores[:, item] - likes[:100] @ weights).max()
    header("items and users", "unalike", "peak", "largest error in one item's scores")
    row(f"{size:,}", f"{taken:.0f} s", f"{peak / 1e9:.1f} GB", f"{error:.0e}")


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


if __name__ == "__main__":
    run_large()
