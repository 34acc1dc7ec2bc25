"""Compares one person's diversified list with the most relevant list of the same length."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from unalike.catalog import Catalog
from unalike.errors import counted
from unalike.evaluation.measure import MEASURES, measure
from unalike.reranking.options import RULES, completed
from unalike.reranking.rules.breaches import Breach
from unalike.reranking.swaps.worth import worth_in_lists
from unalike.runtime.arrays import frozen
from unalike.runtime.progress import recorded_warnings
from unalike.web.explorer.sources import ONE_LIST, Subject

_MOST_RANKED = 10_000  # The longest list that the library makes.
_ROUNDING = 1e-9


class Measure(NamedTuple):
    name: str
    before: float | None
    after: float | None

    @property
    def change(self) -> float | None:
        """The difference between the two values as they are shown, to three decimals."""
        if self.before is None or self.after is None:
            return None
        return round(round(self.after, 3) - round(self.before, 3), 3)


class Comparison(NamedTuple):
    ranked: pl.DataFrame  # The candidates, with the most relevant first.
    k: int
    diverse: pl.DataFrame
    relevance_kept: float | None
    notices: list[str]

    @property
    def plain(self) -> pl.DataFrame:
        return self.ranked.head(self.k)


def compare(subject: Subject, options: Mapping[str, Any], plain_metric: str) -> Comparison:
    """`plain_metric` only satisfies the library, since a list at alpha 0 does not depend on it."""
    breaches: list[Breach] = []
    with recorded_warnings() as warnings:
        diverse = subject.make_list(**options, on_broken=breaches.append)
    ranked = subject.make_list(
        k=min(subject.n_candidates, _MOST_RANKED),
        method="swap",
        metric=plain_metric,
        alpha=0,
        seed=options.get("seed"),  # The model's candidates are partly drawn at random.
    )
    kept = relevance_kept(ranked, diverse, options["k"])
    notices = [*subject.notices, *warnings, *map(str, breaches)]
    notices += _surprises(completed(options), len(ranked), diverse, kept)
    return Comparison(ranked, options["k"], diverse, kept, notices)


def relevance_kept(ranked: pl.DataFrame, diverse: pl.DataFrame, k: int) -> float | None:
    """The list's R = Σ worth / log₂(rank + 1), as a share of the plain list's.

    This is the relevance that `max_loss` limits. A pin that is not a candidate is worth 0.
    """
    if ranked.is_empty():
        return None
    offsets = frozen([0, len(ranked)], np.int64)
    items = frozen(np.arange(len(ranked)), np.int32)
    worth = worth_in_lists(offsets, items, frozen(ranked["score"].to_numpy(), np.float64), k)
    worth_by_id = dict(zip(ids_of(ranked), worth, strict=True))

    def relevance(listed: pl.DataFrame) -> float:
        values = [worth_by_id.get(item_id, 0) for item_id in ids_of(listed)]
        return float(np.sum(values / np.log2(np.arange(len(values)) + 2)))

    return relevance(diverse) / relevance(ranked.head(k))


def measures_of(
    comparison: Comparison, catalog: Catalog, metrics: Mapping[str, Any]
) -> list[Measure]:
    """Both lists by each of the metrics, which are given by the names to show."""
    # `measure` refuses a table whose items are mostly new to the catalog, as a short list's may
    # be. So the plain list is given as all the candidates, and `k` cuts it.
    sides = {"plain": comparison.ranked, "diverse": comparison.diverse}
    frames = [
        rows.with_columns(pl.col("item_id").cast(pl.String), user_id=pl.lit(side))
        for side, rows in sides.items()
    ]
    lists = pl.concat(frames, how="vertical_relaxed")
    # A column such as "novelty" must not be taken for the measure of that name.
    renamed = {name: f"{name} column" for name in MEASURES if name in lists}
    chosen = [renamed.get(name, metric) for name, metric in metrics.items()]
    values = dict.fromkeys(sides, [None] * len(metrics))
    if len(lists):
        measured = measure(lists.rename(renamed), catalog, chosen, k=comparison.k, columns=ONE_LIST)
        values |= {side: row for side, *row in measured.rows()}
    return list(map(Measure, metrics, values["plain"], values["diverse"]))


def ids_of(rows: pl.DataFrame) -> list[str]:
    return rows["item_id"].cast(pl.String).to_list()


def _surprises(
    options: Mapping[str, Any], n_candidates: int, diverse: pl.DataFrame, kept: float | None
) -> list[str]:
    """Explain each way in which the list is not what its options seem to promise."""
    notices = []
    if n_candidates < options["k"]:
        notices.append(
            f"This user has {counted(n_candidates, 'candidate')}, which is too few for a list of "
            f"{options['k']}."
        )
    wanted, found = options["diverse_items"], diverse["diverse"].sum()
    if wanted == 0:
        notices.append("With 0 diverse items, nothing is swapped for the sake of diversity.")
    elif wanted is not None and found != wanted:
        notices.append(
            f"The list has {counted(int(found), 'diverse item')} instead of {wanted}, because the "
            "candidates, rules or pins do not allow that number."
        )
    max_loss = options["max_loss"]
    if max_loss is not None and kept is not None and 1 - kept > max_loss + _ROUNDING:
        causes = {
            "the rules": any(options[rule] for rule in RULES),
            "the pins": options["pinned"],
            "the required diverse items": wanted,
            "the placement": options["placement"] != "none",
        }
        named = ", ".join(name for name, applies in causes.items() if applies)
        notices.append(
            f"The list loses more than {100 * max_loss:g}% of its relevance. `max_loss` does not "
            f"limit what these cost: {named or 'the duplicates that were left out'}."
        )
    return notices
