"""A fixed list for each genre, with diverse items placed in it (Ge et al. 2012)."""

from collections.abc import Iterator, Sequence
from itertools import compress
from typing import Annotated, Any, Self

from pydantic import AfterValidator, BeforeValidator, Field, ValidationInfo, model_validator

from unalike.errors import a_few, check_choice
from unalike.reranking.api.place import place
from unalike.reranking.options import PLACEMENTS
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.question_form import read_ticks
from unalike.study.forms.questions import Asked, Single
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Settings, check_distinct, read_toml
from unalike.study.steps.base import Step
from unalike.study.steps.judgments import Judgment, Tallied
from unalike.study.visit.assignment import balanced_orders, crossed, labelled_orders
from unalike.study.visit.list_spec import Between
from unalike.study.visit.lists import ListMaker
from unalike.study.visit.records import LIKED, Answer, Form, Page, Variable
from unalike.study.visit.visit import Visit

WITHOUT = "without"
REACTION = "reaction"


def _number_as_text(item: Any) -> Any:
    return str(item) if isinstance(item, int) else item


ItemIds = Annotated[
    list[Annotated[str, BeforeValidator(_number_as_text)]],
    Field(min_length=1),
]


def _known_placement(name: str) -> str:
    check_choice("placement", name, [*PLACEMENTS[1:], WITHOUT])
    return name


class Scenario(Settings):
    genre: str
    known: ItemIds  # Well-known items for the participant to tick.
    recommended: ItemIds  # Items of the genre. The diverse items replace the last ones.
    diverse: ItemIds

    @model_validator(mode="after")
    def _makes_a_list(self) -> Self:
        check_distinct("item", [*self.known, *self.recommended, *self.diverse])
        if len(self.diverse) >= len(self.recommended):
            raise ValueError("`diverse` must be shorter than `recommended`.")
        return self

    def arranged(self, placement: str, seed: int) -> list[str]:
        if placement == WITHOUT:
            return self.recommended
        items = self.recommended[: -len(self.diverse)] + self.diverse
        return place(items, [item in self.diverse for item in items], placement, seed)


