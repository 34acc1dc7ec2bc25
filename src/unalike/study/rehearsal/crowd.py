"""Bots that take a running study over HTTP."""

import json
import math
import secrets
import time
from collections import Counter
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from datetime import UTC, datetime
from threading import Event
from typing import Any
from urllib.parse import parse_qs, urlencode, urlsplit

import numpy as np

from unalike.errors import UnalikeError, check_choice, check_share, check_whole
from unalike.runtime.progress import task
from unalike.study.bots.bot import Bot, Fields, Seen
from unalike.study.bots.observer import Observer
from unalike.study.design.design import Design
from unalike.study.design.routes import Routes
from unalike.study.folder import Study
from unalike.study.rehearsal.client import Browser, RequestFailedError
from unalike.study.visit.records import SCREENED_OUT

_MOST_REPLACEMENTS = 50


@dataclass(frozen=True)
class Plan:
    """How many bots take part in a rehearsal, and how they behave."""

    participants: int = 20
    concurrency: int = 4
    think_time: float = 0  # The mean, in seconds.
    dropout: float = 0
    inattention: float = 0
    replace: bool = False  # Recruit another for each bot that drops out or is excluded.
    seed: int = 0
    screened_out: float = 0  # The share who answer so that a screener sends them away.
    shifts: Mapping[str, float] = field(default_factory=dict)  # See `Bot.shifts`.

    def __post_init__(self) -> None:
        check_whole("`participants`", self.participants, 1)
        check_whole("`concurrency`", self.concurrency, 1)
        check_whole("`seed`", self.seed, 0)
        check_share("`dropout`", self.dropout)
        check_share("`inattention`", self.inattention)
        check_share("`screened_out`", self.screened_out)
        if not all(map(math.isfinite, self.shifts.values())):
            raise UnalikeError("Each of `shifts` must be a number.")
        if not 0 <= self.think_time <= 3600:
            raise UnalikeError("`think_time` must be from 0 to 3600 seconds.")

    def check_fits(self, design: Design) -> None:
        if self.shifts and not design.between:
            raise UnalikeError(
                "A rehearsal can shift only the levels of a [between] factor, and this study has "
                "none. To assume an effect of a condition, run `unalike study power` with "
                "--shift CONDITION=SD."
            )
        for name in self.shifts:
            check_choice("level", name, design.level_names())
        if self.screened_out and not Routes(design).screened_out:
            raise UnalikeError("`screened_out` needs a step with screen_out_if.")


