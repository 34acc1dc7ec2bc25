"""The report on a learnt model."""

from functools import partial

from unalike.analysis.learning import LISTS_TO_LEARN, MODEL, Learnt
from unalike.errors import counted
from unalike.report import figures
from unalike.report.agreement import ceiling_note, ceiling_said, lists_said
from unalike.report.document import (
    SIMULATED,
    Document,
    Figure,
    Row,
    Section,
    Table,
    as_p,
    listed,
    percent,
)

_WEIGHTS = (
    "Log-odds for one standard deviation of difference. A metric's weight in the model is 0 or "
    "more, unless its free weight is below 0 with a Holm p under .05. Covariates are allowed for, "
    "but not saved. Metrics that rise and fall together can trade weight, so read them as a group."
)


def learning_report(learnt: Learnt) -> Document:
    weights: list[Row] = [
        (
            name,
            "metric" if name in learnt.weights else "covariate",
            learnt.weights.get(name),
            free,
            as_p(learnt.p_adjusted.get(name)),
        )
        for name, free in learnt.intervals.items()
    ]
    accuracies: list[Row] = [
        (name, accuracy, learnt.ceiling.value) for name, accuracy in learnt.accuracies.items()
    ]
    parts = {
        "Free weight": ({"": learnt.intervals}, 0),
        "Accuracy": ({"": learnt.accuracies}, 0.5),
    }
    blocks: list[str | Table | Figure] = [
        Figure(
            "model",
            "Weights and accuracies, with 95% intervals.",
            partial(figures.intervals, parts=parts),
        ),
        Table(
            "weights",
            "The weights.",
            ["Value", "Role", "In the model", "Free weight", "Holm p"],
            weights,
            _WEIGHTS,
        ),
        Table(
            "accuracy",
            "Accuracy. The model's is on people and lists that its fit did not see.",
            ["Predictor", "Accuracy", "Ceiling"],
            accuracies,
            f"A tie counts half. {ceiling_note(learnt.ceiling.pairs > 0)}",
            3,
        ),
    ]
    return Document(
        "What people perceive as diverse",
        [Section("The model", blocks, _findings(learnt))],
        SIMULATED if learnt.simulated else "",
    )


def _findings(learnt: Learnt) -> list[str]:
    sample = (
        f"{learnt.n:,} people judged {counted(learnt.pairs, 'pair')} of {lists_said(learnt.lists)}."
    )
    ceiling = ceiling_said(learnt.ceiling, learnt.pairs)
    if learnt.lists.effective < LISTS_TO_LEARN:
        return [
            f"{sample} {ceiling}",
            f"Nothing is recommended, since it takes {LISTS_TO_LEARN} distinct lists. With fewer, "
            "random numbers can fit the answers as well as a metric does, however many people "
            "answer. Show more lists.",
        ]
    findings = [
        f"{sample} On people and lists that it did not see, the model predicts "
        f"{percent(learnt.accuracies[MODEL])} of the judgments. The best single metric, "
        f"“{learnt.best_metric}”, predicts {percent(learnt.accuracies[learnt.best_metric])}. "
        f"{ceiling}"
    ]
    if learnt.recommended is None:
        findings.append(
            "That was not shown to be better than chance, once the metrics' tests are corrected "
            "for their number, so nothing is recommended."
        )
    elif learnt.recommended == "model":
        findings.append(
            "The model beats every single metric, and is recommended. Test it on new people and "
            "lists before you rely on it."
        )
    else:
        findings.append(
            "The model was not shown to be better by enough to matter, so use --metric "
            f"{learnt.recommended}."
        )
    if negative := [f"“{name}”" for name, weight in learnt.weights.items() if weight < 0]:
        findings.append(
            f"The answers show a negative weight for {listed(negative)}: with the other metrics "
            "equal, a higher value looks less diverse. Using the model can therefore lower it."
        )
    return findings
