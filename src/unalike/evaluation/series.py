"""Lists what a sweep tries. A *series* is one method and metric, with one option to vary."""

from collections.abc import Sequence
from typing import NamedTuple

from unalike.catalog import Catalog
from unalike.diversity.registry import names_a_model, supported_metrics
from unalike.errors import check_choice
from unalike.reranking.methods import METHODS
from unalike.reranking.planning import usable_metrics
from unalike.runtime.progress import notices


class Series(NamedTuple):
    method: str
    metric: str
    knob: str  # The list option that is searched.


def _usable(catalog: Catalog, method: str, metrics: list[str]) -> list[str]:
    """The catalog's metrics that the method can use, and any columns that are swept."""
    supported = supported_metrics(catalog)
    usable = usable_metrics(catalog, method) if supported else []
    columns = [name for name in metrics if name not in supported and not names_a_model(name)]
    if METHODS[method].needs == "genres":
        columns = [name for name in columns if name == "genres"]
    return usable + columns


def series_of(
    catalog: Catalog, methods: Sequence[str] | None, metrics: list[str], most_candidates: int
) -> list[Series]:
    """The series for these methods, or for every method that applies if none is named."""
    series = []
    for method in dict.fromkeys(methods or METHODS):
        check_choice("method", method, METHODS)
        entry = METHODS[method]
        usable = metrics if entry.needs == "gains" else _usable(catalog, method, metrics)
        # A method that cannot optimise `binomial` optimises the genres' vectors instead.
        closest = (
            "genres" if name == "binomial" and name not in usable else name for name in metrics
        )
        chosen = [name for name in dict.fromkeys(closest) if name in usable]
        if methods and not usable:
            notices.warning(f"{method} is left out, as the catalog has no metric that it can use.")
        elif entry.most_candidates and most_candidates > entry.most_candidates:
            notices.warning(
                f"{method} is left out, as it takes at most {entry.most_candidates:,} candidates."
            )
        else:
            knobs = ("max_loss", "alpha") if method == "swap" else ("alpha",)
            for metric in chosen or (usable[:1] if methods else []):
                series += [Series(method, metric, knob) for knob in knobs]
    return series
