"""Measuring 100,000 lists of 10, beside RecTools' one intra-list diversity"""

import subprocess
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import unalike
from benchmarks import data
from benchmarks.timing import header, row, seconds
from unalike.diversity.features import Features, sparse_matrix

N_LISTS, K = 100_000, 10


def run():
    header("data", "RecTools, genres", "`measure`, all metrics", "ratio")
    for name in data.names():
        catalog = data.catalog(name)
        items = distinct_draws(len(catalog))
        ids = {
            "user_id": np.repeat(np.arange(N_LISTS), K),
            "item_id": catalog.item_ids.values[items],
        }
        ours = seconds(partial(unalike.measure, pl.DataFrame(ids), catalog), 3)
        theirs = rectools_seconds(catalog, items)
        count = len(unalike.supported_metrics(catalog))
        row(name, f"{theirs:.1f} s", f"{ours:.2f} s for {count}", f"{theirs / ours:.0f}×")


def distinct_draws(n_items):
    """Spread over the whole catalog, which is the worst case for the caches."""
    random = np.random.default_rng(0)
    return np.concatenate([random.choice(n_items, K, replace=False) for _ in range(N_LISTS)])


def rectools_seconds(catalog, items):
    rows, space = Features.load(catalog, "genres", stored=False)
    inputs = data.WORK / "rectools-input.npz"
    np.savez(inputs, items=items.reshape(-1, K), genres=sparse_matrix(space).toarray()[rows])
    command = [
        data.WORK / "rectools/bin/python",
        Path(__file__).with_name("rectools_ild.py"),
        inputs,
    ]
    return float(subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout)
