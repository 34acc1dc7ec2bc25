"""The report on a learnt perception model."""

from functools import partial

from unalike.analysis.bootstrap import Estimate
from unalike.analysis.learning import LISTS_TO_LEARN, MODEL, Learnt
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import ceiling_note, ceiling_said, lists_said
from unalike.report.document import SIMULATED, Block, Document, Figure, Row, Section, Table, mapped
from unalike.report.wording import as_p, as_share, percent, quoted, with_details

_WEIGHTS = (
    "A weight is the change in the log-odds that a list looks more diverse, for a difference of "
    "one standard deviation. In the model, a metric's weight is constrained to be 0 or more, "
    "unless its unconstrained weight is negative with a Holm p below .05. The fit adjusts for "
    "covariates, but the saved model omits them. Strongly correlated metrics can trade weight, so "
    "interpret their weights together."
)


def learning_report(learnt: Learnt) -> Document:
    accuracies = mapped(learnt.accuracies, as_share)
    panels = {
        "Unconstrained weight": figures.Panel({"": learnt.intervals}, 0),
        "Accuracy": figures.Panel({"": accuracies}, 0.5),
    }
    figure = Figure(
        "model",
        "Weights and accuracies, with 95% confidence intervals. The dashed lines mark no effect "
        "and chance.",
        partial(figures.intervals, parts=panels),
    )
    rows: list[Row] = list(accuracies.items())
    if learnt.ceiling.value is not None:
        rows.append(("the noise ceiling", as_share(Estimate(learnt.ceiling.value))))
    accuracy_table = Table(
        "accuracy",
        "The share of judgments that each predictor gets right, with 95% confidence intervals.",
        ["Predictor", "Accuracy"],
        rows,
        "The model's accuracy is cross-validated over participants and lists. A tie counts as "
        f"half. {ceiling_note(learnt.ceiling.pairs > 0)}",
    )
    blocks: list[Block] = [figure, _weights_table(learnt), accuracy_table]
    return Document(
        "What people perceive as diverse",
        [Section("The model", blocks, _findings(learnt))],
        SIMULATED if learnt.simulated else "",
    )


def _weights_table(learnt: Learnt) -> Table:
    rows: list[Row] = [
        (
            name,
            "metric" if name in learnt.weights else "covariate",
            learnt.weights.get(name),
            unconstrained,
            as_p(learnt.p_adjusted.get(name)),
        )
        for name, unconstrained in learnt.intervals.items()
    ]
    columns = ["Predictor", "Role", "Weight in the model", "Unconstrained weight", "Holm p"]
    caption = "The weights of the logistic regression, with 95% confidence intervals."
    return Table("weights", caption, columns, rows, _WEIGHTS)


def _findings(learnt: Learnt) -> list[str]:
    sample = with_details(
        f"{counted(learnt.n, 'participant')} judged {counted(learnt.pairs, 'pair')} drawn from "
        f"{lists_said(learnt.lists)}.",
        ceiling_said(learnt.ceiling, learnt.pairs),
    )
    if learnt.lists.effective < LISTS_TO_LEARN:
        return [
            f"Nothing is recommended, because learning needs {LISTS_TO_LEARN} distinct lists. With "
            "fewer, random numbers can fit the answers as well as a metric does, however many "
            "participants answer. Show more lists.",
            sample,
        ]
    findings = [
        _recommendation(learnt.recommended),
        f"On held-out participants and lists, the model predicts "
        f"{percent(learnt.accuracies[MODEL])} of the judgments. The best single metric, "
        f"{quoted(learnt.best_metric)}, predicts {percent(learnt.accuracies[learnt.best_metric])}.",
        sample,
    ]
    if negative := [name for name, weight in learnt.weights.items() if weight < 0]:
        findings.append(
            f"The model has a negative weight for {quoted(*negative)}: with the other metrics held "
            "equal, a higher value looks less diverse. Diversifying with the model can therefore "
            "lower that value."
        )
    return findings


def _recommendation(recommended: str | None) -> str:
    if recommended is None:
        return (
            "Nothing is recommended, because the best metric does not predict the judgments "
            "significantly better than chance after Holm's correction."
        )
    if recommended == "model":
        return (
            "The model is recommended, because it predicts the judgments significantly better than "
            "every single metric. Test it on new participants and lists before you rely on it."
        )
    return (
        "The model is not clearly better than the best single metric, so use --metric "
        f"{recommended}."
    )
