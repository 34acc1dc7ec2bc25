"""Lists of one condition at several alphas, which a person places from least to most diverse."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist
from typing import Annotated, Any, Self

from pydantic import Field, model_validator

from unalike.errors import counted
from unalike.reranking.methods.ecdf import ALPHAS
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Count, Name, Share, added, check_distinct
from unalike.study.steps.base import Step
from unalike.study.steps.choice import CHOSEN, chosen_conditions
from unalike.study.steps.judgments import Chosen, Judgment, Positioned
from unalike.study.steps.listing import ListingStep
from unalike.study.visit.list_spec import Between, ListSpec
from unalike.study.visit.lists import ListMaker
from unalike.study.visit.records import Answer, Form, InvalidAnswersError, Page, Variable
from unalike.study.visit.visit import Visit

POSITION = "position"


class Magnitude(ListingStep):
    """Each participant is assigned one of the conditions."""

    fits_window = True

    alphas: list[Share] = Field(default=list(ALPHAS))
    rounds: Count = 2
    lists_per_round: Annotated[int, Field(ge=2, le=4)] = 3
    # The id of a choice step. Assignment balances those who get the condition that they chose there
    # with those who get another.
    balance_with: Name | None = None
    least: str = "Least diverse"
    most: str = "Most diverse"
    heading: str = added("{round} of {rounds}")
    how_to: str = added("Drag each list's chip onto the strip, or click a chip and then its place.")
    not_placed: str = "Not placed yet"
    place_all: str = "Please place every list on the strip."

    @model_validator(mode="after")
    def _enough_alphas(self) -> Self:
        check_distinct("alpha", self.alphas)
        if len(self.alphas) < (needed := self.rounds * self.lists_per_round):
            raise ValueError(
                f"{self.rounds} rounds need {needed} alphas. Add some, or lower rounds."
            )
        return self

    def n_pages(self) -> int:
        return self.rounds

    def check_order(self, earlier: Sequence[Step]) -> None:
        super().check_order(earlier)
        if not self.balance_with:
            return
        choices = {step.id: step for step in earlier if Chosen(CHOSEN) in step.judgments()}
        if self.balance_with not in choices:
            raise ValueError(
                f"balance_with: there is no earlier choice step with the id {self.balance_with!r}."
            )
        offered = choices[self.balance_with].condition_names(earlier)
        if self.conditions.keys().isdisjoint(offered):
            raise ValueError(
                f"balance_with: this step shares no condition with {self.balance_with!r}. "
                "Use the same names in both."
            )

    def sets_alpha(self, condition: str) -> bool:
        return True

    def factors(self) -> dict[str, list[str]]:
        matching = {f"{self.id}.got_choice": ["yes", "no"]} if self.balance_with else {}
        return {f"{self.id}.condition": list(self.conditions), **matching}

    def build(self, visit: Visit, page: Page) -> None:
        factor = f"{self.id}.condition"
        cells = [{factor: name} for name in self.conditions]
        if self.balance_with:
            chosen = chosen_conditions(visit.pages_of(self.balance_with)[0])
            cells = [
                cell | {f"{self.id}.got_choice": "yes" if cell[factor] in chosen else "no"}
                for cell in cells
            ]
        condition = visit.assign(cells)[factor]
        profile = visit.profile()
        alphas = visit.random(self.id, "alphas").permutation(self.alphas)
        first = page.number * self.lists_per_round
        for alpha in alphas[first : first + self.lists_per_round]:
            self.make_list(visit, page, profile, condition, ListSpec(alpha=alpha))

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        heading = fill(self.heading, round=page.number + 1, rounds=self.rounds)
        return {"heading": heading if self.rounds > 1 else ""}

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        positions = [form.number(f"{POSITION}{slot}", 0, 1) for slot in range(len(page.lists))]
        if None in positions:
            raise InvalidAnswersError({"": self.place_all})
        return [Answer(POSITION, position, slot=slot) for slot, position in enumerate(positions)]

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        positions = (round(NormalDist(0, 1.5).cdf(look), 3) for look in bot.judge(seen.lists))
        return {f"{POSITION}{slot}": position for slot, position in enumerate(positions)}

    def judgments(self) -> list[Judgment]:
        return [Positioned(POSITION)]

    def task(self) -> str:
        alphas = ", ".join(f"{alpha:g}" for alpha in self.alphas)
        return (
            f"place {self.lists_per_round} lists on a continuous scale in each of "
            f"{counted(self.rounds, 'round')}, with alphas drawn without replacement from "
            f"{{{alphas}}} and each person assigned to one of {self.conditions_said('')}"
        )

    def variables(self) -> list[Variable]:
        return [Variable(POSITION, self.title, f"0 = {self.least}, to 1 = {self.most}")]

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        yield from super().warnings(maker, between)
        if any(spec.alpha is not None for spec in self.all_specs(between)):
            yield "`alphas` overrides the alpha that is set for its lists. Drop that alpha."
