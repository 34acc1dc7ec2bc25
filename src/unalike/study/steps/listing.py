"""What the steps that make personal lists share."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import combinations, product
from typing import Annotated, ClassVar

from pydantic import Field

from unalike.errors import UnalikeError
from unalike.study.settings import Name
from unalike.study.steps.base import Step
from unalike.study.visit.list_spec import Between, ListSpec, levels_said
from unalike.study.visit.lists import ListMaker, Profile
from unalike.study.visit.records import LIKED, Page, ShownList
from unalike.study.visit.visit import Visit

_ROOM_FOR_LIKES = 30


class ListingStep(Step):
    """A list's options are `lists`, then those of each `between` factor, then its condition's."""

    conditions_compared: ClassVar[bool] = True  # Whether they are meant to differ in one way only.

    lists: ListSpec = ListSpec()
    between: list[Name] = Field(default_factory=list)
    conditions: Annotated[Mapping[Name, ListSpec], Field(min_length=1)]

    def check_order(self, earlier: Sequence[Step]) -> None:
        asked = (variable.question for step in earlier for variable in step.variables())
        if self.conditions and LIKED not in asked:
            raise ValueError(
                "It makes lists from what a person likes. Put an elicitation step before it."
            )

    def condition_names(self, earlier: Sequence[Step]) -> list[str]:
        return list(self.conditions)

    def conditions_said(self, lead: str = "one for each of ") -> str:
        """For `task`."""
        said = f"{lead}the conditions {levels_said(self.conditions)}"
        if shared := self.lists.said():
            said += f", all with {shared}"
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
        """Add a list for each condition, in random order."""
        profile = visit.profile()
        for condition in visit.random(self.id, "order").permutation(list(self.conditions)):
            self.make_list(visit, page, profile, str(condition))

    def all_specs(self, between: Between) -> Iterator[ListSpec]:
        levels = (between[factor].values() for factor in self.between)
        for specs in product([self.lists], *levels, self.conditions.values()):
            yield ListSpec.merged(specs)

    def keys_set(self) -> set[str]:
        """The options that the conditions have the last word on."""
        return _keys(self.conditions.values())

    def items_needed(self, k: int) -> int:
        return k

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        for spec in self.all_specs(between):
            try:
                maker.recommender(pool := spec.pool())
                k = maker.plan(spec).k
            except UnalikeError as error:
                yield str(error)
                continue
            if pool.top + pool.random < k:
                yield (
                    f"A pool of {pool.top + pool.random} cannot fill a list of {k}. Raise pool_top."
                )
            if len(maker.catalog) < (needed := self.items_needed(k) + _ROOM_FOR_LIKES):
                yield (
                    f"Too few items: it needs {needed}, with room for those that a person likes, "
                    f"and the catalog has {len(maker.catalog)}. Lower k, or add items."
                )

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        for factor in self.between:
            if shared := _keys(between[factor].values()) & self.keys_set():
                yield (
                    f"Its conditions override {', '.join(sorted(shared))} of the factor "
                    f"{factor!r}. Set it in one place."
                )
        specs = list(self.all_specs(between))
        if specs and all(spec.alpha == 0 and not spec.diverse_items for spec in specs):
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
            if (share := plan.metric.has_data.mean()) < 0.5:
                yield (
                    f"Only {share:.0%} of items have data for the metric {plan.metric.name!r}. "
                    "Use another."
                )
            if self.fits_window and plan.k > 8:
                yield (
                    f"Lists of {plan.k} are cramped in a small window. Keep k to 8, or "
                    "raise `window`."
                )


def confounds(levels: Mapping[str, ListSpec]) -> Iterator[str]:
    """Conditions that do not differ, and options that only ever change together."""
    chosen = {name: spec.chosen() for name, spec in levels.items()}
    for first, second in combinations(chosen, 2):
        if chosen[first] == chosen[second]:
            yield f"The conditions {first!r} and {second!r} are the same. Change or drop one."
    values = {
        key: [repr(options.get(key)) for options in chosen.values()]
        for key in sorted(_keys(levels.values()))
    }
    for first, second in combinations(values, 2):
        pairs = set(zip(values[first], values[second], strict=True))
        if 1 < len(pairs) == len(set(values[first])) == len(set(values[second])):
            yield (
                f"Confounded: {first} and {second} only change together, so their effects cannot "
                "be told apart. Hold one fixed, or cross them."
            )


def _keys(specs: Iterable[ListSpec]) -> set[str]:
    return {key for spec in specs for key in spec.chosen()}
