"""Large catalogs: 64 numbers and 1 to 4 of 19 genres an item, 10,000 users' own candidates"""

import logging
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import unalike
from benchmarks import data
from benchmarks.timing import header, in_fresh_process, once, row, seconds, with_peak_memory


def run():
    header(
        "items",
        "`prepare`",
        "its peak memory",
        "on disk",
        "opening",
        "per list, text",
        "per list, binomial",
    )
    for n_items in (250_000, 1_000_000):
        row(f"{n_items:,}", *in_fresh_process(time_size, n_items))


def time_size(n_items):
    logging.getLogger("unalike").setLevel("ERROR")
    items, vectors = data.generated_items(n_items), data.clustered_vectors(n_items, 64)
    random = np.random.default_rng(0)
    frame = pl.DataFrame(
        {
            "user_id": np.repeat(np.arange(10_000), 500),
            "item_id": random.integers(n_items, size=5_000_000),
            "score": random.random(5_000_000),
        }
    )
    unalike.prepare(items=items[:10], vectors=vectors[:10])
    with tempfile.TemporaryDirectory() as parent:
        folder = Path(parent, "large.catalog")
        taken, peak = with_peak_memory(
            lambda: unalike.prepare(items=items, vectors=vectors, out=folder)
        )
        size = sum(file.stat().st_size for file in folder.iterdir())
        opening, catalog = once(lambda: unalike.Catalog.load(folder)), unalike.Catalog.load(folder)
        diversify = partial(unalike.diversify, frame, catalog, method="ecdf")
        per_list = [
            f"{seconds(partial(diversify, metric=metric)) * 100:.0f} µs"
            for metric in ("text", "binomial")
        ]
    return (
        f"{taken:.1f} s",
        f"{peak / 1e6:.0f} MB",
        f"{size / 1e6:.0f} MB",
        f"{opening * 1e3:.0f} ms",
        *per_list,
    )