class Rehearsal:
    def __init__(self, study: Study, url: str, plan: Plan, observer: Observer) -> None:
        self._study = study
        self._plan = plan
        self._observer = observer
        self._routes = Routes(study.design)
        plan.check_fits(study.design)
        address = urlsplit(url)
        if address.scheme not in ("http", "https"):
            raise UnalikeError(
                f"`url={url!r}`: give the study's link, such as http://127.0.0.1:8000/."
            )
        self._url = f"{address.scheme}://{address.netloc}/"
        [key_in_link, *_] = parse_qs(address.query).get("rehearsal", [""])
        self._key = key_in_link or study.secret("rehearsal_key")
        self.name = f"{datetime.now(UTC):%Y%m%d-%H%M%S}-{secrets.token_hex(2)}"
        self._steps = {step.id: step for step in study.design.steps}
        self._stopped = Event()
        self.browsers: list[Browser] = []
        # For each page that the server confirmed: the bot's name, the page's number, and the active
        # seconds that were sent. Tests compare these with the database.
        self.acknowledged: list[tuple[str, int, float]] = []

    def run(self) -> dict[str, Any]:
        self._check_server()
        # Set the observer up now, so that this is not timed.
        self._observer.judge([[]], np.random.default_rng(0))
        start = time.perf_counter()
        outcomes = Counter[str]()
        pool = ThreadPoolExecutor(self._plan.concurrency)
        try:
            with task("Rehearsing", self._plan.participants) as advance:
                for tried in pool.map(self._fill_place, range(self._plan.participants)):
                    outcomes.update(tried)
                    advance(1)
        finally:
            self._stopped.set()
            pool.shutdown(cancel_futures=True)
        milliseconds = 1000 * np.concatenate([browser.seconds for browser in self.browsers])
        errors = Counter(error for browser in self.browsers for error in browser.errors)
        return {
            "simulated": True,
            "started": outcomes.total(),
            "finished": outcomes["finished"] + outcomes["excluded"],
            **{
                name: outcomes[name]
                for name in ("excluded", SCREENED_OUT, "dropped_out", "turned_away", "gave_up")
            },
            "errors": errors.total(),
            "error_messages": dict(errors.most_common(5)),
            "requests": len(milliseconds),
            "p50_ms": round(float(np.percentile(milliseconds, 50)), 1),
            "p95_ms": round(float(np.percentile(milliseconds, 95)), 1),
            "seconds": round(time.perf_counter() - start, 1),
        }

    def _check_server(self) -> None:
        query = urlencode({"rehearsal": self._key})
        try:
            served = Browser(self._url, patience=0).open(f"health?{query}").source
        except RequestFailedError as error:
            raise UnalikeError(
                f"Cannot rehearse at {self._url} ({error}). Is the study being served there? For "
                "another machine, pass the rehearsal link from its dashboard as `url`."
            ) from error
        if served != self._study.design_id:
            raise UnalikeError(
                f"{self._url} serves another design or catalog than this folder's. "
                "Restart the server."
            )

    def _fill_place(self, place: int) -> list[str]:
        """Run one bot and any replacements for it, and return how each of them ended."""
        outcomes = []
        replacements = _MOST_REPLACEMENTS if self._plan.replace else 0
        for attempt in range(1 + replacements):
            browser = Browser(self._url)
            self.browsers.append(browser)
            try:
                outcomes.append(self._take_part(browser, place, attempt))
            except RequestFailedError:
                outcomes.append("gave_up")
            if outcomes[-1] not in ("dropped_out", "excluded", SCREENED_OUT):
                break
        return outcomes

    def _take_part(self, browser: Browser, place: int, attempt: int) -> str:
        plan = self._plan
        random = np.random.default_rng([plan.seed, place, attempt])
        bot = Bot(self._observer, random, attentive=random.random() >= plan.inattention)
        bot.shifts = plan.shifts
        bot.scores = [score.signs for score in self._study.scores.values()]
        passes = not plan.screened_out or random.random() >= plan.screened_out
        bot.script = self._routes.screener_script(random, passes)
        leaves_at = None
        if random.random() < plan.dropout:
            leaves_at = random.integers(len(self._study.design.pages))
        name = f"bot-{plan.seed}-{place}-{attempt}"
        link = {"rehearsal": self._key, "run": self.name, "seed": random.integers(2**31)}
        link[self._study.recruitment.id_parameter] = name
        # People do not all click the link in the same instant.
        self._stopped.wait(plan.think_time * (place / plan.concurrency % 1))
        screen = browser.open(f"?{urlencode(link)}")
        answered = 0
        while step := self._steps.get(screen.attribute("step") or ""):
            hidden = screen.hidden_fields()
            thought = plan.think_time * random.uniform(0.5, 1.5)
            if self._stopped.wait(thought):
                return "gave_up"
            if answered == leaves_at:
                # A rehearsal has no half hour to wait for the place to be released.
                browser.open("leave", hidden)
                return "dropped_out"

            def act(action: str, fields: Fields, hidden: Fields = hidden) -> list[str]:
                found = browser.open(f"act/{action}", hidden | fields).items()
                self._stopped.wait(plan.think_time)
                return found

            bot.levels = json.loads(screen.attribute("levels") or "{}")
            form = step.bot(Seen(int(screen.attribute("number") or 0), screen.lists(), act), bot)
            form |= bot.script.get(step.id, {})
            screen = browser.open("./", hidden | form | {"active_seconds": round(thought, 3)})
            self.acknowledged.append((name, answered, round(thought, 3)))
            answered += 1
        return screen.attribute("outcome") or "turned_away"
