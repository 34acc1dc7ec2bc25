"""The methods beside pyversity: how many times faster, at alpha 0.2, 0.5 and 0.8"""

import statistics
from functools import partial

import numpy as np
import polars as pl
import pyversity

import unalike
from benchmarks import data
from benchmarks.timing import header, once, row, seconds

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


def in_turns(works, budget=0.6):
    """Each work's median seconds. They take turns, so that a busy moment slows them all."""
    times = {name: [] for name in works}
    while sum(map(sum, times.values())) < budget:
        for name, work in works.items():
            times[name].append(once(work))
    return {name: statistics.median(seconds) for name, seconds in times.items()}


def compare(method, alpha, k, vectors, lists, catalog):
    """Seconds for one list by each way, and whether each of some lists is pyversity's."""
    size = len(lists[0][0])
    requests = [(scores, vectors[ids]) for ids, scores in lists[: max(1, 2000 // size)]]
    some = lists[:4] if (method, size) == ("cover", 5000) else lists
    batch = partial(unalike.diversify, tuple(map(np.array, zip(*some, strict=True))))
    batch = partial(batch, k=k, alpha=alpha, method=method)
    single = {
        "pyversity": lambda: [pyversity.diversify(v, s, k, method, alpha) for s, v in requests],
        "`rerank`": lambda: [unalike.rerank(s, v, k, alpha, method) for s, v in requests],
    }
    catalogs = {"batch": catalog, "batch, none stored": data.without_distances(catalog)}
    pairs = zip(*(work() for work in single.values()), strict=True)
    same = [np.array_equal(theirs.indices, ours) for theirs, ours in pairs]
    taken = {name: total / len(requests) for name, total in in_turns(single).items()}
    for name, source in catalogs.items():
        taken[name] = seconds(partial(batch, source), 3) / len(some)
    return taken, same


def run():
    ratios = {name: [] for name in ("`rerank`", "batch", "batch, none stored")}
    header("vectors", "candidates", "method", "pyversity, µs", *ratios, "same picks")
    for size, width, k in SIZES:
        kinds = {"text": text_vectors(width)} if data.real_sets() else {}
        for kind, vectors in (kinds | {"clustered": data.clustered_vectors(10_000, width)}).items():
            items = pl.DataFrame({"item_id": range(len(vectors))})
            catalog = unalike.prepare(items=items, vectors=vectors, distances_gb=5)
            lists = list(searches(vectors, size, 200_000 // size))
            for method in METHODS:
                results = [compare(method, a, k, vectors, lists, catalog) for a in ALPHAS]
                for name, speedups in ratios.items():
                    speedups += [taken["pyversity"] / taken[name] for taken, _ in results]
                peer = np.median([taken["pyversity"] for taken, _ in results])
                shown = (
                    " / ".join(f"{r:.1f}" for r in speedups[-len(ALPHAS) :])
                    for speedups in ratios.values()
                )
                same = [each for _, agreements in results for each in agreements]
                row(kind, size, method, f"{peer * 1e6:,.0f}", *shown, f"{sum(same)}/{len(same)}")
    for name, speedups in ratios.items():
        mean = statistics.geometric_mean(speedups)
        print(f"\n{name}: geometric mean {mean:.1f}×, least {min(speedups):.1f}×")
