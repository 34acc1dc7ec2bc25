"""Fills the kernel cache ahead of time, by using each combination that needs its own code."""

import os
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import polars as pl

from unalike.catalog import Catalog, as_catalog
from unalike.diversity.features import Features
from unalike.diversity.ild import Ild
from unalike.errors import UnalikeError, check_choice
from unalike.evaluation.measure import measure
from unalike.preparation.prepare import prepare
from unalike.reranking.api.recommend import recommend
from unalike.reranking.api.request import Diversifier
from unalike.reranking.methods import METHODS
from unalike.reranking.planning import make_plan
from unalike.runtime import kernel_cache
from unalike.runtime.files import cache_folder
from unalike.runtime.processors import level_name, runnable_levels
from unalike.runtime.progress import notices, task
from unalike.runtime.threads import thread_count

_STORED = "stored"  # Stands for any metric whose distances the catalog stores.
# For each kind of method, one metric for each data layout: dense, sparse, factored and so on.
_METRICS = {
    "gains": ["text", "genres", "latent", "price", _STORED, "binomial"],
    "distances": ["text", "genres", "latent", "price", _STORED],
    "genres": ["genres"],
}
_MOST_WORKERS = 8  # Each takes about 0.5 GB.


def precompile(
    methods: Sequence[str], level: str | None, catalog: Path | None, metrics: Sequence[str]
) -> Path:
    """Compile for a processor level, and return the folder that holds the code.

    `metrics` are further metrics of `catalog` to compile for, such as perception models.
    """
    for method in methods:
        check_choice("method", method, METHODS)
    if bool(catalog) != bool(metrics):
        raise UnalikeError("Give `catalog` and `metric` together.")
    level = level or runnable_levels()[0]
    check_choice("processor level", level, runnable_levels())
    folder = kernel_cache.kernel_folder(_root(), level_name(level))
    ways = _ways(methods or list(METHODS), catalog, metrics)

    # numba reads these when a worker imports it.
    os.environ.update(NUMBA_CPU_NAME=level, NUMBA_CPU_FEATURES="")
    workers = min(thread_count(), _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, get_context("spawn"), _start_worker, (folder,))
    try:
        with task("Compiling", len(ways) + 1) as advance:
            jobs = [pool.submit(_use_the_rest), *(pool.submit(_make_list, *way) for way in ways)]
            for job in jobs:
                job.result()
                advance(1)
    finally:
        pool.shutdown(cancel_futures=True)
    return folder


def _root() -> Path:
    """Choose the cache. The installation is preferred, since another user may run the image."""
    roots = [kernel_cache.INSTALLATION_FOLDER, cache_folder()]
    if os.environ.get("UNALIKE_CACHE_DIR"):
        del roots[0]
    for root in roots:
        try:
            root.mkdir(parents=True, exist_ok=True)
        except OSError:
            continue
        if os.access(root, os.W_OK):
            return root
    raise UnalikeError(f"Cannot write {roots[-1]}. Set UNALIKE_CACHE_DIR to a writable folder.")


def _ways(
    methods: Sequence[str], catalog: Path | None, metrics: Sequence[str]
) -> list[tuple[Any, ...]]:
    """The arguments for each `_make_list`. Those with rules come last, to reuse their search."""
    # This also checks the names now, and not after minutes of compiling.
    plans = {name: make_plan(as_catalog(catalog), {"metric": name}) for name in metrics}
    with_distances = [name for name, plan in plans.items() if isinstance(plan.metric, Ild)]
    ways: list[tuple[Any, ...]] = []
    for has_rules, method in product([False, True], methods):
        needs = METHODS[method].needs
        ways += [(None, metric, method, has_rules) for metric in _METRICS[needs]]
        usable = {"gains": metrics, "distances": with_distances}.get(needs, [])
        ways += [(catalog, metric, method, has_rules) for metric in usable]
    return ways


def _start_worker(folder: Path) -> None:
    kernel_cache.keep_only_in(folder)
    notices.setLevel("ERROR")


def _make_list(folder: Path | None, metric: str, method: str, has_rules: bool) -> None:
    catalog = _tiny_catalog(metric == _STORED) if folder is None else as_catalog(folder)
    rules: Any = {"max_per": {"item_id": 1}} if has_rules else {}
    Diversifier(catalog, metric="text" if metric == _STORED else metric, method=method, **rules)


def _use_the_rest() -> None:
    """Compile the kernels that belong to no method: the rules, placement, EASE and the measures."""
    Features.of_rows(np.ones((1, 1)))
    for stored in (False, True):
        catalog = _tiny_catalog(stored)
        lists = recommend(catalog, k=4, metric="genres", placement="top", apart={"genres": 2})
        measure(lists, catalog, test=lists.select("user_id", "item_id"))


@cache
def _tiny_catalog(with_distances: bool) -> Catalog:
    """A catalog for compiling. With fewer users than items, its EASE model is factored."""
    random = np.random.default_rng(0)
    users, liked = np.nonzero(random.random((8, 40)) < 0.4)
    return prepare(
        ratings=pl.DataFrame({"user_id": users, "item_id": liked}),
        items=pl.DataFrame({"item_id": range(40), "genres": list("abcd") * 10, "price": range(40)}),
        vectors=random.normal(size=(40, 8)),
        distances_gb=float(with_distances),
    )
