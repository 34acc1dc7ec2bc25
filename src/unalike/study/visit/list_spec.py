"""The list options as study.toml holds them: the library's, and a few of a study's own."""

from collections.abc import Iterable, Mapping
from functools import partial
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    SerializerFunctionWrapHandler,
    ValidationInfo,
    create_model,
    model_serializer,
)

from unalike.diversity.perception import PerceptionModel
from unalike.diversity.registry import names_a_model
from unalike.relevance.pool import Pool
from unalike.reranking.options import OPTIONS, describes_options
from unalike.study.settings import Settings, Share

Amount = Annotated[int, Field(ge=0)]

# A design is known by a hash of its JSON. So that a new option does not make every stored design a
# different one, the JSON has these keys, always and in this order, and any other only if it is set.
_KEYS_OF_FORMAT_1 = (
    *("k", "metric", "alpha", "method", "placement", "diverse_items", "personal_weight", "window"),
    *("max_per", "pinned", "novelty", "pool_top", "pool_random", "min_interactions"),
)


def _with_its_model(metric: Any, info: ValidationInfo) -> Any:
    """A model's file becomes part of the design, so that it is frozen with the rest."""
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
        if name != "seed"  # Each list of a study has its own.
    }
    types["k"] = Annotated[int, Field(ge=1, le=100)]
    types["metric"] = Annotated[str | PerceptionModel, BeforeValidator(_with_its_model)]
    return {name: (kind | None, None) for name, kind in types.items()}


_LibraryOptions: Any = create_model("_LibraryOptions", __base__=Settings, **_library_fields())


@describes_options("seed")
class ListSpec(_LibraryOptions):  # type: ignore[misc]
    """Options for a list. One that is left out keeps the value that it had.

    Args:
        novelty: The share of relevance's weight that goes to novelty. The default is 0.
        pool_top: How many candidates are taken by relevance. The default is 250.
        pool_random: How many candidates are drawn at random. The default is 250.
        min_interactions: Items with fewer are no candidates, while enough others remain. The
            default is 10.
        **options
    """

    novelty: Share | None = None
    pool_top: Amount | None = None
    pool_random: Amount | None = None
    min_interactions: Amount | None = None

    def chosen(self) -> dict[str, Any]:
        """The options that are set."""
        values = {name: getattr(self, name) for name in ListSpec.model_fields}
        return {name: value for name, value in values.items() if value is not None}

    def said(self) -> str:
        """The options that are set, for a methods paragraph."""
        return ", ".join(
            f"{name} = {value.name if isinstance(value, PerceptionModel) else value}"
            for name, value in self.chosen().items()
        )

    def library_options(self) -> dict[str, Any]:
        return {name: value for name, value in self.chosen().items() if name in OPTIONS}

    @classmethod
    def merged(cls, specs: Iterable["ListSpec"]) -> Self:
        """A later option replaces an earlier. So do `alpha` and `max_loss` each other."""
        options: dict[str, Any] = {}
        for spec in specs:
            chosen = spec.chosen()
            if "alpha" in chosen or "max_loss" in chosen:
                options.pop("alpha", None)
                options.pop("max_loss", None)
            options |= chosen
        return cls(**options)

    def pool(self) -> Pool:
        sizes = {
            "top": self.pool_top,
            "random": self.pool_random,
            "min_interactions": self.min_interactions,
        }
        return Pool(**{name: size for name, size in sizes.items() if size is not None})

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
    """Such as: “short” (k = 6), “long” (k = 8)."""
    said = {name: spec.said() for name, spec in levels.items()}
    return ", ".join(f"“{name}” ({text})" if text else f"“{name}”" for name, text in said.items())
