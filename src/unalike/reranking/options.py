"""The list options, each declared once.

The keywords of the library, the flags of the command line, the keys of study.toml, the explorer's
form and the reference page all come from here. An option that only one method has stands beside
that method in the table of methods.
"""

import textwrap
from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING, Annotated, Any, TypedDict, TypeVar, cast

from unalike.errors import UnalikeError, check_choice
from unalike.reranking.methods import METHODS, MethodOptions
from unalike.reranking.option_types import (
    Choice,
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


class SharedOptions(TypedDict, total=False):
    k: Annotated[int, Whole("How many items a list has.", default=8, least=1)]
    metric: Annotated[
        "MetricChoice | None",
        Option(
            "What diversity is measured by: ratings, latent, tags, genres, binomial, text, the "
            "name of the catalog's own vectors, or a perception model's .json file.",
            default_text="binomial, or else the first that the method and the catalog support",
        ),
    ]
    alpha: Annotated[
        float | None,
        Share(
            "The weight of diversity, from 0 (relevance only) to 1 (diversity only).",
            default_text="55/(55 + candidates) for ecdf, which is 0.1 for 500, and else 0.5",
            metavar="A",
        ),
    ]
    method: Annotated[
        str | None,
        Choice(
            f"How items are chosen: {', '.join(METHODS)}.",
            default="ecdf",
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
        Mapping[str, int] | None,
        Limits("The most items that may share one value of a column, such as a genre or author."),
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
_SECOND_PAPER = {"alpha": 0.5, "placement": "dispersed"}  # The defaults with `diverse_items`.


def completed(options: Mapping[str, Any]) -> ListOptions:
    """Check the options, and fill in the default of each that is missing or None.

    Only `metric` and ecdf's `alpha` can have a default and still be None afterwards, since they
    depend on the catalog and on the number of candidates.
    """
    for name in options:
        check_choice("option", name, OPTIONS)
    chosen = {name: value for name, value in options.items() if value is not None}
    for name, value in chosen.items():
        OPTIONS[name].check(name, value)

    method = chosen.get("method", _DEFAULTS["method"])
    defaults = _DEFAULTS | {"alpha": METHODS[method].default_alpha}
    if "diverse_items" in chosen:
        defaults |= _SECOND_PAPER
    complete = defaults | chosen

    for name in chosen:
        if (owner := method_of(name)) not in (None, method):
            raise UnalikeError(f"`{name}` applies only to the method {owner!r}.")
    if chosen.get("diverse_items", 0) > complete["k"]:
        raise UnalikeError(
            f"{chosen['diverse_items']} diverse items do not fit a list of k = {complete['k']}."
        )
    return cast(ListOptions, complete)


def method_of(option: str) -> str | None:
    """The one method that has this option, or None if all have it."""
    return next((name for name, entry in METHODS.items() if option in entry.options), None)


def flag_of(option: str) -> str:
    """How the command line spells an option."""
    return {"k": "-k", "pinned": "--pin"}.get(option, "--" + option.replace("_", "-"))


def as_arguments(options: Mapping[str, Any]) -> list[str]:
    """The words of a command line that mean these options."""
    return [
        argument
        for name, value in options.items()
        for word in OPTIONS[name].words(value)
        for argument in (flag_of(name), word)
    ]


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
