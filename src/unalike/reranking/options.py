"""The list options, each declared once.

The keywords of the library, the flags of the command line, the keys of study.toml, the explorer's
form and the reference page all come from here. An option that only one method has stands beside
that method in the table of methods.
"""

import textwrap
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar, cast

from unalike.errors import UnalikeError, check_choice
from unalike.reranking.methods import METHODS, MethodOptions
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
RULES = ("max_per", "min_per", "apart", "strict")  # The options that say which lists are valid.


class SharedOptions(TypedDict, total=False):
    k: Annotated[int, Whole("How many items a list has.", default=8, least=1)]
    metric: Annotated[
        "MetricChoice | None",
        Option(
            "What diversity is measured by: ratings, latent, tags, genres, binomial, text, the "
            "name of the catalog's own vectors, any column of the candidates or the catalog, or a "
            "perception model's .json file.",
            default_text="binomial, or else the first that the method and the catalog support",
        ),
    ]
    alpha: Annotated[
        float | None,
        Share(
            "The weight of diversity, from 0 (relevance only) to 1 (diversity only). For swap it "
            "is one price for all lists, on the raw scores, in the place of a loss for each.",
            default_text="55/(55 + candidates) for ecdf, none for swap, and else 0.5",
            metavar="A",
        ),
    ]
    method: Annotated[
        str | None,
        Choice(
            f"How items are chosen: {', '.join(METHODS)}.",
            default_text="swap, or ecdf if there is an alpha or a number of diverse items",
            choices=METHODS,
        ),
    ]
    placement: Annotated[
        str | None,
        Choice(
            f"Where the diverse items go: {', '.join(PLACEMENTS)}.",
            default="none",
            choices=PLACEMENTS,
        ),
    ]
    diverse_items: Annotated[
        int | None,
        Whole(
            "Keep the k - M most relevant items, and pick M from outside the top k. The defaults "
            "then become the metric genres, alpha 0.5 and the placement dispersed.",
            metavar="M",
        ),
    ]
    personal_weight: Annotated[
        float,
        Share(
            "For the metric binomial: how much the user's own genre shares count, from 0 to 1.",
            default=0,
            metavar="W",
        ),
    ]
    max_per: Annotated[
        Mapping[str, int | Mapping[Any, int]] | None,
        Limits(
            "The most items that may share one value of a column, such as a genre or author, or "
            "that may have a value that you name.",
            least=0,
        ),
    ]
    min_per: Annotated[
        Mapping[str, Mapping[Any, int]] | None,
        Limits(
            "The fewest items that must have a value that you name.",
            least=0,
            needs_values=True,
            metavar="COLUMN:VALUE=N",
        ),
    ]
    apart: Annotated[
        Mapping[str, int | Mapping[Any, int]] | None,
        Limits("No two items in any N places in a row may share a value of a column."),
    ]
    strict: Annotated[
        bool | None,
        Flag("Where no full list keeps the rules, give a shorter one, and never break a cap."),
    ]
    pinned: Annotated[
        Iterable[Any] | Mapping[Any, int] | None,
        Ranks("Items that every list must have, each at the rank given or else at the top."),
    ]
    seed: Annotated[int, Whole("The seed of whatever is random.", default=0)]


class ListOptions(SharedOptions, MethodOptions, total=False):
    """The keywords of `diversify`, `recommend` and `Diversifier`."""


OPTIONS = declared_in(ListOptions)
_DEFAULTS = {name: option.default for name, option in OPTIONS.items()}
_MAX_LOSS = 0.05
_SECOND_PAPER = {"alpha": 0.5, "placement": "dispersed"}  # The defaults with `diverse_items`.


def completed(options: Mapping[str, Any]) -> ListOptions:
    """Check the options, and fill in the default of each that is missing or None.

    `metric` and ecdf's `alpha` stay None, since they depend on the catalog and on the number of
    candidates. Of swap's `alpha` and `max_loss`, one is None.
    """
    for name in options:
        check_choice("option", name, OPTIONS)
    chosen = {name: value for name, value in options.items() if value is not None}
    for name, value in chosen.items():
        OPTIONS[name].check(name, value)
    chosen = {name: value for name, value in chosen.items() if value is not False}

    method = chosen.get("method") or default_method(chosen)
    defaults = _DEFAULTS | {"method": method, "alpha": METHODS[method].default_alpha}
    if "diverse_items" in chosen:
        defaults |= _SECOND_PAPER
    if method == "swap":
        defaults |= {"alpha": None, "max_loss": None if "alpha" in chosen else _MAX_LOSS}
    complete = defaults | chosen

    if "alpha" in chosen and "max_loss" in chosen:
        raise UnalikeError(
            "Give `max_loss`, which limits each list's loss, or `alpha`, which is one price for "
            "all lists, but not both."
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
    """The papers' options mean the papers' method, unless an option of swap stands beside them."""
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
    """The words of a command line that mean these options."""
    arguments = []
    for name, value in options.items():
        if isinstance(OPTIONS[name], Flag):
            arguments += [flag_of(name)] if value else []
        else:
            for word in OPTIONS[name].words(value):
                arguments += [flag_of(name), word]
    return arguments


def describes_options(*left_out: str) -> Callable[[Documented], Documented]:
    """Put each option's meaning and default in the place of `**options` in a docstring."""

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
