"""The list options, each declared once.

The keywords of the library, the flags of the command line, the keys of study.toml, the explorer's
form and the reference page all come from here. An option that belongs to one method is
declared in `methods/__init__.py` instead.
"""

import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from enum import Enum
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar, cast

from unalike.errors import UnalikeError, check_choice
from unalike.reranking.methods import DEFAULT_ECDF_ALPHA, DEFAULT_MAX_LOSS, METHODS, MethodOptions
from unalike.reranking.option_types import (
    Choice,
    Flag,
    Limits,
    Option,
    Ranks,
    Share,
    Whole,
    declared_in,
)

if TYPE_CHECKING:
    from unalike.diversity.registry import MetricChoice

Documented = TypeVar("Documented", bound=Callable[..., Any])

PLACEMENTS = ("none", "top", "middle", "bottom", "dispersed", "random")
RULES = ("max_per", "min_per", "apart", "strict")  # The options that constrain a list.


class SharedOptions(TypedDict, total=False):
    k: Annotated[int, Whole("How many items a list has.", default=8, least=1)]
    metric: Annotated[
        "MetricChoice | None",
        Option(
            "The diversity metric: ratings, latent, tags, genres, binomial, text, the name of the "
            "catalog's own vectors, any column of the candidates or the catalog, or a perception "
            "model's .json file.",
            default_text="binomial if possible, otherwise the first metric that the method can use",
        ),
    ]
    alpha: Annotated[
        float | None,
        Share(
            "The weight of diversity, from 0 (relevance only) to 1 (diversity only). With swap it "
            "replaces the limit on each list's loss, and its effect depends on the scores' units.",
            default_text=f"{DEFAULT_ECDF_ALPHA} for ecdf, unset for swap, and 0.5 for the others",
            metavar="A",
        ),
    ]
    method: Annotated[
        str | None,
        Choice(
            f"The re-ranking method: {', '.join(METHODS)}.",
            default_text="swap, or ecdf if alpha or the number of diverse items is given",
            choices=METHODS,
        ),
    ]
    placement: Annotated[
        str | None,
        Choice(
            f"Where to put the items from outside the top k: {', '.join(PLACEMENTS)}.",
            default="none",
            choices=PLACEMENTS,
        ),
    ]
    diverse_items: Annotated[
        int | None,
        Whole(
            "Keep the k - M most relevant items, and pick M from outside the top k. This changes "
            "the default metric to genres, alpha to 0.5 and the placement to dispersed.",
            metavar="M",
        ),
    ]
    personal_weight: Annotated[
        float,
        Share(
            "For the metric binomial: the weight of the user's own genre shares against those of "
            "all users, from 0 to 1.",
            default=0,
            metavar="W",
        ),
    ]
    max_per: Annotated[
        Mapping[str, int | Mapping[Any, int]] | None,
        Limits(
            "Allow at most N items with the same value in a column, such as a genre or an author. "
            "Name a value to cap only that value.",
            least=0,
        ),
    ]
    min_per: Annotated[
        Mapping[str, Mapping[Any, int]] | None,
        Limits(
            "Require at least N items with the given value in a column.",
            least=0,
            needs_values=True,
            metavar="COLUMN:VALUE=N",
        ),
    ]
    apart: Annotated[
        Mapping[str, int | Mapping[Any, int]] | None,
        Limits("Keep items with the same value in a column at least N ranks apart."),
    ]
    strict: Annotated[
        bool | None,
        Flag("If no full list satisfies the rules, return a shorter list. A cap is never broken."),
    ]
    pinned: Annotated[
        Iterable[Any] | Mapping[Any, int] | None,
        Ranks("Items to put in every list, at the given ranks or else at the top."),
    ]
    seed: Annotated[
        int, Whole("The seed for random placement and for drawing candidates.", default=0)
    ]


class ListOptions(SharedOptions, MethodOptions, total=False):
    """The keywords of `diversify`, `recommend` and `Diversifier`."""


