"""Moves one participant through their design, storing each page and its answers once."""

from collections.abc import Sequence
from datetime import timedelta
from functools import cached_property
from typing import Any, cast

import numpy as np
from django.db import IntegrityError
from django.db.models import Count
from django.utils import timezone

from unalike.study.design.course import Course
from unalike.study.steps.base import Step
from unalike.study.visit.assignment import Cell, least_filled
from unalike.study.visit.records import Form, Page
from unalike.study.visit.visit import Visit
from unalike.web.enrolment import store_claim
from unalike.web.models import (
    DECLINED,
    FINISHED,
    UNFINISHED,
    Participant,
    ShownPage,
    lock_enrolment,
    writing,
    writing_lazily,
)
from unalike.web.site import Site
from unalike.web.statements import AnsweredPages, find, insert, update

_LONGEST_VIEW_SECONDS = 7 * 24 * 3600


class Journey:
    """One participant's stored progress. An instance lasts for one request."""

    def __init__(self, site: Site, person: Participant) -> None:
        self.site = site
        self.person = person
        if person.position == 0 and person.design_id != site.study.design_id:
            self._take_up_the_current_design()
        self.design, self._same_catalog = site.design_of(person.design_id)

    @property
    def step(self) -> Step:
        return self.course.step_at(self.person.position)

    @cached_property
    def course(self) -> Course:
        return Course(self.design, self.visit)

    @cached_property
    def visit(self) -> Visit:
        person = self.person
        return Visit(
            self.site.study.maker,
            person.seed,
            AnsweredPages(person),
            person.conditions,
            self.design.between,
            self._take_place,
        )

    def refusal(self) -> str | None:
        """Return why the participant cannot go on ("closed", "paused" or "full"), or None."""
        if not self._same_catalog:
            return "closed"
        return self.site.refusal(self.person.cohort, has_begun=self.person.position > 0)

    @property
    def _place(self) -> dict[str, Any]:
        """The key of the current page."""
        return {"participant_id": self.person.pk, "position": self.person.position}

    def stored_page(self) -> ShownPage | None:
        return find(ShownPage, **self._place)

    def current_page(self) -> ShownPage:
        """Return the current page as it was first shown. Build and store it if it is new."""
        if timezone.now() - self.person.seen_at > timedelta(minutes=1):
            with writing_lazily():
                self._update(seen_at=timezone.now())
        if stored := self.stored_page():
            return stored
        step = self.step
        page = self.course.new_page(self.person.position)
        fields = {
            "step": step.id,
            "step_type": step.type,
            "number": page.number,
            "content": page.content,
            "lists": _plain(page.lists),
        }
        try:
            with writing_lazily():
                insert(stored := ShownPage(**self._place, **fields))
        except IntegrityError:  # Another tab got here first.
            return ShownPage.objects.get(**self._place)
        return stored

    def act(self, stored: ShownPage, action: str, form: Form) -> list[str]:
        page = stored.page()
        items = self.step.act(action, self.visit, page, form)
        self.keep_added_lists(stored, page)
        return items

    def keep_added_lists(self, stored: ShownPage, page: Page) -> None:
        """Store any lists that an action such as "Load more" has added to the page."""
        if len(page.lists) > len(stored.lists):
            with writing():
                latest = ShownPage.objects.select_for_update().get(**self._place)
                if latest.answered_at is None and len(page.lists) > len(latest.lists):
                    latest.lists = stored.lists = _plain(page.lists)
                    latest.save(update_fields=["lists"])
                    self._update(seen_at=timezone.now())

    def answer(self, stored: ShownPage, form: Form) -> bool:
        """Store the answers and move on, in one transaction. Return whether they were stored."""
        page = stored.page()
        page.answers = answers = self.step.read(self.visit, page, form, self.design.words)
        person = self.person
        position, ending = self.course.after(person.position, page)
        now = timezone.now()
        is_last = position == len(self.design.pages)
        status = ending or (FINISHED if is_last else UNFINISHED)
        failed = person.failed_checks + sum(answer.passed is False for answer in answers)
        with writing():
            consents = self.step.asks_consent and status not in DECLINED
            if person.position == 0 or consents:
                lock_enrolment()
                if self.refusal() or (consents and not store_claim(person)):
                    return False
            if moved_on := self._update(
                position=position,
                status=status,
                failed_checks=failed,
                excluded=failed >= self.design.exclude_after_failed_checks,
                seen_at=now,
                finished_at=now if status == FINISHED else None,
            ):
                active = form.number("active_seconds", 0, _LONGEST_VIEW_SECONDS)
                update(
                    ShownPage,
                    self._place,
                    answers=_plain(answers),
                    answered_at=now,
                    active_seconds=active,
                )
        return moved_on

    def _take_up_the_current_design(self) -> None:
        """Move a participant who has answered nothing yet to the design that is now served."""
        with writing():
            if self._update(design_id=self.site.study.design_id, conditions={}):
                ShownPage.objects.filter(participant=self.person).delete()
        self.person.refresh_from_db()

    def _update(self, **fields: Any) -> bool:
        """Update the participant and return True, unless another request has moved them on."""
        here = {"id": self.person.pk, "position": self.person.position, "status": UNFINISHED}
        return update(Participant, here, **fields)

    def _take_place(self, cells: list[Cell], random: np.random.Generator) -> Cell:
        with writing_lazily():
            lock_enrolment()
            # Another tab may have got here first.
            conditions: Cell = cast(Participant, find(Participant, id=self.person.pk)).conditions
            if not cells[0].keys() <= conditions.keys():
                holders = self.site.holding_places(self.person.cohort)
                counts = holders.values_list("conditions").annotate(Count("pk"))
                conditions |= least_filled(cells, list(counts), random)
                update(Participant, {"id": self.person.pk}, conditions=conditions)
            return conditions


def _plain(records: Sequence[Any]) -> list[dict[str, Any]]:
    return [
        {name: value for name, value in vars(record).items() if value is not None}
        for record in records
    ]
