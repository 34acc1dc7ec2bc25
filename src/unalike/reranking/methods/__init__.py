"""The table of re-ranking methods. Each is in the module of its name, imported on first use.

A method is a named tuple with two functions. `of(scorer, plan)` builds it in Python, and
`fill(draft, ledger)` makes one list inside a kernel. See docs/architecture.md.
"""

from collections.abc import Collection
from functools import cache
from importlib import import_module
from typing import Annotated, Any, Literal, NamedTuple, TypedDict

from unalike.reranking.option_types import Flag, Share, Whole

DEFAULT_MAX_LOSS = 0.05
DEFAULT_ECDF_ALPHA = "55/(55 + candidates)"  # Describes `ecdf.default_alpha`, for help and logs.


class MethodOptions(TypedDict, total=False):
    """The options that only one method has."""

    max_loss: Annotated[
        float | None,
        Share(
            "For swap: the largest share of each list's relevance to give up for diversity.",
            default_text=f"{DEFAULT_MAX_LOSS}, unless alpha is given",
        ),
    ]
    keep_duplicates: Annotated[
        bool, Flag("For swap: allow items with identical embeddings in the same list.")
    ]
    window: Annotated[
        int | None,
        Whole(
            "For ssd: how many of the latest picks a candidate is compared with.",
            default_text="all",
            least=1,
        ),
    ]


class Entry(NamedTuple):
    needs: Literal["gains", "distances", "genres"]  # What the metric must provide.
    default_alpha: float | None = 0.5
    options: Collection[str] = ()
    most_candidates: int | None = None  # A limit, for a method that needs quadratic memory.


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