OPTIONS = declared_in(ListOptions)
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}
_DEFAULTS_WITH_DIVERSE_ITEMS = {"alpha": 0.5, "placement": "dispersed"}


def completed(options: Mapping[str, Any]) -> ListOptions:
    """Check the options, and fill in the default of each that is missing or None.

    The defaults of `metric` and of ecdf's `alpha` stay None, since they depend on the catalog and
    on the number of candidates. For swap, exactly one of `alpha` and `max_loss` is None.
    """
    for name in options:
        check_choice("option", name, OPTIONS)
    chosen = {
        name: value.value if isinstance(value, Enum) else value  # Such as pyversity's Strategy.
        for name, value in options.items()
        if value is not None
    }
    for name, value in chosen.items():
        OPTIONS[name].check(name, value)
    chosen = {name: value for name, value in chosen.items() if value is not False}

    method = chosen.get("method") or default_method(chosen)
    defaults = _DEFAULTS | {"method": method, "alpha": METHODS[method].default_alpha}
    if "diverse_items" in chosen:
        defaults |= _DEFAULTS_WITH_DIVERSE_ITEMS
    if method == "swap":
        defaults |= {"alpha": None, "max_loss": None if "alpha" in chosen else DEFAULT_MAX_LOSS}
    complete = defaults | chosen

    if "alpha" in chosen and "max_loss" in chosen:
        raise UnalikeError(
            "Give `max_loss`, which limits each list's loss of relevance, or `alpha`, which weighs "
            "diversity against relevance, but not both."
        )
    for name in chosen:
        if (owner := method_of(name)) not in (None, method):
            raise UnalikeError(f"`{name}` applies only to the method {owner!r}.")
    if chosen.get("diverse_items", 0) > complete["k"]:
        raise UnalikeError(
            f"{chosen['diverse_items']} diverse items do not fit a list of k = {complete['k']}."
        )
    return cast(ListOptions, complete)


def default_method(options: Collection[str]) -> str:
    """ecdf if `alpha` or `diverse_items` is given and none of swap's options is; otherwise swap."""
    from_the_papers = "alpha" in options or "diverse_items" in options
    of_swap = any(name in options for name in METHODS["swap"].options)
    return "ecdf" if from_the_papers and not of_swap else "swap"


def method_of(option: str) -> str | None:
    """The one method that has this option, or None if all have it."""
    return next((name for name, entry in METHODS.items() if option in entry.options), None)


def flag_of(option: str) -> str:
    """How the command line spells an option."""
    return {"k": "-k", "pinned": "--pin"}.get(option, "--" + option.replace("_", "-"))


def as_arguments(options: Mapping[str, Any]) -> list[str]:
    """Write these options as command-line arguments."""
    arguments = []
    for name, value in options.items():
        if isinstance(OPTIONS[name], Flag):
            arguments += [flag_of(name)] if value else []
        else:
            for word in OPTIONS[name].words(value):
                arguments += [flag_of(name), word]
    return arguments


def describes_options(*left_out: str) -> Callable[[Documented], Documented]:
    """A decorator that replaces `**options` in a docstring with each option's help and default."""

    def describe(function: Documented) -> Documented:
        entries = [_docstring_entry(name) for name in OPTIONS if name not in left_out]
        entries.insert(0, "**options: Any of the list options, which follow.")
        docstring = function.__doc__ or ""
        before, marker, after = docstring.partition("**options\n")
        indent = before[before.rfind("\n") + 1 :]
        described = textwrap.indent("\n".join(entries), indent).lstrip()
        function.__doc__ = f"{before}{described}\n{after}" if marker else docstring
        return function

    return describe


def _docstring_entry(name: str) -> str:
    option = OPTIONS[name]
    default = f" The default is {option.shown_default}." if option.shown_default else ""
    return textwrap.fill(f"{name}: {option.help}{default}", 88, subsequent_indent="    ")
