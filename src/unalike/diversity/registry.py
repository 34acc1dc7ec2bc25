"""The metrics by name, and which of them a catalog supports."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple, NoReturn

from unalike.catalog import Catalog
from unalike.catalog.entries import matching
from unalike.diversity.binomial import Binomial
from unalike.diversity.blend import Blend
from unalike.diversity.calibration import Taste
from unalike.diversity.columns import column_metric, values_of
from unalike.diversity.custom import Distances, FunctionMetric, ListFunction, Vectors
from unalike.diversity.features import Features, is_embedding
from unalike.diversity.ild import Ild
from unalike.diversity.metric import Metric
from unalike.diversity.perception import PerceptionModel
from unalike.errors import UnalikeError, check_choice, check_share
from unalike.runtime.files import PathLike
from unalike.runtime.progress import notices
from unalike.tables.roles import ROLES, spelling

MetricChoice = PathLike | PerceptionModel | Vectors | Distances | ListFunction


class Entry(NamedTuple):
    features: str  # The name of the catalog's vectors that the metric uses.
    needs: str  # What a catalog must be prepared with, for an error message.
    build: Callable[[Catalog, float], Metric] | None = None  # Otherwise ILD over the features.


_ANY_COLUMN = "(`prepare(columns=...)` or `prepare(join=...)`)"
METRICS = {
    "ratings": Entry("ratings", "ratings (`prepare(ratings=...)`)"),
    "latent": Entry("latent", "an EASE model, which needs ratings and not `prepare(model=False)`"),
    "tags": Entry("tags", f"a tags column {_ANY_COLUMN}"),
    "genres": Entry("genres", f"a genres column {_ANY_COLUMN}"),
    "binomial": Entry("genres", f"a genres column {_ANY_COLUMN}", Binomial),
    "text": Entry("text", f"a column of descriptions {_ANY_COLUMN} or `prepare(vectors=...)`"),
}


def supported_metrics(catalog: Catalog) -> list[str]:
    """Find which metrics a catalog can measure and diversify by.

    Args:
        catalog: A `Catalog`.

    Returns:
        The names of the built-in metrics that it has data for, then those of any further vectors.
    """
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


def names_a_model(choice: object) -> bool:
    return isinstance(choice, os.PathLike) or (
        isinstance(choice, str) and choice.lower().endswith(".json")
    )


def loaded(choice: Any) -> Any:
    """Read the perception model if `choice` names its file. Return any other choice as it is."""
    return PerceptionModel.load(choice) if names_a_model(choice) else choice


def features_of(choice: MetricChoice) -> set[str]:
    """The names of the catalog's vectors that a metric may use."""
    choice = loaded(choice)
    if isinstance(choice, PerceptionModel):
        names = list(choice.weights)
    else:
        names = [choice] if isinstance(choice, str) else []
    plain = (name.removesuffix("_discounted") for name in names)
    return {*names, *(METRICS[name].features if name in METRICS else name for name in plain)}


def taste_of(catalog: Catalog) -> Taste:
    _build("genres", catalog, 0)  # Raises the usual error if the catalog has no genres.
    return Taste("genres", Features.load(catalog, "genres", stored=False))


def build_metrics(
    choices: Iterable[MetricChoice], catalog: Catalog, personal_weight: float = 0
) -> list[Metric]:
    metrics = [build_metric(choice, catalog, personal_weight) for choice in choices]
    check_personal(personal_weight, any(metric.personal for metric in metrics))
    return metrics


def build_metric(choice: MetricChoice, catalog: Catalog, personal_weight: float = 0) -> Metric:
    check_share("`personal_weight`", personal_weight)
    return _build(loaded(choice), catalog, personal_weight)


def check_personal(personal_weight: float, is_used: bool) -> None:
    check_share("`personal_weight`", personal_weight)
    if personal_weight and not is_used:
        raise UnalikeError("`personal_weight` applies only to the metric 'binomial'.")


def metric_column(catalog: Catalog, name: str) -> str | None:
    """The item column that a metric's name refers to, or None if it is built in or unknown."""
    if name in METRICS:
        return None
    column = matching(name, catalog.column_names)
    # `prepare` stores a column such as "category" under the name "genres".
    means_genres = any(spelling(name) in headers for headers in ROLES["genres"])
    if column is None and means_genres and "genres" in catalog.info.spaces:
        return "genres"
    return column


def refuse_metric(name: str, catalog: Catalog, own_columns: Sequence[str] = ()) -> NoReturn:
    supported = supported_metrics(catalog)
    if name in METRICS:
        has = f" {catalog.label} supports: {', '.join(supported) or 'no metric'}."
        raise UnalikeError(
            f"The metric {name!r} needs a catalog prepared with {METRICS[name].needs}."
            + (has if catalog else "")
        )
    columns = [each for each in catalog.column_names if each not in ("item_id", "title", "image")]
    if choices := [*(METRICS if catalog else ()), *supported, *columns, *own_columns]:
        check_choice("metric", name, dict.fromkeys(choices))
    raise UnalikeError(f"The metric {name!r} needs a column of that name, or a catalog.")


def _build(choice: MetricChoice, catalog: Catalog, personal_weight: float) -> Metric:
    if isinstance(choice, PerceptionModel):
        return _blend(choice, catalog)
    if isinstance(choice, Vectors | Distances):
        return choice.metric(catalog)
    if callable(choice):
        return FunctionMetric(choice, catalog)
    if not isinstance(choice, str):
        raise UnalikeError(
            "A metric is a name, a perception model, unalike.Vectors(...), unalike.Distances(...) "
            f"or a function of a list of ids, not a bare {type(choice).__name__}."
        )
    if choice not in supported_metrics(catalog):
        if column := metric_column(catalog, choice):
            return column_metric(choice, values_of(catalog.column(column)))
        refuse_metric(choice, catalog)
    if choice in METRICS and (build := METRICS[choice].build):
        return build(catalog, personal_weight)
    # Items that the same few people rated, or with the same tags, are still different items.
    describes_content = choice == "text" or choice not in METRICS
    vectors = Features.load(catalog, choice, stored=False).space
    return Ild(choice, Features.load(catalog, choice), describes_content and is_embedding(vectors))


def _blend(model: PerceptionModel, catalog: Catalog) -> Metric:
    weights = {name: weight for name, weight in model.weights.items() if weight}
    if lacking := [name for name in weights if name not in supported_metrics(catalog)]:
        raise UnalikeError(
            f"The model {model.name!r} needs the metrics {', '.join(lacking)}, which "
            f"{catalog.label} lacks."
        )
    if model.simulated:
        notices.warning(
            f"The model {model.name!r} was learnt from simulated answers, not from people."
        )
    terms = [
        (weights[name] / model.deviations[name], _build(name, catalog, 0))
        for name in sorted(weights)
    ]
    return Blend(model.name, terms)
