"""The table of re-ranking methods. Each is in the file of its name, which loads on first use.

A method is a named tuple with `of(scorer, plan)`, which builds it in Python, and
`fill(draft, ledger)`, which makes one list in a kernel. docs/architecture.md shows how they fit.
"""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from unalike.reranking.option_types import Flag, Share, Whole


class MethodOptions(TypedDict, total=False):
    """The options that only one method has."""

    max_loss: Annotated[
        float | None,
        Share(
            "For swap: the share of each list's relevance that may be spent on diversity.",
            default_text="0.05, unless there is an alpha",
        ),
    ]
    keep_duplicates: Annotated[
        bool, Flag("For swap: let a list hold two items whose embeddings are the same.")
    ]
    window: Annotated[
        int | None,
        Whole("For ssd: how many of the latest picks count.", default_text="all", least=1),
    ]


class Entry(NamedTuple):
    needs: Literal["gains", "distances", "genres"]  # Of a metric.
    default_alpha: float | None = 0.5
    options: Collection[str] = ()
    most_candidates: int | None = None  # Where memory grows faster than their number.


METHODS = {
    "swap": Entry("gains", default_alpha=None, options=["max_loss", "keep_duplicates"]),
    "ecdf": Entry("gains", default_alpha=None),
    "mmr": Entry("distances"),
    "msd": Entry("distances"),
    "dpp": Entry("distances"),
    "ssd": Entry("distances", options=["window"]),
    "cover": Entry("distances", most_candidates=20_000),
    "xquad": Entry("genres"),
    "calibrated": Entry("genres"),
}


@cache
def method_class(name: str) -> Any:
    return getattr(import_module(f"{__name__}.{name}"), name.title())
