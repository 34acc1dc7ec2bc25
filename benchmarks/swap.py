"""`swap`: its gain beside brute force, and its speed beside `ecdf` and pyversity's `msd`"""

from functools import partial
from itertools import combinations, product

import numpy as np
import pyversity

import unalike
from benchmarks import data
from benchmarks.frontier import Cell
from benchmarks.methods import in_turns, searches, text_vectors
from benchmarks.recommenders import SETS
from benchmarks.timing import header, row
from unalike.diversity.registry import build_metrics
from unalike.evaluation.measure import list_values
from unalike.reranking.swaps.worth import worth_of

USERS = 3000
SIZES = [(100, 64, 10), (100, 384, 10), (300, 384, 20), (1000, 64, 10), (1000, 768, 20)]


def batches(names):
    header("500 candidates", "metric", "k", "`ecdf`, µs", "`swap`, µs", "times as long")
    for name in names:
        catalog = data.catalog(name)
        frame = data.candidates(name, USERS)
        for metric in unalike.supported_metrics(catalog):
            for k in (10, 20) if metric in ("binomial", "text") else (10,):
                work = partial(unalike.diversify, frame, catalog, k=k, metric=metric)
                works = {method: partial(work, method=method) for method in ("ecdf", "swap")}
                for warm_up in works.values():
                    warm_up()
                ecdf, swap = (taken / USERS * 1e6 for taken in in_turns(works).values())
                row(name, metric, k, f"{ecdf:.0f}", f"{swap:.0f}", f"{swap / ecdf:.1f}")


def time_requests(requests, k):
    works = {
        "msd": lambda: [pyversity.diversify(v, s, k, "msd", 0.5) for s, v in requests],
        "swap": lambda: [unalike.rerank(s, v, k) for s, v in requests],
    }
    works["swap"]()
    return [taken / len(requests) * 1e6 for taken in in_turns(works).values()]


def single_lists():
    header("vectors", "candidates", "dimensions", "k", "`msd`, µs", "`rerank`, µs", "times faster")
    for size, width, k in SIZES:
        kinds = {"clustered": data.clustered_vectors(10_000, width)}
        if data.real_sets() and width <= 512:
            kinds["text"] = text_vectors(width)
        for kind, vectors in kinds.items():
            found = searches(vectors, size, max(4, 4000 // size))
            requests = [(scores, np.ascontiguousarray(vectors[ids])) for ids, scores in found]
            peer, ours = time_requests(requests, k)
            row(kind, size, width, k, f"{peer:.0f}", f"{ours:.0f}", f"{peer / ours:.1f}")


def share_of_the_optimum(cell, metric, n_users=150):
    """The mean over lists that could gain anything. Brute force tries every affordable list."""
    lists = np.array(list(combinations(range(cell.size), cell.k)))
    discounts = 1 / np.log2(np.arange(cell.k) + 2)
    [built] = build_metrics([metric], cell.catalog)
    chosen = cell.lists(users=slice(n_users), metric=metric, keep_duplicates=True)
    shares = []
    for items, scores, ours in zip(cell.run.items, cell.run.scores, chosen, strict=False):
        if not built.has_data[items].all():
            continue
        relevance = worth_of(scores, np.zeros(cell.size, bool), cell.k)[lists] @ discounts
        compared = np.vstack([lists[relevance >= 0.95 * relevance[0] - 1e-9], ours])
        offsets = np.arange(len(compared) + 1) * cell.k
        values = list_values(built, offsets, items[compared].ravel())
        gains = values - values[0]
        if gains.max() > 1e-6:
            shares.append(gains[-1] / gains.max())
    return np.mean(shares)


def small_cases():
    metrics = ("binomial", "genres", "factors")
    header("share of the best gain, EASE", "candidates", "k", *metrics)
    for name, (size, k) in product(SETS, [(22, 6), (18, 10)]):
        cell = Cell(name, "ease", size, k)
        row(name, size, k, *(f"{share_of_the_optimum(cell, metric):.1%}" for metric in metrics))


def run():
    if data.real_sets():
        small_cases()
        print()
    batches(data.names())
    print()
    single_lists()
