"""What is done to stored answers whenever they are read. The database stays as it is."""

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
    """With what study.toml says about the analysis, and with no ILD where none is defined."""
    lists = _with_comparable_relevance(_without_false_zeros(stored, study), stored.participants)
    return with_scores(
        replace(stored, lists=lists, scores=study.scores, same_questions=study.same_questions)
    )


def _with_comparable_relevance(lists: pl.DataFrame, people: pl.DataFrame) -> pl.DataFrame:
    """Each recommender finds its own lists the most relevant, so two cannot be compared by that.

    In format 1, a list that was made from a pool and names no recommender is EASE's.
    """
    by_ease = pl.when(pl.col("pool_size").is_not_null()).then(pl.lit("ease"))
    lists = lists.with_columns(pl.col("recommender").fill_null(by_ease))
    designs = people.select("participant", pl.col("design").alias(" design"))
    lists = lists.join(designs, on="participant", how="left", maintain_order="left")
    has_one = pl.col("recommender").drop_nulls().n_unique().over(" design", "step") <= 1
    return lists.with_columns(relevance=pl.when(has_one).then("relevance")).drop(" design")


def _without_false_zeros(results: Results, study: Study) -> pl.DataFrame:
    """Format 1 may hold an ILD of 0 for a list in which only one item has data.

    Items that are all alike give 0 too, and only the catalog can tell the two apart.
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
    """The lists that have 0 under `metric` for want of a second item with data."""
    zeros = results.lists.filter(pl.col(metric) == 0)
    zeros = zeros.join(results.participants.select("participant", "design"), on="participant")
    found = []
    unknown = 0
    for [design], lists in zeros.group_by("design"):
        count_with_data = _counter(study, results.designs[str(design)]["catalog"], metric)
        for list_id, items in zip(
            lists["list_id"], lists["items"].str.json_decode(pl.List(pl.String)), strict=True
        ):
            if (count_with_data or len)(items.to_list()) < 2:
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
    """Counts a list's items that have data, if the study still has this catalog."""
    try:
        catalog = study.catalog
        if catalog.fingerprint != fingerprint:
            return None
        [ild] = build_metrics([metric], catalog)
    except UnalikeError:
        return None
    return lambda items: int(ild.has_data[catalog.item_ids.find(items)].sum())
