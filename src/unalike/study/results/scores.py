"""Computes the scores of multi-item scales from the answers to their items."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from unalike.runtime.progress import notices
from unalike.study.design.scores import Score
from unalike.study.forms.questions import Asked
from unalike.study.results.tables import Results
from unalike.study.visit.records import NOT_ASKED

# The columns that identify one response to a step's questions.
OCCASION = ["participant", "step", "page", "list_id"]
TOO_FEW_ITEMS = "too_few_items"


def with_scores(results: Results) -> Results:
    """Each score becomes one more question, in `answers` and in the codebook."""
    if not results.scores:
        return results
    parts = [results.answers]
    designs = {}
    unused = set(results.scores)
    for design_id, frozen in results.designs.items():
        people = results.participants.filter(design=design_id).select("participant")
        answers = results.answers.join(people, on="participant", how="semi")
        codebook = list(frozen["codebook"])
        for step, asked in _scores_in(results, design_id):
            parts.append(_scored(answers.filter(step=step), results.scores[asked.id], asked))
            codebook.append(_codebook_line(step, asked))
            unused.discard(asked.id)
        designs[design_id] = frozen | {"codebook": codebook}
    for name in sorted(unused) if designs else ():
        notices.warning("The score %r is left out: nobody's step asked all of its items.", name)
    return replace(results, answers=pl.concat(parts, rechunk=True), designs=designs)


def keyed_items(answers: pl.DataFrame, score: Score, asked: Asked) -> pl.DataFrame:
    """The answers to a score's items, with the reverse-coded ones turned round."""
    turned = sum(asked.bounds or ()) - pl.col("value")
    is_reversed = pl.col("question").is_in(score.reversed)
    items = answers.filter(pl.col("question").is_in(score.items))
    return items.with_columns(value=pl.when(is_reversed).then(turned).otherwise("value"))


def _scores_in(results: Results, design_id: str) -> Iterator[tuple[str, Asked]]:
    for step in results.steps_of(design_id):
        for name, score in results.scores.items():
            found = (score.as_question(name, judgment.asked()) for judgment in step.judgments())
            if asked := next(filter(None, found), None):
                yield step.id, asked


def _scored(answers: pl.DataFrame, score: Score, asked: Asked) -> pl.DataFrame:
    """A row for each response, with the mean of its items if over half of them were answered."""
    value = pl.col("value")
    is_enough = (2 * value.count() > len(score.items)).over(OCCASION)
    is_hidden = pl.col("missing").eq_missing(NOT_ASKED).all().over(OCCASION)
    rows = keyed_items(answers, score, asked).with_columns(
        question=pl.lit(asked.id),
        value=pl.when(is_enough).then(value.mean().over(OCCASION)),
        missing=pl.when(is_hidden)
        .then(pl.lit(NOT_ASKED))
        .when(~is_enough)
        .then(pl.lit(TOO_FEW_ITEMS)),
        text=pl.lit(None, pl.String),
        question_order=pl.lit(None, pl.Int64),
    )
    return rows.unique(OCCASION, keep="first", maintain_order=True)


def _codebook_line(step: str, asked: Asked) -> dict[str, str]:
    low, high = asked.bounds or (0, 0)
    values = f"A score from {low:g} to {high:g}, where more than half of its items were answered"
    return {"step": step, "question": asked.id, "wording": asked.wording, "values": values}
