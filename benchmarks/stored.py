"""Stored distances: microseconds per list of 10 from 500 candidates, at paper size"""

from functools import partial
from itertools import product

import unalike
from benchmarks import data
from benchmarks.timing import header, row, seconds
from unalike.preparation.distances import with_distances

N_LISTS = 1000
BUDGETS = {"a twentieth": 0.05, "a quarter": 0.25}  # Of the whole matrix.


def catalogs(metric):
    whole = data.catalog(data.GENERATED)
    n_bytes = whole.arrays[f"{metric}.distances"].nbytes
    yield data.without_distances(whole)
    for share in BUDGETS.values():
        yield with_distances(data.without_distances(whole), share * n_bytes, among=[metric])
    yield whole


def run():
    candidates = data.candidates(data.GENERATED, N_LISTS)
    header("metric", "method", "none stored", *BUDGETS, "all")
    for metric in ("ratings", "latent"):
        methods = ("swap", "ecdf", "mmr", "msd")
        times = {method: [] for method in methods}
        for catalog, method in product(catalogs(metric), methods):
            options = {"k": 10, "metric": metric, "method": method}
            taken = seconds(partial(unalike.diversify, candidates, catalog, **options), 1)
            times[method].append(f"{taken / N_LISTS * 1e6:,.0f}")
        for method in methods:
            row(metric, method, *times[method])
