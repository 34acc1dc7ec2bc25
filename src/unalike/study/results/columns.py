"""Each exported table's columns, with their types and their lines in the codebook."""

from typing import Any

import polars as pl

_TIME = pl.Datetime("ms", "UTC")
_WHO = {
    "participant": (pl.String, "The participant's random id, which is not their recruitment id")
}
_LIST = {
    "list_id": (
        pl.String,
        "The list's id, made of the participant, the page of the study and the place on that page",
    )
}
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
        "simulated": (pl.Boolean, "Whether the participant is a bot"),
        "design": (
            pl.String,
            "The version of the study that the participant took; see designs.json",
        ),
        "status": (pl.String, "finished, unfinished, no_consent, unfit_device or screened_out"),
        "excluded": (pl.Boolean, "Whether the participant failed too many attention checks"),
        "failed_checks": (pl.Int64, "How many attention checks they failed"),
        "pages_answered": (pl.Int64, "How many pages they answered"),
        "started_at": (_TIME, "When they opened the link, in UTC"),
        "finished_at": (_TIME, "When their last answer was stored, in UTC"),
        "minutes": (pl.Float64, "The time from start to finish, in minutes"),
    },
    "lists": _WHO
    | _LIST
    | _WHERE
    | {
        "slot": (pl.Int64, "The list's place on the page, from 1"),
        "label": (pl.String, "The list's label, such as its genre, if it has one"),
        "items": (pl.String, "The item ids in the order shown, as a JSON array"),
        "tie": (
            pl.Int64,
            "If lists of different conditions on the page have the same items, the first slot "
            "among those lists",
        ),
        "seed": (pl.Int64, "The random seed that the list was made with"),
        "k": (pl.Int64, "How many items the list has"),
        "recommender": (
            pl.String,
            "The recommender that scored the list's items; “items” means a fixed list",
        ),
        "metric": (pl.String, "The metric that the list was diversified by"),
        "alpha": (
            pl.Float64,
            "The strength of diversification: 0 is relevance only, and 1 is diversity only",
        ),
        "max_loss": (
            pl.Float64,
            "For the method swap, the share of relevance that the list was allowed to lose",
        ),
        "method": (pl.String, "The re-ranking method"),
        "placement": (pl.String, "Where in the list its diverse items were put"),
        "diverse_items": (pl.Int64, "How many diverse items were asked for"),
        "personal_weight": (pl.Float64, "The weight of the participant's own genre shares"),
        "novelty": (pl.Float64, "The share of relevance's weight that went to novelty"),
        "broken_rules": (pl.String, "The rules that the list could not satisfy, if any"),
        "pool_size": (pl.Int64, "How many candidates the list was chosen from"),
        "relevance": (
            pl.Float64,
            "The items' mean eCDF of their scores, over the whole catalog. Empty for random and "
            "fixed lists, and in a step whose lists come from different recommenders",
        ),
        "item_novelty": (
            pl.Float64,
            "The items' mean novelty: the eCDF of having few ratings, over the whole catalog. "
            "Empty if the catalog has no ratings",
        ),
    },
    "list_items": _WHO
    | _LIST
    | {
        "rank": (pl.Int64, "The item's place in the list, from 1"),
        "item_id": (pl.String, "The item's id"),
        "title": (pl.String, "The item's title"),
        "diverse": (
            pl.Boolean,
            "Whether it is a diverse item: outside the k most relevant, or marked so in a fixed "
            "list",
        ),
        "score": (pl.Float64, "The item's score, on the scale of the list's recommender"),
        "source": (pl.String, "In an elicitation step, the sampler that drew the item"),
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
        "question_order": (
            pl.Int64,
            "If questions or rows were shuffled, this question's position, from 1",
        ),
        "option_order": (
            pl.String,
            "If options were shuffled, their values in the order shown, as a JSON array",
        ),
        "seconds": (
            pl.Float64,
            "The time from when the page was first shown until it was answered, by the server's "
            "clock",
        ),
        "active_seconds": (pl.Float64, "How long the page was in view, by the browser's clock"),
        "answered_at": (_TIME, "When the page's answers were stored"),
    },
}
