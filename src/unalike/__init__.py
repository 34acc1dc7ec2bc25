"""Recommendation lists that people see as diverse."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from unalike.analysis.external_answers import analyze_choices as analyze_choices
    from unalike.analysis.external_answers import analyze_judgments as analyze_judgments
    from unalike.analysis.external_answers import analyze_ratings as analyze_ratings
    from unalike.analysis.learning import learn as learn
    from unalike.catalog import Catalog as Catalog
    from unalike.diversity.custom import Distances as Distances
    from unalike.diversity.custom import Vectors as Vectors
    from unalike.diversity.perception import PerceptionModel as PerceptionModel
    from unalike.diversity.registry import supported_metrics as supported_metrics
    from unalike.errors import UnalikeError as UnalikeError
    from unalike.evaluation.measure import measure as measure
    from unalike.evaluation.measure import summarize as summarize
    from unalike.evaluation.prestudy import prestudy as prestudy
    from unalike.evaluation.sweep import sweep as sweep
    from unalike.preparation.prepare import prepare as prepare
    from unalike.preparation.sample import sample_catalog as sample_catalog
    from unalike.relevance.ease import EASE as EASE
    from unalike.relevance.pool import Pool as Pool
    from unalike.reranking.arrays import rerank as rerank
    from unalike.reranking.batch import diversify as diversify
    from unalike.reranking.placement import place as place
    from unalike.reranking.recommend import recommend as recommend
    from unalike.reranking.request import Diversifier as Diversifier

__version__ = "0.1.0"

# Each name loads on first use, so that importing the package costs nothing.
_MODULES = {
    "Catalog": "catalog",
    "Distances": "diversity.custom",
    "Diversifier": "reranking.request",
    "EASE": "relevance.ease",
    "PerceptionModel": "diversity.perception",
    "Pool": "relevance.pool",
    "UnalikeError": "errors",
    "Vectors": "diversity.custom",
    "analyze_choices": "analysis.external_answers",
    "analyze_judgments": "analysis.external_answers",
    "analyze_ratings": "analysis.external_answers",
    "diversify": "reranking.batch",
    "learn": "analysis.learning",
    "measure": "evaluation.measure",
    "place": "reranking.placement",
    "prepare": "preparation.prepare",
    "prestudy": "evaluation.prestudy",
    "recommend": "reranking.recommend",
    "rerank": "reranking.arrays",
    "sample_catalog": "preparation.sample",
    "summarize": "evaluation.measure",
    "supported_metrics": "diversity.registry",
    "sweep": "evaluation.sweep",
}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name == "spark":
        return import_module("unalike.spark")
    if name not in _MODULES:
        raise AttributeError(f"module 'unalike' has no attribute {name!r}")
    globals()[name] = found = getattr(import_module(f"unalike.{_MODULES[name]}"), name)
    return found


def __dir__() -> list[str]:
    return __all__
