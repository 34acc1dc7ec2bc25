"""Measures of lists beyond the six metrics, and of all users' lists together."""

import numpy as np
from scipy.sparse import csr_array

from unalike.diversity.features import Features, sparse_matrix
from unalike.diversity.registry import taste_of
from unalike.errors import UnalikeError
from unalike.evaluation.ranked_lists import RankedLists
from unalike.runtime.arrays import Array


def novelty(lists: RankedLists) -> Array:
    """The mean of −log₂(the share of users who interacted with the item, counting at least one)."""
    catalog = lists.catalog
    if not catalog.info.n_users:
        raise UnalikeError(f"novelty needs ratings, and {catalog.label} has none.")
    surprise = -np.log2(np.maximum(lists.padded(catalog.popularity, 0), 1) / catalog.info.n_users)
    means: Array = lists.totals(surprise[lists.items]) / lists.sizes
    return means


def genre_coverage(lists: RankedLists) -> Array:
    """The share of the catalog's genres that the list has."""
    rows = lists.padded(taste_of(lists.catalog).scorer().rows, -1)
    known = rows[lists.items] >= 0
    space = Features.load(lists.catalog, "genres", stored=False).space
    sets = sparse_matrix(space)  # type: ignore[arg-type]
    entries = (np.ones(known.sum()), (lists.owners[known], rows[lists.items[known]]))
    present = csr_array(entries, (len(lists.users), sets.shape[0])) @ sets
    shares: Array = np.diff(present.indptr) / sets.shape[1]
    return shares


def across_users(lists: RankedLists) -> dict[str, float | None]:
    """Measure all the lists together, in time linear in their rows.

    The items are the catalog's, plus any others in the call's tables.

    - coverage is the share of items that appear in some list.
    - gini is the Gini index of how often each item is listed.
    - entropy is the entropy of the same counts, in bits.
    - inter_user is the mean over pairs of lists of 1 − |A ∩ B| / √(|A|·|B|).
    """
    from scipy.special import entr  # Only summaries pay for this import.

    n_items = len(lists.roster)
    n_lists = len(lists.users)
    ones = np.ones(len(lists.items), bool)
    members = csr_array((ones, (lists.owners, lists.items)), shape=(n_lists, n_items))
    counts = np.sort(np.bincount(members.indices, minlength=n_items))
    sizes = np.diff(members.indptr)
    if not counts.any():
        return dict.fromkeys(["coverage", "gini", "entropy", "inter_user"])
    shares = counts / counts.sum()
    # The sum of the lists as unit vectors.
    total = np.bincount(members.indices, np.repeat(sizes**-0.5, sizes))
    pairs = n_lists * (n_lists - 1)
    return {
        "coverage": float(np.mean(counts > 0)),
        "gini": float(np.arange(1 - n_items, n_items, 2) @ shares / n_items),
        "entropy": float(entr(shares).sum() / np.log(2)),
        "inter_user": float(1 - (total @ total - n_lists) / pairs) if pairs else None,
    }
