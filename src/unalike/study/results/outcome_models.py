"""One mixed model for each outcome of a step, with all that the design varies."""

from dataclasses import dataclass, field, replace
from functools import partial

import polars as pl

from unalike.analysis.contrasts import EQUIVALENT, INCONCLUSIVE, Contrast
from unalike.analysis.mixed_model import MixedModel, fit_mixed_model
from unalike.analysis.model_design import ITEM_SET
from unalike.study.results.cohort import Cohort, item_sets

CONDITION = "condition"
_GENRE = "genre"
_OWN_NAMES = ("answer", CONDITION, _GENRE, ITEM_SET)


@dataclass(frozen=True)
class OutcomeModel:
    model: MixedModel
    # Whether the findings rest on it, as it allows for something that rank tests cannot.
    decides: bool
    # Where the model's claims are about lists in general: the pairs among these lists alone.
    pairs_of_these_lists: list[Contrast]
    unmodelled_pairs: list[Contrast] = field(default_factory=list)  # As the papers test them.


def fit_outcome(
    rows: pl.DataFrame,
    cohort: Cohort,
    factors: pl.DataFrame,
    names: list[str],
    margin: float | None,
) -> OutcomeModel:
    """`rows` have a `value` for a participant and condition, and the `list_id` if it has one.

    `factors` has a column for each way in which participants are grouped.
    """
    rows = rows.drop_nulls(["value", CONDITION])
    lists = rows.join(cohort.lists, on="list_id", how="left", maintain_order="left")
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
        has_shared_sets = _mostly_shared(table)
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
    """Opposite effects in two groups can average to nothing, which is no equivalence."""
    interactions = [term for term in model.terms if term.is_shown and len(term.factors) > 1]
    terms = []
    for term in model.terms:
        if any(term.name in interaction.factors for interaction in interactions):
            pairs = [
                replace(pair, verdict=INCONCLUSIVE, p_equivalent=None)
                if pair.verdict == EQUIVALENT
                else pair
                for pair in term.pairs
            ]
            term = replace(term, pairs=pairs)
        terms.append(term)
    return replace(model, terms=terms)


def _mostly_shared(table: pl.DataFrame) -> bool:
    """Personal lists coincide now and then, which does not make them a sample of fixed lists."""
    is_shared = pl.col("participant").n_unique().over(ITEM_SET) > 1
    return bool(table.select(is_shared.mean()).item() >= 0.1)
