"""Findings and tables for mixed models."""

from collections.abc import Mapping

from unalike.analysis.mixed_model import MixedModel, Term
from unalike.report.document import Row, Table, as_p, listed, p_said
from unalike.report.significance import ABOVE, contrast_table, pairs_said


def model_said(model: MixedModel, above: str = ABOVE) -> str:
    """Interactions come first, since they qualify the averages."""
    if model.note:
        return f"The mixed model cannot be fitted. {model.note}"
    tested = [term for term in model.terms if term.p_adjusted is not None]
    interactions = [term for term in tested if len(term.factors) > 1]
    shown = [term for term in interactions if term.is_shown]
    said = []
    for term in shown:
        first, *others = (f"“{factor}”" for factor in term.factors)
        said.append(f"The effect of {first} depends on {listed(others)} ({_test(term, tested)}).")
        if any(pair.higher for pair in term.pairs):
            said.append(pairs_said([pair for pair in term.pairs if pair.higher], True, above))
    for term in tested:
        if len(term.factors) == 1:
            average = any(term.name in interaction.factors for interaction in shown)
            effect = "has an effect" if term.is_shown else "was not shown to have an effect"
            opening = "On average, " if average else ""
            said.append(f"{opening}“{term.name}” {effect} ({_test(term, tested)}).")
            if term.is_shown or not average:  # Opposite effects that cancel are no equivalence.
                said.append(pairs_said(term.pairs, term.is_shown, above))
    if interactions and not shown:
        said.append("No interaction was shown.")
    said.append(f"Mixed model of {_sample(model)}.")
    return " ".join(filter(None, [*said, *model.remarks]))


def model_tables(
    name: str, models: Mapping[str, MixedModel], as_check: bool = False
) -> list[Table]:
    """`as_check` is for models that no finding rests on, which are folded and give no verdicts."""
    fitted = {outcome: model for outcome, model in models.items() if not model.note}
    if not fitted:
        return []
    terms: list[Row] = []
    cells: list[Row] = []
    variances: list[Row] = []
    pairs = {}
    for outcome, model in fitted.items():
        for term in model.terms:
            test = term.f, term.df, term.df_error, as_p(term.p), as_p(term.p_adjusted)
            terms.append((outcome, term.name, *test))
            if term.pairs and (len(term.factors) == 1 or term.is_shown):
                pairs[f"{outcome}: {term.name}" if len(fitted) > 1 else term.name] = term.pairs
        cells += [(outcome, ", ".join(c.levels.values()), c.n, c.mean) for c in model.cells]
        total = sum(model.variances.values())
        variances += [(outcome, of, v, v / total) for of, v in model.variances.items()]
    formulas = dict.fromkeys(str(model.formula).partition(" ~ ")[2] for model in fitted.values())
    method = (
        f"Fitted by REML as {'; '.join(formulas)}. Type III tests with Satterthwaite's degrees of "
        "freedom. "
    )
    method += (
        "The findings rest on the rank tests, and not on this table."
        if as_check
        else "Findings rest on Holm's p, over an outcome's terms other than covariates."
    )
    if any(term.p_welch is not None for model in fitted.values() for term in model.terms):
        method += (
            " As groups may differ in spread, each p and interval is the more cautious of the "
            "model's and one with Welch's errors."
        )
    tables = [
        Table(
            f"{name} model terms",
            "The mixed model, for reference." if as_check else "Each term of the mixed model.",
            ["Outcome", "Term", "F", "df", "Error df", "p", "Holm p"],
            terms,
            method,
            folded=as_check,
        )
    ]
    if not as_check:
        columns = ["Outcome", "Cell", "People", "Mean"]
        tables += [
            Table(f"{name} model means", "The model's means, with 95% intervals.", columns, cells),
            contrast_table(f"{name} model pairs", "The model's pairs.", {"": pairs}),
        ]
    columns = ["Outcome", "Source", "Variance", "Share"]
    caption = "The variance that the model's terms leave."
    return [*tables, Table(f"{name} model variances", caption, columns, variances, folded=True)]


def _test(term: Term, tested: list[Term]) -> str:
    p = f"Holm {p_said(term.p_adjusted or 0)}" if len(tested) > 1 else p_said(term.p)
    if term.p == term.p_welch:
        p += " with Welch's errors"
    return f"F({term.df}, {round(term.df_error, 1):g}) = {term.f:.2f}, {p}"


def _sample(model: MixedModel) -> str:
    sets = f" about {model.item_sets:,} item sets" if (model.item_sets or 0) > 1 else ""
    return f"{model.answers:,} answers by {model.participants:,} people{sets}"
