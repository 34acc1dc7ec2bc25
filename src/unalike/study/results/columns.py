"""Each exported table's columns, with their types and their lines in the codebook."""

from typing import Any

import polars as pl

_TIME = pl.Datetime("ms", "UTC")
_WHO = {"participant": (pl.String, "A random id. It is not the recruitment id")}
_LIST = {"list_id": (pl.String, "The list: participant, page of the study, place on the page")}
_WHERE = {
    "step": (pl.String, "The step's id in study.toml"),
    "step_type": (pl.String, "The step's type"),
    "page": (pl.Int64, "The page within the step, from 1"),
    "block": (pl.Int64, "In recommendation rounds, the block, from 1"),
    "condition": (pl.String, "The condition of the list or the block"),
}
COLUMNS: dict[str, dict[str, tuple[Any, str]]] = {
    "participants": _WHO
    | {
        "simulated": (pl.Boolean, "A bot, not a person"),
        "design": (pl.String, "The version of the study that they took; see designs.json"),
        "status": (pl.String, "finished, unfinished, no_consent, unfit_device or screened_out"),
        "excluded": (pl.Boolean, "Failed too many attention checks"),
        "failed_checks": (pl.Int64, "How many attention checks they failed"),
        "pages_answered": (pl.Int64, "How many pages they answered"),
        "started_at": (_TIME, "When they opened the link, in UTC"),
        "finished_at": (_TIME, "When their last answer was stored"),
        "minutes": (pl.Float64, "From start to finish"),
    },
    "lists": _WHO
    | _LIST
    | _WHERE
    | {
        "slot": (pl.Int64, "The list's place on the page, from 1"),
        "label": (pl.String, "The scenario's genre"),
        "items": (pl.String, "The item ids in the order shown, as a JSON array"),
        "tie": (
            pl.Int64,
            "If a list of another condition on its page has the same items: the first slot of "
            "those lists",
        ),
        "seed": (pl.Int64, "The seed of its pool and placement"),
        "k": (pl.Int64, "How many items it has"),
        "recommender": (pl.String, "What scored its items; “items” is a fixed list"),
        "metric": (pl.String, "The metric that it was diversified by"),
        "alpha": (pl.Float64, "0 is relevance only, 1 diversity only"),
        "max_loss": (pl.Float64, "For swap: the share of relevance that a list could spend"),
        "method": (pl.String, "The re-ranking method"),
        "placement": (pl.String, "Where its diverse items went"),
        "diverse_items": (pl.Int64, "How many diverse items were asked for"),
        "personal_weight": (pl.Float64, "The weight of the person's own genre shares"),
        "novelty": (pl.Float64, "The share of relevance's weight that went to novelty"),
        "broken_rules": (pl.String, "Which of its rules gave way, if any did"),
        "pool_size": (pl.Int64, "How many candidates it was made from"),
        "relevance": (
            pl.Float64,
            "The items' mean eCDF of their scores, over the whole catalog. Empty for random and "
            "fixed lists, and in a step whose lists come from different recommenders",
        ),
        "item_novelty": (
            pl.Float64,
            "The items' mean eCDF of having few ratings, over the whole catalog. Empty with none",
        ),
    },
    "list_items": _WHO
    | _LIST
    | {
        "rank": (pl.Int64, "The item's place in the list, from 1"),
        "item_id": (pl.String, "The item"),
        "title": (pl.String, "Its title"),
        "diverse": (
            pl.Boolean,
            "Not among the k most relevant, or one of a fixed list's diverse items",
        ),
        "score": (pl.Float64, "Its score, on the scale of its list's recommender"),
        "source": (pl.String, "In elicitation, the sampler that drew it"),
    },
    "answers": _WHO
    | _LIST
    | _WHERE
    | {
        "item_id": (pl.String, "The item that the answer is about"),
        "question": (pl.String, "The question's id; see its own line in this codebook"),
        "value": (pl.Float64, "The answer as a number"),
        "text": (pl.String, "The answer's label, or free text"),
        "tied_with": (
            pl.String,
            "The other conditions whose list on the page has the same items as this answer's. A "
            "choice counts for them all",
        ),
        "missing": (
            pl.String,
            "Why there is no value: skipped (left empty), not_asked (hidden by show_if), "
            "dont_understand, too_few_items",
        ),
        "passed": (pl.Boolean, "For an attention check, whether it was passed"),
        "question_order": (pl.Int64, "Where questions or rows were shuffled, its place, from 1"),
        "option_order": (pl.String, "Where options were shuffled, their values as shown, in JSON"),
        "seconds": (
            pl.Float64,
            "From the page's first showing to its answer, by the server's clock",
        ),
        "active_seconds": (pl.Float64, "How long the page was in view, by the browser's clock"),
        "answered_at": (_TIME, "When the page's answers were stored"),
    },
}
