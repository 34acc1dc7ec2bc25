"""Sentences and tables for mixed models."""

from collections.abc import Mapping

from unalike.analysis.mixed_model import MixedModel, Term
from unalike.errors import counted
from unalike.report.document import Block, Row, Table, without_empty_tables
from unalike.report.significance import ABOVE, contrast_table, differences_said, pairs_said
from unalike.report.wording import as_p, as_share, holm_said, p_said, quoted, written


def model_said(model: MixedModel, above: str = ABOVE) -> list[str]:
    """Return a model's results as sentences. Interactions lead, as they qualify main effects."""
    if model.note:
        return [f"The mixed model cannot be fitted. {model.note}"]
    tested = [term for term in model.terms if term.p_adjusted is not None]
    interactions = [term for term in tested if len(term.factors) > 1]
    significant = [term for term in interactions if term.is_shown]
    said = []
    for term in significant:
        first, *others = term.factors
        said.append(
            f"The effect of {quoted(first)} depends on {quoted(*others)} ({_test(term, tested)})."
        )
        said += differences_said(term.pairs, above)
    for term in tested:
        if len(term.factors) == 1:
            interacts = any(term.name in interaction.factors for interaction in significant)
            effect = "average effect" if interacts else "effect"
            verdict = "significant" if term.is_shown else "not significant"
            said.append(
                f"The {effect} of {quoted(term.name)} is {verdict} ({_test(term, tested)})."
            )
            if term.is_shown or not interacts:  # Opposite effects that cancel are not equivalence.
                said += pairs_said(term.pairs, term.is_shown, above)
    if interactions and not significant:
        said.append("No interaction is significant.")
    return [*said, " ".join([_sample_said(model), *model.remarks])]


def _test(term: Term, tested: list[Term]) -> str:
    p = holm_said(term.p_adjusted or 0) if len(tested) > 1 else p_said(term.p)
    if term.p == term.p_welch:
        p += " with Welch's standard errors"
    return f"F({term.df}, {round(term.df_error, 1):g}) = {written(term.f)}, {p}"


def _sample_said(model: MixedModel) -> str:
    sets = f" about {model.item_sets:,} item sets" if (model.item_sets or 0) > 1 else ""
    return (
        f"The mixed model uses {counted(model.answers, 'answer')} by "
        f"{counted(model.participants, 'participant')}{sets}."
    )


def model_tables(
    name: str, models: Mapping[str, MixedModel], as_check: bool = False
) -> list[Block]:
    """Tabulate each outcome's model. Set `as_check` if rank tests give the findings instead."""
    fitted = {outcome: model for outcome, model in models.items() if not model.note}
    tables = [_terms_table(name, fitted, as_check)]
    if not as_check:
        tables += [_means_table(name, fitted), _pairs_table(name, fitted)]
    return without_empty_tables([*tables, _variances_table(name, fitted)])


def _terms_table(name: str, models: Mapping[str, MixedModel], as_check: bool) -> Table:
    rows: list[Row] = [
        (outcome, term.name, term.f, term.df, term.df_error, as_p(term.p), as_p(term.p_adjusted))
        for outcome, model in models.items()
        for term in model.terms
    ]
    formulas = dict.fromkeys(str(model.formula).partition(" ~ ")[2] for model in models.values())
    notes = [
        f"The model was fitted by REML with the terms {'; '.join(formulas)}. The tests are Type "
        "III, with Satterthwaite's degrees of freedom."
    ]
    if as_check:
        notes.append("The findings use the rank tests, not this table.")
    else:
        notes.append("Holm p is adjusted over an outcome's terms, other than covariates.")
    if any(term.p_welch is not None for model in models.values() for term in model.terms):
        notes.append(
            "Groups may have unequal variances, so each p and interval is the more conservative "
            "of the model's own and one with Welch's standard errors."
        )
    return Table(
        f"{name} model terms",
        "Tests of the mixed model's terms" + (", for reference." if as_check else "."),
        ["Outcome", "Term", "F", "df", "Error df", "p", "Holm p"],
        rows,
        "\n".join(notes),
        folded=as_check,
    )


def _means_table(name: str, models: Mapping[str, MixedModel]) -> Table:
    rows: list[Row] = [
        (outcome, ", ".join(cell.levels.values()), cell.n, cell.mean)
        for outcome, model in models.items()
        for cell in model.cells
    ]
    caption = "Means estimated by the mixed model, with 95% confidence intervals."
    return Table(f"{name} model means", caption, ["Outcome", "Cell", "N", "Mean"], rows)


def _pairs_table(name: str, models: Mapping[str, MixedModel]) -> Table:
    pairs = {
        f"{outcome}: {term.name}" if len(models) > 1 else term.name: term.pairs
        for outcome, model in models.items()
        for term in model.terms
        if term.pairs and (len(term.factors) == 1 or term.is_shown)
    }
    caption = "Pairwise comparisons from the mixed model."
    return contrast_table(f"{name} model pairs", caption, {"": pairs})


def _variances_table(name: str, models: Mapping[str, MixedModel]) -> Table:
    rows: list[Row] = [
        (outcome, source, variance, as_share(variance / sum(model.variances.values())))
        for outcome, model in models.items()
        for source, variance in model.variances.items()
    ]
    caption = "The mixed model's variance components."
    columns = ["Outcome", "Source", "Variance", "Share"]
    return Table(f"{name} model variances", caption, columns, rows, folded=True)
