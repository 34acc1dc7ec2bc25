"""The list options as study.toml holds them: the library's, and a few of a study's own."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import PurePath
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    create_model,
    model_serializer,
    model_validator,
)

from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import names_a_model
from unalike.errors import check_choice
from unalike.relevance.pool import Pool
from unalike.reranking.options import OPTIONS, describes_options
from unalike.study.settings import Settings, Share, check_distinct
from unalike.study.visit.own.files import OwnRecommender
from unalike.study.visit.recommenders import BUILT_IN

Amount = Annotated[int, Field(ge=0)]

# A design's id is a hash of its JSON. So that a new option does not change the ids of stored
# designs, the JSON always has these keys in this order, and has any other key only if it is set.
_KEYS_OF_FORMAT_1 = (
    *("k", "metric", "alpha", "method", "placement", "diverse_items", "personal_weight", "window"),
    *("max_per", "pinned", "novelty", "pool_top", "pool_random", "min_interactions"),
)
_DEFAULT_K = OPTIONS["k"].default
# Pairs of options that exclude each other. In a merge, the later one replaces the earlier.
_RIVALS = [("alpha", "max_loss"), ("recommender", "items")]


def _with_its_files(recommender: Any, info: ValidationInfo) -> Any:
    """Fingerprint a function or a file of scores, so that editing it changes the design's id."""
    if isinstance(recommender, dict | OwnRecommender | None):
        return recommender
    if isinstance(recommender, str) and recommender.startswith("similar:"):
        return recommender
    if isinstance(recommender, str) and PurePath(recommender).suffix:
        if not info.context:
            raise ValueError("Name a file in study.toml, so that it is part of the design.")
        return OwnRecommender.read(recommender, info.context["folder"])
    if recommender not in BUILT_IN:
        check_choice("recommender", recommender, [*BUILT_IN, "FILE.py:FUNCTION", "FILE.csv"])
    return recommender


def _as_ids(items: Any) -> Any:
    if not isinstance(items, list):
        return items
    ids = [str(item) if type(item) is int else item for item in items]
    check_distinct("item", map(str, ids))
    return ids


def _with_its_model(metric: Any, info: ValidationInfo) -> Any:
    """Load a perception model's file into the design, so that it is stored with the design."""
    if info.context and names_a_model(metric):
        return PerceptionModel.load(info.context["folder"] / metric)
    return metric


def _checked(name: str, value: Any) -> Any:
    OPTIONS[name].check(name, value)
    return value


def _library_fields() -> dict[str, Any]:
    types: dict[str, Any] = {
        name: Annotated[option.plain_type, AfterValidator(partial(_checked, name))]
        for name, option in OPTIONS.items()
        if name != "seed"  # The study gives each list its own seed.
    }
    types["k"] = Annotated[int, Field(ge=1, le=100)]
    types["metric"] = Annotated[str | PerceptionModel, BeforeValidator(_with_its_model)]
    return {name: (kind | None, None) for name, kind in types.items()}


_LibraryOptions: Any = create_model("_LibraryOptions", __base__=Settings, **_library_fields())


@describes_options("seed")
class ListSpec(_LibraryOptions):  # type: ignore[misc]
    """Options for a list. When several specs are merged, an unset option keeps its earlier value.

    Args:
        recommender: What scores the items: "ease", "popular", "random", "similar" or
            "similar:METRIC", and in study.toml also "FILE.py:FUNCTION" or a file of scores. The
            default is "ease", or "similar" if the catalog has no model.
        items: The ids of a fixed list, in the place of a recommender.
        novelty: The share of relevance's weight that goes to novelty. The default is 0.
        pool_top: How many candidates are taken by relevance. The default is 250.
        pool_random: How many candidates are drawn at random. The default is 250.
        min_interactions: Items with fewer interactions are excluded if enough others remain. The
            default is 10, or 0 with `recommender` or `items`.
        **options
    """

    recommender: Annotated[str | OwnRecommender | None, BeforeValidator(_with_its_files)] = None
    items: Annotated[list[str] | None, BeforeValidator(_as_ids), Field(min_length=1)] = None
    novelty: Share | None = None
    pool_top: Amount | None = None
    pool_random: Amount | None = None
    min_interactions: Amount | None = None

    @model_validator(mode="after")
    def _has_one_source(self) -> Self:
        if self.recommender and self.items:
            raise ValueError("Give `recommender` or `items`, not both.")
        return self

    @property
    def names_its_source(self) -> bool:
        return bool(self.recommender or self.items)

    @property
    def is_plain(self) -> bool:
        """Whether the list is just its source's top k, because no option asks for diversity."""
        strength = self.max_loss if self.alpha is None else self.alpha
        diversifies = self.method if strength is None else strength
        return self.names_its_source and not (diversifies or self.diverse_items or self.novelty)

    @property
    def is_personal(self) -> bool:
        """Whether it is made from what the person likes."""
        return not self.items and self.recommender not in ("popular", "random")

    @property
    def length(self) -> int:
        return int(self.k or (len(self.items) if self.items else _DEFAULT_K))

    def chosen(self) -> dict[str, Any]:
        """The options that are set."""
        values = {name: getattr(self, name) for name in ListSpec.model_fields}
        return {name: value for name, value in values.items() if value is not None}

    def said(self) -> str:
        """The options that are set, for a methods paragraph."""
        return ", ".join(
            f"{name} = {getattr(value, 'name', value)}" for name, value in self.chosen().items()
        )

    def library_options(self) -> dict[str, Any]:
        options = {name: value for name, value in self.chosen().items() if name in OPTIONS}
        return options | {"k": self.length}

    @classmethod
    def merged(cls, specs: Iterable["ListSpec"]) -> Self:
        """Merge specs in order. A later option replaces an earlier one, or one that it excludes."""
        options: dict[str, Any] = {}
        for spec in specs:
            chosen = spec.chosen()
            for rivals in _RIVALS:
                if chosen.keys() & rivals:
                    options = {name: options[name] for name in options if name not in rivals}
            options |= chosen
        return cls(**options)

    def pool(self) -> Pool:
        sizes = {
            "top": self.pool_top,
            "random": self.pool_random,
            "min_interactions": self.min_interactions,
        }
        defaults = {"min_interactions": 0} if self.names_its_source else {}
        pool = Pool(**defaults | {name: size for name, size in sizes.items() if size is not None})
        return replace(pool, top=pool.top + pool.random, random=0) if self.is_plain else pool

    @model_serializer(mode="wrap")
    def _as_stored(self, serialize: SerializerFunctionWrapHandler) -> dict[str, Any]:
        dumped = serialize(self)
        stored = {name: dumped[name] for name in _KEYS_OF_FORMAT_1 if name in dumped}
        for name, value in dumped.items():
            if value is not None or name not in ListSpec.model_fields:
                stored[name] = value
        return stored


Between = Mapping[str, Mapping[str, ListSpec]]  # The levels of each between-participants factor.


def levels_said(levels: Mapping[str, ListSpec]) -> str:
    """Describe levels in words, such as: “short” (k = 6), “long” (k = 8)."""
    said = {name: spec.said() for name, spec in levels.items()}
    return ", ".join(f"“{name}” ({text})" if text else f"“{name}”" for name, text in said.items())
