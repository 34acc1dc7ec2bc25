"""The report on a learnt model."""

from functools import partial

from unalike.analysis.learning import MODEL, Learnt
from unalike.errors import counted
from unalike.report import figures
from unalike.report.document import (
    SIMULATED,
    Document,
    Figure,
    Row,
    Section,
    Table,
    as_p,
    percent,
)


def learning_report(learnt: Learnt) -> Document:
    model = learnt.accuracies[MODEL]
    single = learnt.accuracies[learnt.best_metric]
    findings = [
        f"From {counted(learnt.pairs, 'pair')} of lists by {learnt.n:,} people, the model predicts "
        f"{percent(model)} of the judgments of people whom it did not see. The best single metric, "
        f"“{learnt.best_metric}”, predicts {percent(single)}."
    ]
    if learnt.recommended is None:
        findings.append("That is no better than chance, so nothing is recommended.")
    elif learnt.recommended == "model":
        findings.append(
            "The model beats every single metric, and is recommended. Test it on new people before "
            "you rely on it."
        )
    else:
        findings.append(
            f"The model was not shown to beat it, so use --metric {learnt.recommended}."
        )
    weights: list[Row] = [
        (name, "metric" if name in learnt.weights else "covariate", weight, as_p(weight.p))
        for name, weight in learnt.intervals.items()
    ]
    parts = {"Weight": ({"": learnt.intervals}, 0), "Accuracy": ({"": learnt.accuracies}, 0.5)}
    note = (
        "Log-odds for one standard deviation of difference. Covariates are allowed for, "
        "but not saved. Metrics that rise and fall together can trade weight, even with opposite "
        "signs, so read them as a group."
    )
    blocks: list[str | Table | Figure] = [
        Figure(
            "model",
            "Weights and accuracies, with 95% intervals.",
            partial(figures.intervals, parts=parts),
        ),
        Table("weights", "The weights.", ["Value", "Role", "Weight", "p"], weights, note),
        Table(
            "accuracy",
            "Accuracy, cross-validated by participant.",
            ["Predictor", "Accuracy"],
            list(learnt.accuracies.items()),
            "A tie counts half.",
            3,
        ),
    ]
    return Document(
        "What people perceive as diverse",
        [Section("The model", blocks, findings)],
        SIMULATED if learnt.simulated else "",
    )
