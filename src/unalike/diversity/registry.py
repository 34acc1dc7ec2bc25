"""The metrics by name, and which of them a catalog supports."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from unalike.catalog import Catalog
from unalike.diversity.binomial import Binomial
from unalike.diversity.custom import Distances, FunctionMetric, ListFunction, Vectors
from unalike.diversity.features import Features
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.errors import UnalikeError, check_choice, check_share

MetricChoice = str | Vectors | Distances | ListFunction


class Entry(NamedTuple):
    features: str
    needs: str
    build: Callable[[Catalog, float], Metric] | None = None  # Otherwise ILD over the features.


METRICS = {
    "ratings": Entry("ratings", "ratings (--ratings)"),
    "latent": Entry("latent", "an EASE model (--ratings, and not --no-model)"),
    "tags": Entry("tags", "a tags column (--join)"),
    "genres": Entry("genres", "a genres column (--join)"),
    "binomial": Entry("genres", "a genres column (--join)", Binomial),
    "text": Entry("text", "a column of plots (--join) or vectors (--vectors)"),
}


def supported_metrics(catalog: Catalog) -> list[str]:
    """The built-in metrics that the catalog has data for, then any vectors named by its maker."""
    spaces = catalog.info.spaces
    built_in = [name for name, entry in METRICS.items() if entry.features in spaces]
    return built_in + [name for name in spaces if name not in METRICS]


def require_metrics(catalog: Catalog) -> list[str]:
    supported = supported_metrics(catalog)
    if not supported:
        raise UnalikeError(
            f"{catalog.label} supports no metric. Prepare it with ratings, genres, tags, text or "
            "vectors."
        )
    return supported


def build_metrics(
    choices: Iterable[MetricChoice], catalog: Catalog, personal_weight: float = 0
) -> list[Metric]:
    check_share("The personal weight", personal_weight)
    metrics = [_build(choice, catalog, personal_weight) for choice in choices]
    if personal_weight and not any(metric.personal for metric in metrics):
        raise UnalikeError("A personal weight applies only to the metric 'binomial'.")
    return metrics


def _build(choice: MetricChoice, catalog: Catalog, personal_weight: float) -> Metric:
    if isinstance(choice, Vectors | Distances):
        return choice.metric(catalog)
    if callable(choice):
        return FunctionMetric(choice, catalog)
    if not isinstance(choice, str):
        raise UnalikeError(
            "A metric is a name, unalike.Vectors(...), unalike.Distances(...) or a function of a "
            f"list of ids, not a bare {type(choice).__name__}."
        )
    supported = supported_metrics(catalog)
    check_choice("metric", choice, dict.fromkeys([*METRICS, *supported]))
    if choice not in supported:
        raise UnalikeError(
            f"The metric {choice!r} needs a catalog prepared with {METRICS[choice].needs}. "
            f"{catalog.label} supports: {', '.join(supported) or 'no metric'}."
        )
    if choice in METRICS and (build := METRICS[choice].build):
        return build(catalog, personal_weight)
    return Ild(choice, Features.load(catalog, choice))
