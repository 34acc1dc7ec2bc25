"""The base of the steps that make lists for each participant."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, cycle, product
from typing import Annotated, ClassVar

from pydantic import Field

from unalike.errors import UnalikeError
from unalike.study.settings import Name
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import crossed, labelled_orders
from unalike.study.visit.list_spec import Between, ListSpec, levels_said
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.records import Page, ShownList
from unalike.study.visit.visit import Visit

_ROOM_FOR_LIKES = 30
_NOT_OF_DIVERSITY = {"recommender", "k"}


class ListingStep(Step):
    """A step with lists. A list's condition overrides its `between` factors, and those `lists`."""

    # Whether `study check` should warn of conditions that are identical or confounded.
    conditions_compared: ClassVar[bool] = True

    lists: ListSpec = ListSpec()
    between: list[Name] = Field(default_factory=list)
    conditions: Annotated[Mapping[Name, ListSpec], Field(min_length=1)]

    def needs_likes(self, between: Between) -> bool:
        return any(spec.is_personal for spec in self.all_specs(between))

    def condition_names(self, earlier: Sequence[Step]) -> list[str]:
        return list(self.conditions)

    def conditions_said(self, lead: str = "one for each of ") -> str:
        """Describe the conditions in words, for `task`."""
        said = f"{lead}the conditions {levels_said(self.conditions)}"
        if shared := self.lists.said():
            is_overridden = _keys([self.lists]) & self.keys_set()
            said += f", {'and otherwise' if is_overridden else 'all'} with {shared}"
        if self.between:
            said += f", and with their own level of {' and '.join(self.between)}"
        return said

    def make_list(
        self,
        visit: Visit,
        page: Page,
        profile: Profile,
        condition: str,
        *overrides: ListSpec,
        without: Sequence[str] = (),
    ) -> ShownList:
        """Add a list to the page."""
        specs = [
            self.lists,
            *visit.between_specs(self.between),
            self.conditions[condition],
            *overrides,
        ]
        seed = visit.seed_for(self.id, page.number, len(page.lists))
        shown = visit.maker.make(ListSpec.merged(specs), profile, seed, without)
        shown.condition = condition
        page.lists.append(shown)
        return shown

    def make_each(self, visit: Visit, page: Page) -> None:
        """Add a list for each condition."""
        profile = visit.profile()
        for condition in self.order_for(visit):
            self.make_list(visit, page, profile, condition)

    def order_for(self, visit: Visit) -> list[str]:
        """Return the conditions in this participant's order, which is random by default."""
        return list(map(str, visit.random(self.id, "order").permutation(list(self.conditions))))

    def order_factor(self) -> dict[str, list[str]]:
        """Return the factor whose levels are the counterbalanced orders of the conditions."""
        return {f"{self.id}.order": list(labelled_orders(list(self.conditions)))}

    def counterbalanced_order(self, visit: Visit) -> list[str]:
        [order] = visit.assign(crossed(self.order_factor())).values()
        return labelled_orders(list(self.conditions))[order]

    def all_specs(self, between: Between) -> Iterator[ListSpec]:
        """Yield the list options of every combination of levels and conditions."""
        levels = (between[factor].values() for factor in self.between)
        for specs in product([self.lists], *levels, self.conditions.values()):
            yield ListSpec.merged(specs)

    def keys_set(self) -> set[str]:
        """Return the names of the options that the conditions set."""
        return _keys(self.conditions.values())

    def items_needed(self, k: int) -> int:
        return k

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        for spec in self.all_specs(between):
            try:
                pool = spec.pool()
                maker.plan(spec)
                if spec.items:
                    maker.recommenders.rank_fixed(spec.items, with_others=False)
                else:
                    maker.recommenders.check(spec.recommender or maker.recommenders.default)
            except UnalikeError as error:
                yield str(error)
                continue
            k = spec.length
            if pool.top + pool.random < k:
                yield (
                    f"A pool of {pool.top + pool.random} cannot fill a list of {k}. Raise pool_top."
                )
            needed = self.items_needed(k)
            if spec.items and len(spec.items) < needed:
                yield (
                    f"Too few items: it needs {needed}, and `items` has "
                    f"{len(spec.items)}. Lower k, or add ids."
                )
            elif not spec.items and len(maker.catalog) < needed + _ROOM_FOR_LIKES:
                yield (
                    f"Too few items: it needs {needed + _ROOM_FOR_LIKES}, counting "
                    f"{_ROOM_FOR_LIKES} that a participant may like, and the catalog has "
                    f"{len(maker.catalog)}. Lower k, or add items."
                )

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        for factor in self.between:
            if shared := _keys(between[factor].values()) & self.keys_set():
                yield (
                    f"Its conditions override {', '.join(sorted(shared))} of the factor "
                    f"{factor!r}. Set it in one place."
                )
        specs = list(self.all_specs(between))
        yield from self.source_warnings(specs)
        if not maker.recommenders.has_ratings and self.asks_for_novelty(specs):
            yield "Novelty needs ratings, and the catalog has none. Drop novelty and any sliders."
        if specs and all(_has_no_weight(spec) for spec in specs):
            yield "alpha is 0 for every list, so none is diversified. Raise it."
        if self.conditions_compared:
            yield from confounds(
                {
                    name: ListSpec.merged([self.lists, spec])
                    for name, spec in self.conditions.items()
                }
            )
        for spec in specs:
            plan = maker.plan(spec)
            if plan and (share := plan.metric.has_data.mean()) < 0.5:
                yield (
                    f"Only {share:.0%} of items have data for the metric {plan.metric.name!r}. "
                    "Use another."
                )
            if self.fits_window and spec.length > 8:
                yield (
                    f"Lists of {spec.length} are cramped in a small window. Keep k to 8, or "
                    "raise `window`."
                )

    def asks_for_novelty(self, specs: Sequence[ListSpec]) -> bool:
        return any(spec.novelty for spec in specs)

    def sets_alpha(self, condition: str) -> bool:
        """Whether the step itself gives this condition's lists an alpha."""
        return False

    def source_warnings(self, specs: Sequence[ListSpec]) -> Iterator[str]:
        """Yield a warning for each condition that may be plain or diversified by mistake.

        A list that names its recommender is plain by default, and any other is diversified.
        """
        is_mixed = any(spec.names_its_source for spec in specs)
        for (name, own), spec in zip(cycle(self.conditions.items()), specs):
            if self.sets_alpha(name) or spec.alpha is not None or spec.max_loss is not None:
                continue
            if spec.is_plain and (own.metric or own.placement):
                yield (
                    f"The condition {name!r} is a plain list, which a metric or placement alone "
                    "does not change. Add alpha, max_loss, method or diverse_items."
                )
            if is_mixed and not (spec.names_its_source or spec.method or spec.diverse_items):
                yield (
                    f"The condition {name!r} names no recommender, so it is diversified by "
                    "default. For a plain baseline, name its recommender too."
                )


