"""Asks what a person likes, from sampled pages of items and a search."""

from collections.abc import Iterator
from itertools import compress
from typing import Annotated, Literal

from pydantic import Field

from unalike.errors import counted
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.forms.ui_text import Words, fill
from unalike.study.settings import Count
from unalike.study.steps.base import Step
from unalike.study.visit.list_spec import Between
from unalike.study.visit.lists import ListMaker
from unalike.study.visit.records import LIKED, Answer, Form, InvalidAnswersError, Page, Variable
from unalike.study.visit.visit import Visit

_MOST_BATCHES = 100
_LONGEST_QUERY = 100


class Elicitation(Step):
    samplers: Annotated[
        list[Literal["popularity", "novelty", "diversity", "random"]], Field(min_length=1)
    ] = Field(default=["popularity", "novelty", "diversity"])
    per_sampler: Count = 8
    min_picks: Count = 5
    load_more: str = "Load more"
    search: str = "Search by title"
    no_results: str = "Nothing matches that title."
    too_few: str = "Please pick at least {min}."

    def build(self, visit: Visit, page: Page) -> None:
        self._add_batch(visit, page)

    def act(self, action: str, visit: Visit, page: Page, form: Form) -> list[str]:
        if action == "search":
            return visit.maker.ids(
                visit.maker.catalog.titles.search(form.one("query")[:_LONGEST_QUERY], 16)
            )
        if action == "more":
            # The page says which batch it wants, so that a repeated request adds nothing.
            batch = int(form.number("batch", 0, len(page.lists)) or 0)
            if batch == len(page.lists) < _MOST_BATCHES:
                self._add_batch(visit, page)
            return page.lists[batch].items if batch < len(page.lists) else []
        return super().act(action, visit, page, form)

    def _add_batch(self, visit: Visit, page: Page) -> None:
        maker = visit.maker
        seed = visit.seed_for(self.id, len(page.lists))
        random = visit.random(self.id, len(page.lists))
        seen = maker.positions([item for shown in page.lists for item in shown.items])
        if drawn := maker.sampler.draw(self.samplers, self.per_sampler, seen, random):
            items = random.permutation(list(drawn))
            shown = maker.describe(items)
            shown.seed = seed
            shown.sources = [drawn[item] for item in items]
            page.lists.append(shown)

    def read(self, visit: Visit, page: Page, form: Form, words: Words) -> list[Answer]:
        ticked = form.many(LIKED)
        in_catalog = visit.maker.positions(ticked) >= 0
        picks = list(compress(ticked, in_catalog))
        if len(picks) < self.min_picks:
            raise InvalidAnswersError({"": fill(self.too_few, min=self.min_picks)})
        origins = {
            item: (source, slot)
            for slot, shown in enumerate(page.lists)
            for item, source in zip(shown.items, shown.sources or (), strict=True)
        }
        for item in form.many("searched"):  # It may be on the shelf too, yet was not picked there.
            origins.pop(item, None)
        answers = []
        for item in picks:
            source, slot = origins.get(item, ("search", None))
            answers.append(Answer(LIKED, 1, source, slot, item))
        return answers

    def bot(self, seen: Seen, bot: Bot) -> Fields:
        maker = bot.observer.maker
        items = list(seen.lists[0])
        batch = 1
        while len(items) < 3 * self.min_picks or batch == 1:
            if not (more := seen.act("more", {"batch": batch})):
                break
            items += more
            batch += 1
        query = maker.catalog.titles.label(maker.positions(items)[0])[:6]
        items = list(dict.fromkeys(items + seen.act("search", {"query": query})[:2]))
        return {LIKED: bot.favourites(items, self.min_picks + int(bot.random.integers(5)))}

    def task(self) -> str:
        return f"pick at least {counted(self.min_picks, 'item')} that they like"

    def variables(self) -> list[Variable]:
        return [
            Variable(LIKED, self.title, "A row for each pick; text names the sampler, or search")
        ]

    def errors(self, maker: ListMaker, between: Between) -> Iterator[str]:
        if len(maker.catalog) < self.min_picks:
            yield f"Too few items: the catalog has {len(maker.catalog)}. Lower min_picks."
