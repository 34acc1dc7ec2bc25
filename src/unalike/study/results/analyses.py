"""All the numbers of a study's report, for each group of its participants."""

from collections import Counter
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
from unalike.study.results.between_groups import COMPARISONS
from unalike.study.results.cohort import LEFT_OUT, STUDY, Cohort
from unalike.study.results.coverage import Check, attention_checks, export_only
from unalike.study.results.margins import Margins
from unalike.study.results.page_tables import column_name
from unalike.study.results.protocol import Protocol
from unalike.study.results.reliability import Reliability, reliabilities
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
    # The results for each group that took the step. A group whose designs ask the step's questions
    # differently has none.
    groups: dict[str, Any]


@dataclass(frozen=True)
class GroupDifference:
    step: str
    measure: str
    test: Omnibus
    p_adjusted: float | None
    summary: str  # What `by_group` holds, such as the mean.
    by_group: dict[str, float]


@dataclass(frozen=True)
class StudyAnalysis:
    title: str
    simulated: bool
    resamples: int
    seed: int
    split: str | None
    designs: list[str]
    protocols: dict[str, Protocol]  # By design.
    exclude_one_genre: bool
    margins: Margins  # Those that were given.
    not_pooled: list[str]  # Questions whose wording or options differ between the designs.
    reworded: list[str]  # The ids of those that could be declared the same.
    declared_same: list[str]
    checks: list[Check]
    reliabilities: list[Reliability]
    export_only: dict[str, list[str]]  # By step, the recorded questions that are not analysed.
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
    margins: Mapping[str, float] | None = None,
) -> StudyAnalysis:
    """Each study, design and group is analysed apart, and then all of them as `Overall`.

    `split` is a question's id or a factor; by default, the factors that vary between people.
    `margins` sets any of the fields of `Margins`.
    """
    if not 0.5 < share < 1:
        raise UnalikeError(
            f"`share` must lie above 0.5, which is chance, and below 1, not at {share}."
        )
    chosen_margins = Margins.of(margins or {})
    whole = Cohort.of(studies, exclude_one_genre)
    groups = _groups(whole, split) | {OVERALL: whole}
    factors = _factors(whole, split)
    _check_types_agree(groups)
    steps: dict[str, StepAnalysis] = {}
    with task("Analysing", len(groups)) as advance:
        for label, cohort in groups.items():
            bootstrap = Bootstrap(len(cohort.people), resamples, seed)
            for step in filter(cohort.took, cohort.steps.values()):
                data = StepData(cohort, step.id, bootstrap, share, chosen_margins, factors)
                for name, judgment in named_judgments(step):
                    analysis = steps.setdefault(name, StepAnalysis(step.type, judgment.kind, {}))
                    if cohort.can_pool(step.id, judgment):
                        analysis.groups[label] = ANALYSES[judgment.kind](judgment, data)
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
        reworded=[question for (_, question), why in whole.unlike.items() if why == "wording"],
        declared_same=[f"{question} ({step})" for step, question in whole.declared_same],
        protocols={
            design: Protocol.of(whole.designs[design], asked)
            for (_, design), asked in whole.asked.items()
        },
        exclude_one_genre=exclude_one_genre,
        margins=chosen_margins,
        checks=attention_checks(whole),
        reliabilities=[each for group in groups.items() for each in reliabilities(*group)],
        export_only=export_only(whole),
        flow={label: _flow(cohort) for label, cohort in groups.items()},
        steps=steps,
        group_differences=_differences(groups, steps, split),
    )


def _check_types_agree(groups: Mapping[str, Cohort]) -> None:
    """Steps are pooled by id, so an id must have the same step type in every design."""
    types: dict[tuple[str, str], str] = {}
    for cohort in groups.values():
        if cohort.people.is_empty():
            continue
        for step in cohort.steps.values():
            kinds = {("step", step.id): step.type}
            kinds |= {("judgment", name): each.kind for name, each in named_judgments(step)}
            if any(types.setdefault(key, kind) != kind for key, kind in kinds.items()):
                raise UnalikeError(
                    f"The step {step.id!r} is of two types. Report the studies apart."
                )


def _sources(whole: Cohort) -> list[pl.Series]:
    """Columns of labels for each participant's study and design, if there are several."""
    everyone = whole.everyone
    parts = [everyone[STUDY]] if everyone[STUDY].n_unique() > 1 else []
    if everyone.n_unique([STUDY, "design"]) > everyone[STUDY].n_unique():
        parts.append("design " + everyone["design"])
    return parts


def _between(whole: Cohort) -> list[str]:
    return list({name: None for design in whole.designs.values() for name in design["between"]})


def _levels(whole: Cohort, factor: str) -> pl.Series | None:
    """Each participant's level of the factor, or None if there is no such factor."""
    column = column_name("participants", factor)
    return whole.everyone[column].fill_null("none") if column in whole.everyone else None


def _factors(whole: Cohort, split: str | None) -> pl.DataFrame:
    """Each participant's levels of the between-participants factors, for the mixed models.

    A split is added to the design's factors. Those still affect the answers, even though the
    report is not grouped by them.
    """
    factors = {"participant": whole.everyone["participant"]}
    if sources := _sources(whole):
        factors["study"] = pl.select(pl.concat_str(sources, separator=", ")).to_series()
    for name in dict.fromkeys([*_between(whole), *filter(None, [split])]):
        levels = _levels(whole, name)
        if levels is None and name == split:
            levels = _answers_to(whole, name).fill_null("not asked")
        if levels is not None:
            factors[f"{name}_" if name in factors else name] = levels
    return pl.DataFrame(factors)


def _groups(whole: Cohort, split: str | None) -> dict[str, Cohort]:
    everyone = whole.everyone
    parts = _sources(whole)
    for name in [split] if split else _between(whole):
        if (levels := _levels(whole, name)) is not None:
            parts.append(f"{name}: " + levels)
        elif split:
            parts.append(_answers_to(whole, name))
    if not parts:
        return {}
    labels = pl.select(pl.concat_str(parts, separator=", ")).to_series()
    labels = labels.replace(OVERALL, "Overall study")
    names = labels.filter(everyone[LEFT_OUT].is_null()).drop_nulls().unique().sort()
    if len(names) > _MOST_GROUPS:
        raise UnalikeError(
            f"The participants fall into {len(names)} groups, and a report can have up to "
            f"{_MOST_GROUPS}. Use `split` to group them by a question or factor with fewer levels."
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
    groups: Mapping[str, Cohort], steps: Mapping[str, StepAnalysis], split: str | None
) -> list[GroupDifference]:
    whole = groups[OVERALL]
    tests = []
    for step in whole.steps.values():
        for name, judgment in named_judgments(step):
            analysed = steps[name].groups if name in steps else {}
            subgroups = {label: groups[label] for label in analysed if label != OVERALL}
            if judgment.kind not in COMPARISONS or len(subgroups) < 2 or OVERALL not in analysed:
                continue
            # Groups that are made by an answer differ in it by definition.
            scores = whole.scores(step.id, judgment)
            circular = {split, *(key for key, score in scores.items() if split in score.items)}
            compared = COMPARISONS[judgment.kind](judgment, step.id, subgroups, whole)
            tests += [(name, each) for each in compared if each.measure not in circular]
    adjusted = holm([each.test.p for _, each in tests])
    return [
        GroupDifference(name, each.measure, each.test, p, each.summary, each.by_group)
        for (name, each), p in zip(tests, adjusted, strict=True)
    ]
