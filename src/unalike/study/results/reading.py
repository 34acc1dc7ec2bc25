"""Corrections and additions to stored results. They are made on reading, not in the database."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import build_metrics
from unalike.errors import UnalikeError, counted
from unalike.runtime.progress import notices
from unalike.study.design.design import models_in
from unalike.study.folder import Study
from unalike.study.results.columns import COLUMNS
from unalike.study.results.scores import with_scores
from unalike.study.results.tables import Results


def completed(stored: Results, study: Study) -> Results:
    """Add study.toml's scores and analysis settings, and remove values that have no meaning."""
    lists = _with_comparable_relevance(_without_false_zeros(stored, study), stored.participants)
    return with_scores(
        replace(stored, lists=lists, scores=study.scores, same_questions=study.same_questions)
    )


def _with_comparable_relevance(lists: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Remove the relevance from any step whose lists come from several recommenders.

    Relevance is by a list's own recommender, so it cannot be compared between recommenders. In
    format 1, a list that was made from a pool and names no recommender came from EASE.
    """
    by_ease = pl.when(pl.col("pool_size").is_not_null()).then(pl.lit("ease"))
    lists = lists.with_columns(pl.col("recommender").fill_null(by_ease))
    designs = people.select("participant", pl.col("design").alias(" design"))
    lists = lists.join(designs, on="participant", how="left", maintain_order="left")
    has_one = pl.col("recommender").drop_nulls().n_unique().over(" design", "step") <= 1
    return lists.with_columns(relevance=pl.when(has_one).then("relevance")).drop(" design")


def _without_false_zeros(results: Results, study: Study) -> pl.DataFrame:
    """The lists, with null for each ILD that is undefined but was stored as 0.

    Format 1 may hold an ILD of 0 for a list in which only one item has data. A list of identical
    items has a true 0, and only the catalog can tell the two cases apart.
    """
    designs = [frozen["design"] for frozen in results.designs.values()]
    models = {model["name"]: PerceptionModel(**model) for model in models_in(designs)}
    others = {*COLUMNS["lists"], *models, "binomial"}
    lists = results.lists
    for metric in [name for name in lists.columns if name not in others]:
        false_zeros = _with_one_item(results, study, metric)
        sums = [name for name, model in models.items() if model.weights.get(metric)]
        columns = pl.col(metric, *(name for name in sums if name in lists))
        is_false = pl.col("list_id").is_in(false_zeros)
        lists = lists.with_columns(pl.when(~is_false).then(columns))
    return lists


def _with_one_item(results: Results, study: Study, metric: str) -> list[str]:
    """The ids of the lists that have 0 under `metric` because fewer than two items have data."""
    zeros = results.lists.filter(pl.col(metric) == 0)
    zeros = zeros.join(results.participants.select("participant", "design"), on="participant")
    found = []
    unknown = 0
    for [design], lists in zeros.group_by("design"):
        count_with_data = _counter(study, results.designs[str(design)]["catalog"], metric)
        decoded = pl.col("items").str.json_decode(pl.List(pl.String))
        for list_id, items in lists.select("list_id", decoded).rows():
            count = count_with_data(items) if count_with_data else len(items)
            if count < 2:
                found.append(list_id)
            elif count_with_data is None:
                unknown += 1
    if unknown:
        notices.warning(
            f"The value 0 under {metric!r} is kept for {counted(unknown, 'list')}. It may mean "
            "that only one item had data, and the catalog that could tell has gone or changed."
        )
    return found


def _counter(study: Study, fingerprint: str, metric: str) -> Callable[[list[str]], int] | None:
    """A function that counts a list's items with data, or None if that catalog has changed."""
    try:
        catalog = study.catalog
        if catalog.fingerprint != fingerprint:
            return None
        [ild] = build_metrics([metric], catalog)
    except UnalikeError:
        return None
    return lambda items: int(ild.has_data[catalog.item_ids.find(items)].sum())
