"""Fits a mixed model to each outcome of a step, with a term for all that the design varies."""

from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from unalike.analysis.contrasts import EQUIVALENT, INCONCLUSIVE, Contrast
from unalike.analysis.mixed_model import MixedModel, fit_mixed_model
from unalike.analysis.model_design import ITEM_SET
from unalike.study.results.cohort import Cohort, item_sets

CONDITION = "condition"
_LEAST_SHARED = 0.1  # The share of answers about lists that several participants saw.
_GENRE = "genre"
_OWN_NAMES = ("answer", CONDITION, _GENRE, ITEM_SET)


@dataclass(frozen=True)
class OutcomeModel:
    model: MixedModel
    # Whether the findings rest on the model, because it accounts for something rank tests ignore.
    decides: bool
    # If item sets are a random effect, the model's claims are about lists in general. These are the
    # contrasts from a model without that effect, which hold only for the lists that were shown.
    pairs_of_these_lists: list[Contrast]
    unmodelled_pairs: list[Contrast] = field(default_factory=list)  # As the papers test them.


def fit_outcome(
    rows: pl.DataFrame,
    cohort: Cohort,
    factors: pl.DataFrame,
    names: list[str],
    margin: float | None,
) -> OutcomeModel:
    """Each of `rows` has a participant, a condition, a `value` and a `list_id`, which may be null.

    `factors` has a column for each way in which participants are grouped.
    """
    rows = rows.drop_nulls(["value", CONDITION])
    shown = cohort.lists.select("list_id", "label", "items")
    lists = rows.select("list_id").join(shown, on="list_id", how="left", maintain_order="left")
    table = rows.select(
        "participant",
        pl.col(CONDITION).cast(pl.Enum(names)),
        pl.col("value").alias("answer"),
        lists["label"].alias(_GENRE),
    )
    factors = factors.rename(lambda name: f"{name}_" if name in _OWN_NAMES else name)
    table = table.join(factors, on="participant", maintain_order="left")
    varying = [name for name in factors.columns[1:] if table[name].n_unique() > 1]
    covariates = [_GENRE] if table[_GENRE].n_unique() > 1 else []
    table = table.with_columns(pl.col(_GENRE).fill_null("none"))
    has_shared_sets = False
    if len(lists) and not lists["items"].has_nulls():
        table = table.with_columns(pl.Series(ITEM_SET, item_sets(lists)))
        has_shared_sets = _are_often_shared(table)
    fit = partial(
        fit_mixed_model,
        table,
        condition=CONDITION if table[CONDITION].n_unique() > 1 else None,
        factors=varying,
        covariates=covariates,
        margin=margin,
    )
    model = _without_cancelling(fit(item_set=ITEM_SET if has_shared_sets else None))
    decides = bool(varying or covariates or has_shared_sets) and not model.note
    term = fit().term(CONDITION) if ITEM_SET in model.variances else None
    return OutcomeModel(model, decides, term.pairs if term else [])


def _without_cancelling(model: MixedModel) -> MixedModel:
    """Withdraw claims of equivalence for a factor that is part of a significant interaction.

    Opposite effects in two groups can average to zero without the conditions being alike.
    """
    interactions = [term for term in model.terms if term.is_shown and len(term.factors) > 1]
    terms = []
    for term in model.terms:
        if any(term.name in interaction.factors for interaction in interactions):
            term = replace(term, pairs=[_without_equivalence(pair) for pair in term.pairs])
        terms.append(term)
    return replace(model, terms=terms)


def _without_equivalence(pair: Contrast) -> Contrast:
    if pair.verdict != EQUIVALENT:
        return pair
    return replace(pair, verdict=INCONCLUSIVE, p_equivalent=None)


def _are_often_shared(table: pl.DataFrame) -> bool:
    """Whether item sets need a random effect. A few personal lists coincide by chance."""
    is_shared = pl.col("participant").n_unique().over(ITEM_SET) > 1
    return bool(table.select(is_shared.mean()).item() >= _LEAST_SHARED)
