"""All the numbers of a study's report, for each group of its participants."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import polars as pl

from unalike.analysis.bootstrap import RESAMPLES, Bootstrap
from unalike.analysis.choices import homogeneity
from unalike.analysis.contrasts import holm
from unalike.analysis.judgments import credit
from unalike.analysis.noticing import SHARE
from unalike.analysis.ranks import Omnibus, kruskal_wallis
from unalike.errors import UnalikeError, check_choice
from unalike.runtime.arrays import Array
from unalike.runtime.progress import task
from unalike.study.results.cohort import LEFT_OUT, STUDY, Cohort
from unalike.study.results.columns import COLUMNS
from unalike.study.results.step_analyses import ANALYSES, analyze_strip
from unalike.study.results.tables import Results
from unalike.study.steps.magnitude import POSITION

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
    type: str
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
            f"--share must lie above 0.5, which is chance, and below 1, not at {share}."
        )
    analyses: dict[str, Any] = ANALYSES | {"magnitude": partial(analyze_strip, share=share)}
    whole = Cohort.of(studies, exclude_one_genre)
    apart = _groups(whole, split)
    groups = apart | {OVERALL: whole}
    steps: dict[str, StepAnalysis] = {}
    with task("Analysing", len(groups)) as advance:
        for label, cohort in groups.items():
            bootstrap = Bootstrap(len(cohort.people), resamples, seed)
            for name, settings in cohort.steps.items() if len(cohort.people) else ():
                step = steps.setdefault(name, StepAnalysis(kind := settings["type"], {}))
                if step.type != kind:
                    raise UnalikeError(
                        f"The step {name!r} is of two types. Report the studies apart."
                    )
                if kind in ANALYSES:
                    step.groups[label] = analyses[kind](cohort, name, bootstrap)
            advance(1)
    steps = {name: step for name, step in steps.items() if step.groups}
    return StudyAnalysis(
        " / ".join(dict.fromkeys(design["title"] for design in whole.designs.values()) or studies),
        any(results.simulated for results in studies.values()),
        resamples,
        seed,
        split,
        list(whole.designs),
        [f"{question} ({step})" for step, question in whole.unlike],
        {label: _flow(cohort) for label, cohort in groups.items()},
        steps,
        _differences(apart, steps),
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
    labels = (
        pl.select(pl.concat_str(parts, separator=", "))
        .to_series()
        .replace(OVERALL, "Overall study")
    )
    names = labels.filter(everyone[LEFT_OUT].is_null()).drop_nulls().unique().sort()
    if len(names) > _MOST_GROUPS:
        raise UnalikeError(
            f"That makes {len(names)} groups, and a report takes {_MOST_GROUPS}. Use "
            "another --split."
        )
    return {name: whole.where(labels == name) for name in names}


def _answers_to(whole: Cohort, question: str) -> pl.Series:
    own = whole.answers.filter(
        pl.col("list_id").is_null(), pl.col("condition").is_null(), pl.col("item_id").is_null()
    )
    factors = [name for name in whole.everyone.columns if name not in COLUMNS["participants"]]
    check_choice(
        "--split",
        question,
        [*own["question"].unique().sort(), *(f for f in factors if f[0] != " ")],
    )
    number = pl.col("value").cast(pl.String).str.strip_suffix(".0")
    label = pl.concat_str(number, "text", separator=". ", ignore_nulls=True).replace(
        "", "no answer"
    )
    given = own.filter(question=question).select("participant", label.alias("label"))
    if given["participant"].is_duplicated().any():
        raise UnalikeError(
            f"--split {question}: people gave several answers to it. Choose another."
        )
    return whole.everyone.join(given, on="participant", how="left", maintain_order="left")["label"]


def _flow(cohort: Cohort) -> Flow:
    people, known = cohort.people, COLUMNS["participants"]
    factors = [name for name in people.columns if name not in known and name[0] != " "]
    cells = {name: dict(sorted(Counter(people[name].drop_nulls()).items())) for name in factors}
    minutes = people.select(pl.median("minutes")).item()
    reasons = dict(Counter(cohort.everyone[LEFT_OUT].drop_nulls()))
    return Flow(len(cohort.everyone), reasons, len(people), minutes, cells)


def _differences(
    groups: Mapping[str, Cohort], steps: Mapping[str, StepAnalysis]
) -> list[GroupDifference]:
    """Whether the groups differ, by one value for each person."""
    tests: dict[tuple[str, str], Omnibus] = {}
    for name, step in steps.items():
        having = {label: cohort for label, cohort in groups.items() if label in step.groups}
        if len(having) < 2:
            continue
        if step.type == "choice":
            chosen = [{o.name: o.count for o in step.groups[g].choices.options} for g in having]
            options = [option.name for option in step.groups[OVERALL].choices.options]
            totals = np.array([[counts.get(option, 0) for option in options] for counts in chosen])
            tests[name, "choices"] = homogeneity(totals)
        elif step.type == "magnitude":
            own = [_own_concordance(cohort, name) for cohort in having.values()]
            tests[name, "concordance with alpha"] = kruskal_wallis(own)
        elif step.type in ("rating", "rounds"):
            overall = step.groups[OVERALL]
            for question in getattr(overall, "questionnaire", overall).questions:
                given = (c.own(c.answers, step=name, question=question) for c in having.values())
                means = [rows.group_by(" person").agg(pl.mean("value"))["value"] for rows in given]
                tests[name, question] = kruskal_wallis([m.drop_nulls().to_numpy() for m in means])
    adjusted = holm([test.p for test in tests.values()])
    return [
        GroupDifference(*key, test, p)
        for (key, test), p in zip(tests.items(), adjusted, strict=True)
    ]


def _own_concordance(cohort: Cohort, step: str) -> Array:
    judgments = cohort.judgments(lists := cohort.judged(step, POSITION))
    pairs = judgments.pairs()
    earned = credit(pairs.difference(lists["alpha"].to_numpy()), pairs.difference(judgments.answer))
    rows = pl.DataFrame({"person": judgments.person[pairs.first], "earned": earned})
    return rows.group_by("person").mean()["earned"].to_numpy()
