"""Measures of lists beyond the six metrics, and of all users' lists together."""

import numpy as np
from scipy.sparse import csr_array

from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.registry import taste_of
from unalike.errors import UnalikeError
from unalike.evaluation.ranked_lists import RankedLists
from unalike.runtime.arrays import Array


def novelty(listed: RankedLists) -> Array:
    """The mean of −log₂(the share of users who know the item), counting at least one."""
    catalog = listed.catalog
    if not catalog.info.n_users:
        raise UnalikeError(f"novelty needs ratings, and {catalog.label} has none.")
    surprise = -np.log2(np.maximum(catalog.popularity, 1) / catalog.info.n_users)
    means: Array = listed.totals(surprise[listed.items]) / listed.sizes
    return means


def genre_coverage(listed: RankedLists) -> Array:
    """The share of the catalog's genres that the list has."""
    known = taste_of(listed.catalog).has_data[listed.items]
    rows, space = Features.load(listed.catalog, "genres", stored=False)
    sets = sparse_matrix(space)  # type: ignore[arg-type]
    entries = (np.ones(known.sum()), (listed.owners[known], rows[listed.items[known]]))
    present = csr_array(entries, (len(listed.users), sets.shape[0])) @ sets
    shares: Array = np.diff(present.indptr) / sets.shape[1]
    return shares


def across_users(listed: RankedLists) -> dict[str, float | None]:
    """Over all of the catalog's items, in time linear in the rows.

    coverage: the share that are in some list. gini: 0 if all are shown equally often, towards 1 if
    one takes every place. entropy: of the same counts, in bits. inter_user: the mean over pairs of
    lists of 1 − |A ∩ B| / √(|A|·|B|).
    """
    n_items, n_lists = len(listed.catalog), len(listed.users)
    lists = csr_array(
        (np.ones(len(listed.items), bool), (listed.owners, listed.items)), (n_lists, n_items)
    )
    counts, sizes = np.sort(np.bincount(lists.indices, minlength=n_items)), np.diff(lists.indptr)
    if not counts.any():
        return dict.fromkeys(["coverage", "gini", "entropy", "inter_user"])
    shares = counts / counts.sum()
    total = np.bincount(
        lists.indices, np.repeat(sizes**-0.5, sizes)
    )  # Of the lists as unit vectors.
    pairs = n_lists * (n_lists - 1)
    return {
        "coverage": float(np.mean(counts > 0)),
        "gini": float(np.arange(1 - n_items, n_items, 2) @ shares / n_items),
        "entropy": float(shares[counts > 0] @ -np.log2(shares[counts > 0])),
        "inter_user": float(1 - (total @ total - n_lists) / pairs) if pairs else None,
    }
