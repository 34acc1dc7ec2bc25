"""All the numbers of a study's report, for each group of its participants."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import polars as pl

from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.contrasts import holm
from unalike.analysis.noticing import SHARE
from unalike.analysis.ranks import Omnibus
from unalike.errors import UnalikeError, check_choice
from unalike.runtime.progress import task
from unalike.study.results.cohort import LEFT_OUT, STUDY, Cohort
from unalike.study.results.columns import COLUMNS
from unalike.study.results.step_analyses import ANALYSES, StepData
from unalike.study.results.tables import Results
from unalike.study.steps.base import named_judgments

OVERALL = "Overall"
_MOST_GROUPS = 12


@dataclass(frozen=True)
class Flow:
    arrived: int
    left_out: dict[str, int]  # By reason.
    analysed: int  # Spelt as --json publishes it.
    median_minutes: float | None
    cells: dict[str, dict[str, int]]


@dataclass(frozen=True)
class StepAnalysis:
    type: str  # The step's, as study.toml names it.
    kind: str  # That of the judgment, which decides the shape of the results.
    groups: dict[str, Any]  # The result for each group that has the step.


@dataclass(frozen=True)
class GroupDifference:
    step: str
    measure: str
    test: Omnibus
    p_adjusted: float | None


@dataclass(frozen=True)
class StudyAnalysis:
    title: str
    simulated: bool
    resamples: int
    seed: int
    split: str | None
    designs: list[str]
    not_pooled: list[str]  # Questions whose options differ between the designs.
    flow: dict[str, Flow]
    steps: dict[str, StepAnalysis]
    group_differences: list[GroupDifference]


def analyze_studies(
    studies: Mapping[str, Results],
    split: str | None = None,
    exclude_one_genre: bool = False,
    resamples: int = RESAMPLES,
    seed: int = 0,
    share: float = SHARE,
) -> StudyAnalysis:
    """Each study, design and group is analysed apart, and then all of them as `Overall`.

    `split` is a question's id or a factor; by default, the factors that vary between people.
    """
    if not 0.5 < share < 1:
        raise UnalikeError(
            f"`share` must lie above 0.5, which is chance, and below 1, not at {share}."
        )
    whole = Cohort.of(studies, exclude_one_genre)
    groups = _groups(whole, split) | {OVERALL: whole}
    _check_types_agree(groups)
    steps: dict[str, StepAnalysis] = {}
    data_apart = defaultdict(list)  # For each of `steps`, from the groups other than the whole.
    with task("Analysing", len(groups)) as advance:
        for label, cohort in groups.items():
            bootstrap = Bootstrap(len(cohort.people), resamples, seed)
            for step in cohort.steps.values() if len(cohort.people) else ():
                data = StepData(cohort, step.id, bootstrap, share)
                for name, judgment in named_judgments(step):
                    analysis = steps.setdefault(name, StepAnalysis(step.type, judgment.kind, {}))
                    analysis.groups[label] = ANALYSES[judgment.kind].of_group(judgment, data)
                    if label != OVERALL:
                        data_apart[name].append(data)
            advance(1)
    titles = dict.fromkeys(design["title"] for design in whole.designs.values())
    return StudyAnalysis(
        title=" / ".join(titles or studies),
        simulated=any(results.simulated for results in studies.values()),
        resamples=resamples,
        seed=seed,
        split=split,
        designs=list(whole.designs),
        not_pooled=[f"{question} ({step})" for step, question in whole.unlike],
        flow={label: _flow(cohort) for label, cohort in groups.items()},
        steps=steps,
        group_differences=_differences(whole, data_apart, steps),
    )


def _check_types_agree(groups: Mapping[str, Cohort]) -> None:
    """Steps are pooled by their ids."""
    types: dict[str, list[str]] = {}
    for cohort in groups.values():
        for step in cohort.steps.values() if len(cohort.people) else ():
            nature = [step.type, *(judgment.kind for judgment in step.judgments())]
            if types.setdefault(step.id, nature) != nature:
                raise UnalikeError(
                    f"The step {step.id!r} is of two types. Report the studies apart."
                )


def _groups(whole: Cohort, split: str | None) -> dict[str, Cohort]:
    everyone = whole.everyone
    parts = [everyone[STUDY]] if everyone[STUDY].n_unique() > 1 else []
    if everyone["design"].n_unique() > everyone[STUDY].n_unique():
        parts.append("design " + everyone["design"])
    between = [factor for design in whole.designs.values() for factor in design["between"]]
    for name in dict.fromkeys([split] if split else between):
        column = f"{name}_" if name in COLUMNS["participants"] else name
        if column in everyone:
            parts.append(f"{name}: " + everyone[column].fill_null("none"))
        elif split:
            parts.append(_answers_to(whole, name))
    if not parts:
        return {}
    labels = pl.select(pl.concat_str(parts, separator=", ")).to_series()
    labels = labels.replace(OVERALL, "Overall study")
    names = labels.filter(everyone[LEFT_OUT].is_null()).drop_nulls().unique().sort()
    if len(names) > _MOST_GROUPS:
        raise UnalikeError(
            f"That makes {len(names)} groups, and a report takes {_MOST_GROUPS}. Use "
            "another `split`."
        )
    return {name: whole.where(labels == name) for name in names}


def _answers_to(whole: Cohort, question: str) -> pl.Series:
    """Each person's answer, as the label of their group."""
    about_person = whole.answers.filter(
        pl.col("list_id").is_null(), pl.col("condition").is_null(), pl.col("item_id").is_null()
    )
    questions = about_person["question"].unique().sort()
    check_choice("`split`", question, [*questions, *whole.factors])
    number = pl.col("value").cast(pl.String).str.strip_suffix(".0")
    label = pl.concat_str(number, "text", separator=". ", ignore_nulls=True)
    label = label.replace("", "no answer").alias("label")
    labels = about_person.filter(question=question).select("participant", label)
    if labels["participant"].is_duplicated().any():
        raise UnalikeError(
            f"`split={question!r}`: people gave several answers to it. Choose another."
        )
    return whole.everyone.join(labels, on="participant", how="left", maintain_order="left")["label"]


def _flow(cohort: Cohort) -> Flow:
    people = cohort.people
    cells = {}
    for factor in cohort.factors:
        counts = Counter(people[factor].drop_nulls())
        cells[factor] = dict(sorted(counts.items()))
    minutes = people.select(pl.median("minutes")).item()
    reasons = dict(Counter(cohort.everyone[LEFT_OUT].drop_nulls()))
    return Flow(len(cohort.everyone), reasons, len(people), minutes, cells)


def _differences(
    whole: Cohort, data_apart: Mapping[str, list[StepData]], steps: Mapping[str, StepAnalysis]
) -> list[GroupDifference]:
    """Whether the groups differ, by one value for each person."""
    judgments = dict(named for step in whole.steps.values() for named in named_judgments(step))
    tests: dict[tuple[str, str], Omnibus] = {}
    for name, analysis in steps.items():
        compare = ANALYSES[analysis.kind].between_groups
        groups = data_apart.get(name, [])
        if compare is None or len(groups) < 2 or name not in judgments:
            continue
        for measure, test in compare(judgments[name], groups, analysis.groups[OVERALL]).items():
            tests[name, measure] = test
    adjusted = holm([test.p for test in tests.values()])
    return [
        GroupDifference(name, measure, test, p)
        for ((name, measure), test), p in zip(tests.items(), adjusted, strict=True)
    ]
