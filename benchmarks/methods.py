"""The methods beside pyversity: how many times faster, at alpha 0.2, 0.5 and 0.8"""

import statistics
import time
from collections import defaultdict
from functools import partial

import numpy as np
import polars as pl
import pyversity

import unalike
from benchmarks import data
from benchmarks.timing import header, row

METHODS = ("mmr", "msd", "dpp", "ssd", "cover")
SIZES = ((100, 64, 10), (500, 384, 20), (5000, 512, 50))
ALPHAS = (0.2, 0.5, 0.8)


def text_vectors(width):
    """Goodbooks' descriptions, by TF-IDF and SVD."""
    from sklearn.decomposition import TruncatedSVD
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not (file := data.WORK / "text-vectors.npy").exists():
        texts = data.catalog("goodbooks-10k").items["text"].drop_nulls()
        words = TfidfVectorizer(stop_words="english", min_df=2).fit_transform(texts)
        vectors = TruncatedSVD(512, random_state=0).fit_transform(words).astype(np.float32)
        np.save(file, vectors[vectors[:, :64].any(axis=1)])
    return np.ascontiguousarray(np.load(file)[:, :width])


def searches(vectors, size, count):
    """As a search engine gives them: the items nearest to a query, scored by their cosine."""
    units = vectors / np.linalg.norm(vectors, axis=1, keepdims=True)
    random = np.random.default_rng(0)
    for query in random.choice(len(units), count, replace=False):
        cosines = units @ units[query]
        ids = random.permutation(np.argsort(-cosines)[1 : size + 1])
        yield ids, cosines[ids]


def per_call(calls, budget=0.15):
    """The median seconds over rounds of all calls, and their results."""
    times, results = [], [calls[0]()]
    while sum(times) < budget:
        start = time.perf_counter()
        results = [call() for call in calls]
        times.append(time.perf_counter() - start)
    return statistics.median(times) / len(calls), results


def run():
    header(
        "vectors",
        "candidates",
        "method",
        "pyversity, µs",
        "`rerank`",
        "batch",
        "batch, none stored",
        "same picks",
    )
    ratios = defaultdict(list)
    for size, width, k in SIZES:
        kinds = {"text": text_vectors(width)} if data.real_sets() else {}
        for kind, vectors in (kinds | {"clustered": data.clustered_vectors(10_000, width)}).items():
            catalog = unalike.prepare(
                items=pl.DataFrame({"item_id": range(len(vectors))}), vectors=vectors
            )
            lists = list(searches(vectors, size, 100_000 // size))
            ids, scores = map(np.array, zip(*lists, strict=True))
            requests = [(own, vectors[found]) for found, own in lists[: max(1, 2000 // size)]]
            for method in METHODS:
                cells, same, peer = defaultdict(list), [], []
                for alpha in ALPHAS:
                    theirs, expected = per_call(
                        [partial(pyversity.diversify, v, s, k, method, alpha) for s, v in requests]
                    )
                    ours, picks = per_call(
                        [partial(unalike.rerank, s, v, k, alpha, method) for s, v in requests]
                    )
                    same += [
                        np.array_equal(a, b.indices) for a, b in zip(picks, expected, strict=True)
                    ]
                    peer.append(theirs)
                    cells["`rerank`"].append(theirs / ours)
                    n = 4 if (method, size) == ("cover", 5000) else len(ids)
                    for name, source in {
                        "batch": catalog,
                        "none stored": data.without_distances(catalog),
                    }.items():
                        call = partial(
                            unalike.diversify,
                            (ids[:n], scores[:n]),
                            source,
                            k=k,
                            alpha=alpha,
                            method=method,
                        )
                        cells[name].append(theirs / (per_call([call], 0.05)[0] / n))
                for name, own in cells.items():
                    ratios[name] += own
                shown = (" / ".join(f"{ratio:.1f}" for ratio in own) for own in cells.values())
                row(
                    kind,
                    size,
                    method,
                    f"{np.median(peer) * 1e6:,.0f}",
                    *shown,
                    f"{sum(same)}/{len(same)}",
                )
    for name, own in ratios.items():
        print(
            f"\n{name}: geometric mean {statistics.geometric_mean(own):.1f}×, least {min(own):.1f}×"
        )
