"""The study that this process serves."""

from datetime import timedelta
from functools import cache
from typing import ClassVar, cast

from django.db.models import Q, QuerySet
from django.utils import timezone

from unalike.study.covers import cover_files
from unalike.study.design.design import Design
from unalike.study.folder import Study
from unalike.web.cards import Cards
from unalike.web.models import (
    FINISHED,
    LIVE,
    PREVIEW,
    UNFINISHED,
    Control,
    FrozenDesign,
    Participant,
    writing,
)
from unalike.web.statements import find


class Site:
    current: ClassVar["Site"]

    def __init__(self, study: Study, public_url: str, warnings: list[str]) -> None:
        self.study = study
        self.public_url = public_url
        self.warnings = warnings
        self.password = study.secret("password")
        self.rehearsal_key = study.secret("rehearsal_key")
        self.cards = Cards(study.catalog, cover_files(study), genres=study.design.genres)
        self.cards.warm(study.catalog)
        study.catalog.warm()
        self.design_of = cache(self._stored_design)
        frozen = {
            "design": study.design.model_dump(mode="json"),
            "codebook": study.design.codebook(),
            "step_code": study.step_code,
            "catalog": study.catalog.fingerprint,
        }
        with writing():
            Control.objects.get_or_create(pk=1)
            FrozenDesign.objects.get_or_create(id=study.design_id, defaults=frozen)

    def _stored_design(self, design_id: str) -> tuple[Design, bool]:
        """Return a stored design, and whether its catalog is the one that is now served."""
        frozen = FrozenDesign.objects.get(id=design_id)
        design = self.study.parse_design(frozen.design, f"the earlier design {design_id}")
        return design, frozen.catalog == self.study.catalog.fingerprint

    def target(self, control: Control) -> int:
        return self.study.recruitment.target if control.target is None else control.target

    def active(self) -> Q:
        """Return a filter for unfinished participants who have been seen recently."""
        patience = timedelta(minutes=self.study.recruitment.abandoned_after_minutes)
        return Q(status=UNFINISHED, seen_at__gt=timezone.now() - patience)

    def has_consented(self) -> Q:
        """Return a filter for those past consent, or past the first page if no step asks for it."""
        asking = (
            place for place, (step, _) in enumerate(self.study.design.pages) if step.asks_consent
        )
        return Q(position__gt=next(asking, 0))

    def holding_places(self, cohort: str) -> QuerySet[Participant]:
        """Return the finishers and active participants who are not excluded."""
        return Participant.objects.filter(
            Q(status=FINISHED) | self.active(), cohort=cohort, excluded=False
        )

    def refusal(self, cohort: str, has_begun: bool) -> str | None:
        """Return why somebody cannot go on: "closed", "paused", "full" or None.

        Only closing the study stops those who have begun.
        """
        control = cast(Control, find(Control, id=1))  # Made when the site starts.
        if cohort == LIVE and control.state == "closed":
            return control.state
        if has_begun or cohort == PREVIEW:
            return None
        if cohort == LIVE and control.state == "paused":
            return control.state
        return "full" if self.is_full(cohort, control) else None

    def is_full(self, cohort: str, control: Control) -> bool:
        target = self.target(control)
        return 0 < target <= self.holding_places(cohort).filter(position__gt=0).count()
