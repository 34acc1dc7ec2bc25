"""Diversifying: microseconds per list of 8, from 500 candidates"""

from functools import partial

import unalike
from benchmarks import data
from benchmarks.numpy_baseline import reranker
from benchmarks.timing import header, row, seconds
from unalike.reranking.methods import METHODS

K, ALPHA, SAMPLE = 8, 0.1, 500


def run():
    header(
        "data",
        "metric",
        "NumPy",
        "`diversify`",
        "`Diversifier`",
        "`diversify`, none stored",
        "same lists",
    )
    for name in data.names():
        for metric in unalike.supported_metrics(data.catalog(name)):
            row(name, metric, *time_metric(name, metric, ALPHA))
    print()
    header(
        "paper size",
        "NumPy",
        "`diversify`",
        "`Diversifier`",
        "`diversify`, none stored",
        "same lists",
    )
    for metric in ("ratings", "binomial"):
        for alpha in (0.5, 0.9):
            row(f"{metric}, alpha {alpha}", *time_metric(data.GENERATED, metric, alpha))
    print()
    header("paper size, by", "`diversify`")
    for name, options in other_options().items():
        work = partial(
            unalike.diversify,
            data.candidates(data.GENERATED),
            data.catalog(data.GENERATED),
            **options,
        )
        row(name, f"{seconds(work, 1) / 10_000 * 1e6:.0f}")
    print()
    header("paper size, binomial, from", "`diversify`")
    for form, frame in other_forms(data.candidates(data.GENERATED)).items():
        taken = seconds(
            lambda frame=frame: unalike.diversify(
                frame, data.catalog(data.GENERATED), method="ecdf"
            ),
            3,
        )
        row(form, f"{taken / 10_000 * 1e6:.0f}")


def other_options():
    ones = dict.fromkeys(unalike.supported_metrics(data.catalog(data.GENERATED)), 1.0)
    return {method: {"method": method} for method in METHODS} | {
        "a model of all six metrics": {
            "method": "ecdf",
            "metric": unalike.PerceptionModel(ones, ones),
        },
    }


def other_forms(frame):
    as_text = frame.cast({"user_id": str, "item_id": str})
    return {
        "pandas": frame.to_pandas(),
        "rows sorted by score": frame.sort("user_id", -frame["score"]),
        "rows in no order": frame.sample(fraction=1, shuffle=True, seed=0),
        "ids as text": as_text,
        "ids as text, pandas": as_text.to_pandas(),
    }


def time_metric(name, metric, alpha):
    catalog, frame = data.catalog(name), data.candidates(name)
    options = {"k": K, "metric": metric, "alpha": alpha}
    sample = frame.filter(frame["user_id"] < SAMPLE)
    requests = [
        (r["item_id"].to_numpy(), r["score"].to_numpy()) for r in sample.partition_by("user_id")
    ]
    located = [(catalog.item_ids.find(ids), scores) for ids, scores in requests]
    baseline, diversifier = (
        reranker(catalog, metric, K, alpha),
        unalike.Diversifier(catalog, **options),
    )

    numpy = seconds(lambda: [baseline(*request) for request in located]) / SAMPLE
    single = seconds(lambda: [diversifier(*request) for request in requests]) / SAMPLE
    batch = (
        seconds(lambda: unalike.diversify(frame, catalog, **options)) / frame["user_id"].n_unique()
    )
    bare = data.without_distances(catalog)
    unstored = seconds(lambda: unalike.diversify(sample, bare, **options), 1) / SAMPLE
    same = sum(
        diversifier(*request) == request[0][baseline(*positions)].tolist()
        for request, positions in zip(requests, located, strict=True)
    )
    ratios = (f"{taken * 1e6:.0f} ({numpy / taken:.1f}×)" for taken in (batch, single))
    return f"{numpy * 1e6:.0f}", *ratios, f"{unstored * 1e6:,.0f}", f"{same}/{SAMPLE}"
