"""Inputs that nothing was tuned on: microseconds per list of 10, unless it says otherwise"""

import os
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import unalike
from benchmarks import data
from benchmarks.scale import with_peak_memory
from benchmarks.timing import header, row, seconds
from unalike.evaluation.measure import MEASURES
from unalike.reranking.methods import METHODS

USERS = 2000


def ragged(catalog):
    """From 1 to 1,000 candidates a user, with text ids, in no order."""
    random = np.random.default_rng(0)
    users = np.repeat(np.arange(USERS), random.integers(1, 1000, USERS))
    users = catalog.user_ids.series[users] if catalog.info.n_users else pl.Series(users)
    items = catalog.item_ids.series[random.integers(len(catalog), size=len(users))]
    frame = pl.DataFrame(
        {"user_id": users, "item_id": items, "score": random.gamma(2, size=len(users))}
    )
    return frame.cast({"user_id": str, "item_id": str}).sample(fraction=1, shuffle=True, seed=0)


def write_tag_genome(folder):
    """28M ratings of 67,000 of 85,000 films by 247,000 users; 1,084 tags for 9,700 films."""
    random, (raw, scores) = np.random.default_rng(0), (folder / name for name in ("raw", "scores"))
    for part in (raw, scores):
        part.mkdir(parents=True)
    data.generated_items(85_000).select("item_id", "title").write_ndjson(raw / "metadata.json")
    shares = 1 / (np.arange(67_000) + 100) ** 1.7
    ratings = {
        "item_id": random.choice(67_000, 28_000_000, p=shares / shares.sum()),
        "user_id": np.sort(random.integers(247_000, size=28_000_000)),
        "rating": random.integers(1, 11, 28_000_000) / 2,
    }
    pl.DataFrame(ratings).write_ndjson(raw / "ratings.json")
    tags, items = np.indices((1084, 9700)).reshape(2, -1)
    pl.DataFrame(
        {"tag": tags, "item_id": items, "score": random.random(len(tags)).round(5)}
    ).write_csv(scores / "tagdl.csv")


def run():
    catalogs = {"200 genres": unalike.prepare(items=data.generated_items(20_000, 200))}
    if folder := os.environ.get("UNALIKE_TEST_DATA"):
        catalogs["MovieTweetings"] = unalike.prepare(Path(folder, "movietweetings-100k"))
    header("catalog", "k", *METHODS)
    for name, catalog in catalogs.items():
        frame = ragged(catalog)
        for k in (10, 100):
            calls = (
                partial(unalike.diversify, frame, catalog, k=k, method=method) for method in METHODS
            )
            row(name, k, *(f"{seconds(call, 1) / USERS * 1e6:,.0f}" for call in calls))
    if folder:
        print()
        lists, test = (unalike.diversify(frame, catalog, k=k, alpha=0) for k in (10, 30))
        names = ["binomial", "ratings", "ratings_discounted", *MEASURES]
        header(*names)
        calls = (partial(unalike.measure, lists, catalog, name, test=test) for name in names)
        row(*(f"{seconds(call, 1) / USERS * 1e6:.1f}" for call in calls))
    print()
    header("`prepare`, 28M ratings in Tag Genome's layout", "time", "peak memory")
    with tempfile.TemporaryDirectory(dir=data.WORK) as scratch:
        write_tag_genome(source := Path(scratch, "genome"))
        for options in (["--no-model"], ["--min-item-ratings", 100]):
            arguments = [
                "prepare",
                source,
                *options,
                "--distances-gb",
                0,
                "--out",
                Path(scratch, "out"),
            ]
            row(" ".join(map(str, options)), *with_peak_memory(*arguments))