class Placement(Step):
    """Two pages for each scenario: well-known items to tick, then its list."""

    lists_file: str = "lists.toml"
    scenarios: Annotated[list[Scenario], Field(min_length=1)]
    placements: list[Annotated[str, AfterValidator(_known_placement)]] = Field(
        default=["bottom", "middle", "dispersed", WITHOUT]
    )
    rotate: bool = True  # False gives everybody the n-th placement with the n-th scenario.
    pause_seconds: Annotated[float, Field(ge=0, le=60)] = 2
    get_list: str = "Get recommendations"
    computing: str = "Computing your recommendations…"
    list_title: str = "Recommended for you: {genre}"
    list_text: str = ""
    reactions: Annotated[list[str], Field(min_length=2)] = Field(
        default=["I want to see it", "Seen it, liked it", "Seen it, disliked it"]
    )

    @model_validator(mode="before")
    @classmethod
    def _with_its_lists(cls, table: Any, info: ValidationInfo) -> Any:
        """Read the lists file into the design, so that editing it changes the design's id."""
        if not isinstance(table, dict) or "scenarios" in table or not info.context:
            return table
        path = info.context["folder"] / str(table.get("lists_file", "lists.toml"))
        return {**table, "scenarios": read_toml(path).get("scenarios", [])}

    @model_validator(mode="after")
    def _one_placement_each(self) -> Self:
        check_distinct("genre", (scenario.genre for scenario in self.scenarios))
        if len(self.placements) != len(self.scenarios):
            raise ValueError(
                f"There are {len(self.placements)} placements and {len(self.scenarios)} scenarios "
                f"in {self.lists_file}. Give one placement for each scenario."
            )
        return self

    def n_pages(self) -> int:
        return 2 * len(self.scenarios)

    def _orders(self) -> dict[str, dict[str, list[str]]]:
        """Return the levels of the two counterbalanced factors: placements, and genre order."""
        genres = [scenario.genre for scenario in self.scenarios]
        pairings = {
            ", ".join(map("{}={}".format, genres, placements)): placements
            for placements in balanced_orders(self.placements)
        }
        return {f"{self.id}.placements": pairings, f"{self.id}.order": labelled_orders(genres)}

    def factors(self) -> dict[str, list[str]]:
        return {factor: list(levels) for factor, levels in self._orders().items() if self.rotate}

    def condition_names(self, earlier: Sequence[Step]) -> list[str]:
        return list(self.placements)

    def build(self, visit: Visit, page: Page) -> None:
        genres = [scenario.genre for scenario in self.scenarios]
        placements = self.placements
        order = genres
        if self.rotate:
            cell = visit.assign(crossed(self.factors()))
            placements, order = (levels[cell[factor]] for factor, levels in self._orders().items())
        index = genres.index(order[page.number // 2])
        scenario = self.scenarios[index]
        placement = placements[index]
        seed = visit.seed_for(self.id, index)
        is_list = page.number % 2
        items = scenario.arranged(placement, seed) if is_list else scenario.known
        shown = visit.maker.describe(visit.maker.positions(items))
        shown.label = scenario.genre
        if is_list:
            shown.condition = placement
            shown.seed = seed
            shown.options = {"placement": placement}
            shown.diverse = [item in scenario.diverse for item in items]
        page.lists.append(shown)

    def context(self, page: Page, words: Words) -> dict[str, Any]:
        is_list = page.number % 2
        title, text = (self.list_title, self.list_text) if is_list else (self.title, self.text)
        filled = {"title": title, "text": text, "next": words.next if is_list else self.get_list}
        return {"is_list": is_list} | {
            key: fill(value, genre=page.lists[0].label) for key, value in filled.items()
        }

    def _reaction(self) -> Single:
        return Single(
            id=REACTION, type="single", text=self.list_title, options=self.reactions, required=False
        )

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        if page.number % 2 == 0:
            return read_ticks(LIKED, page.lists[0].items, form, words)
        answers = []
        question = self._reaction()
        for rank, item in enumerate(page.lists[0].items):
            [answer] = question.read(f"{REACTION}{rank}", form, words)
            answer.slot = 0
            answer.item = item
            answers.append(answer)
        return answers

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        if seen.number % 2 == 0:
            return {LIKED: bot.favourites(seen.lists[0], int(bot.random.integers(9)))}
        ranks = (rank for rank in range(len(seen.lists[0])) if bot.random.random() < 0.6)
        return {f"{REACTION}{rank}": self._reaction().bot(bot, None) for rank in ranks}

    def judgments(self) -> list[Judgment]:
        return [
            Tallied([Asked(REACTION, "Reactions to the lists' items", "single", self.reactions)])
        ]

    def task(self) -> str:
        genres = ", ".join(scenario.genre for scenario in self.scenarios)
        placements = ", ".join(f"“{name}”" for name in self.placements)
        pairing = "one fixed to each genre, so that the two are confounded"
        if self.rotate:
            pairing = "rotated over the genres in Williams squares, as is the genres' order"
        return (
            f"tick items that they like and read a fixed list for each genre ({genres}), with the "
            f"placements of diverse items {placements} {pairing}"
        )

    def variables(self) -> list[Variable]:
        liked = Variable(LIKED, self.title, "A row for each item: 1 = ticked; 0 = not")
        return [liked, self._reaction().variable()]

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        for scenario in self.scenarios:
            items = [*scenario.known, *scenario.recommended, *scenario.diverse]
            if unknown := list(compress(items, maker.positions(items) < 0)):
                yield (
                    f"{self.lists_file}, {scenario.genre}: the catalog lacks the ids "
                    f"{a_few(unknown)}."
                )

    def warnings(self, maker: ListMaker, between: Between) -> Iterator[str]:
        if not self.rotate:
            yield (
                "Confounded: each placement always comes with one genre and one place in the "
                "order, as in the paper. Set rotate = true to tell their effects apart."
            )
        if len({(len(each.recommended), len(each.diverse)) for each in self.scenarios}) > 1:
            yield (
                f"The lists in {self.lists_file} differ in length or in their number of diverse "
                "items. Make them equal."
            )