def _has_no_weight(spec: ListSpec) -> bool:
    return spec.alpha == 0 and not spec.diverse_items and not spec.names_its_source


def confounds(levels: Mapping[str, ListSpec]) -> Iterator[str]:
    """Yield warnings of identical conditions, and of options that only ever change together."""
    chosen = {name: _options(spec) for name, spec in levels.items()}
    for first, second in combinations(chosen, 2):
        if chosen[first] == chosen[second]:
            yield f"The conditions {first!r} and {second!r} are the same. Change or drop one."
    for first, second in combinations(sorted(_keys(levels.values())), 2):
        # A plain list differs from a diversified one in all the diversity options at once. That is
        # not a confound, so plain lists are left out when both options are about diversity.
        is_of_diversity = _NOT_OF_DIVERSITY.isdisjoint([first, second])
        compared = [name for name in chosen if not (is_of_diversity and levels[name].is_plain)]
        values = {key: [repr(chosen[n].get(key)) for n in compared] for key in (first, second)}
        pairs = set(zip(values[first], values[second], strict=True))
        if 1 < len(pairs) == len(set(values[first])) == len(set(values[second])):
            yield (
                f"Confounded: {first} and {second} only change together, so their effects cannot "
                "be told apart. Hold one fixed, or cross them."
            )


def _keys(specs: Iterable[ListSpec]) -> set[str]:
    return {key for spec in specs for key in _options(spec)}


def _options(spec: ListSpec) -> dict[str, object]:
    """Return the options that are set, counting a fixed list of `items` as a recommender."""
    return {"recommender" if key == "items" else key: value for key, value in spec.chosen().items()}
