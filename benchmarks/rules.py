"""Rules: µs for one request with them, and as a multiple of one without."""

from functools import partial

import numpy as np
import pandas as pd
import polars as pl

import unalike
from benchmarks import data
from benchmarks.timing import header, once, row

K = 10
N_REQUESTS = 200
METHODS = ("swap", "ecdf")
RULES = {
    "`--max-per year=1`": {"max_per": {"year": 1}},
    "`--max-per genres=3`": {"max_per": {"genres": 3}},
    "`--min-per genres:Western=2`": {"min_per": {"genres": {"Western": 2}}},
    "`--apart genres=2`": {"apart": {"genres": 2}},
    "`--max-per year=2 --apart year=3`": {"max_per": {"year": 2}, "apart": {"year": 3}},
    "`--max-per genres=1`": {"max_per": {"genres": 1}},
    "`--max-per genres=1 -k 20`": {"max_per": {"genres": 1}, "k": 20},
}


def run():
    if "ml-latest-small" in data.real_sets():
        time_requests("ml-latest-small")
        print()
    time_groups()


def against(work, baseline, n_calls):
    """The two take turns, so that a busy machine slows both."""
    work(), baseline()
    taken, plain = np.min([(once(work), once(baseline)) for _ in range(5)], axis=0)
    return f"{taken / n_calls * 1e6:,.0f} ({taken / plain:.1f}×)"


def time_requests(name):
    catalog = data.catalog(name)
    pools = data.candidates(name, N_REQUESTS).partition_by("user_id")
    requests = [(pool["item_id"].to_numpy(), pool["score"].to_numpy()) for pool in pools]

    def serve(diversifier):
        breaches = []
        for request in requests:
            diversifier(*request, on_broken=breaches.append)
        return breaches

    header(f"{name}, 500 candidates", *METHODS, "lists that break a rule", "of those, unproven")
    for title, rules in RULES.items():
        cells = []
        for method in METHODS:
            options = {"k": rules.get("k", K), "method": method}
            ruled = partial(serve, unalike.Diversifier(catalog, **options | rules))
            plain = partial(serve, unalike.Diversifier(catalog, **options))
            cells.append(against(ruled, plain, N_REQUESTS))
        breaches = ruled()
        n_unproven = sum(not breach.proven for breach in breaches)
        row(title, *cells, f"{len(breaches)} of {N_REQUESTS}", n_unproven)


def forms_of(brands):
    names = [f"brand {brand}" for brand in brands]
    return {
        "NumPy integers": brands,
        "a list of integers": brands.tolist(),
        "pandas integers": pd.Series(brands),
        "polars integers": pl.Series(brands),
        "a list of strings": names,
        "NumPy strings": np.array(names),
        "pandas strings": pd.Series(names),
        "polars strings": pl.Series(names),
        "a list of two strings each": [[name, name[-1]] for name in names],
    }


def time_groups():
    random = np.random.default_rng(0)
    columns = {}
    for size in (100, 1000):
        vectors = data.clustered_vectors(size, 128)
        scores = np.sort(random.random(size))[::-1].copy()
        forms = forms_of(random.zipf(1.5, size) % 200)
        for method in METHODS:

            def call(vectors=vectors, scores=scores, method=method, **rules):
                for _ in range(50):
                    unalike.rerank(scores, vectors, K, method=method, **rules)

            columns[f"{method}, {size:,}"] = [
                against(partial(call, groups=groups, max_per=2), call, 50)
                for groups in forms.values()
            ]
    header("`rerank(groups=…, max_per=2)`, 128 dimensions", *columns)
    for cells in zip(forms, *columns.values(), strict=True):
        row(*cells)
