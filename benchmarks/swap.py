"""The speed of `swap`, beside `ecdf` in batch and pyversity's `msd` for one list"""

from functools import partial

import numpy as np
import pyversity

import unalike
from benchmarks import data
from benchmarks.methods import in_turns, searches, text_vectors
from benchmarks.timing import header, row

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


def run():
    batches(data.names())
    print()
    single_lists()
