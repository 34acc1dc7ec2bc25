"""What a study stores."""

import secrets
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from threading import RLock

from django.db import connection, models, transaction
from django.utils import timezone

from unalike.study.visit.records import Page
from unalike.web.fields import JsonText

LIVE = "live"
PREVIEW = "preview"
REHEARSAL = "rehearsal "  # Followed by its name: each rehearsal is a cohort.
UNFINISHED = "unfinished"
FINISHED = "finished"
DECLINED = ("no_consent", "unfit_device")

_one_writer = RLock()


@contextmanager
def writing() -> Iterator[None]:
    """Open a write transaction. Threads queue on a lock, since SQLite waits by slow polling."""
    with _one_writer if connection.vendor == "sqlite" else nullcontext(), transaction.atomic():
        yield


@contextmanager
def writing_lazily() -> Iterator[None]:
    """Open a write transaction for data that can be made again, such as an unanswered page.

    On SQLite it does not wait for the disk. The next answer's commit flushes it.
    """
    if connection.vendor != "sqlite":
        with writing():
            yield
        return
    with connection.cursor() as cursor:
        cursor.execute("PRAGMA synchronous=NORMAL")
        try:
            with writing():
                yield
        finally:
            cursor.execute("PRAGMA synchronous=FULL")


def lock_enrolment() -> None:
    """Let one transaction at a time count participants. SQLite has only one writer anyway."""
    if connection.vendor != "sqlite":
        Control.objects.select_for_update().get(pk=1)


def new_token() -> str:
    return secrets.token_urlsafe(24)


def new_participant_id() -> str:
    return f"p{secrets.token_hex(6)}"


class Control(models.Model):
    """One row: what the researcher sets on the dashboard, and the login's throttle."""

    STATES = ("open", "paused", "closed")

    state = models.CharField(max_length=10, default="open")
    target = models.PositiveIntegerField(null=True)  # None means the target in study.toml.
    wrong_passwords = models.PositiveIntegerField(default=0)  # Since `counting_since`.
    counting_since = models.DateTimeField(default=timezone.now)


class FrozenDesign(models.Model):
    """A copy of a design as it was served, for the participants who began with it."""

    id = models.CharField(max_length=20, primary_key=True)
    design = JsonText()
    codebook = JsonText()
    step_code = JsonText()
    catalog = models.CharField(max_length=64)
    created_at = models.DateTimeField(default=timezone.now)


class Participant(models.Model):
    id = models.CharField(max_length=20, primary_key=True, default=new_participant_id)
    token = models.CharField(max_length=40, unique=True, default=new_token)
    cohort = models.CharField(max_length=60, db_index=True)
    design = models.ForeignKey(FrozenDesign, models.PROTECT)
    design_id: str
    seed = models.BigIntegerField()
    conditions = JsonText(default=dict)
    # The index of their current page in `design.pages`.
    position = models.PositiveIntegerField(default=0)
    status = models.CharField(max_length=20, default=UNFINISHED)
    failed_checks = models.PositiveIntegerField(default=0)
    excluded = models.BooleanField(default=False)
    started_at = models.DateTimeField(default=timezone.now)
    seen_at = models.DateTimeField(default=timezone.now)
    finished_at = models.DateTimeField(null=True)

    # The recruitment id in their link, until it is stored with consent. This is not a column.
    claim: "Identity | None" = None


class Identity(models.Model):
    """A recruitment id, kept apart from the answers."""

    participant = models.OneToOneField(Participant, models.CASCADE, primary_key=True)
    cohort = models.CharField(max_length=60)
    recruitment_id = models.CharField(max_length=200)
    parameters = JsonText(default=dict)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("cohort", "recruitment_id"), name="one_place_each"),
        )


class ShownPage(models.Model):
    participant = models.ForeignKey(Participant, models.CASCADE, db_index=False)
    participant_id: str
    position = models.PositiveIntegerField()
    # A submitted form must carry it, which ties the answers to this page.
    token = models.CharField(max_length=40, default=new_token)
    step = models.CharField(max_length=60)
    step_type = models.CharField(max_length=60)
    number = models.PositiveIntegerField()
    shown_at = models.DateTimeField(default=timezone.now)
    answered_at = models.DateTimeField(null=True)
    active_seconds = models.FloatField(null=True)
    content = JsonText()
    answers = JsonText(default=list)
    lists = JsonText()

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=("participant", "position"), name="one_page_each"),
        )

    def page(self) -> Page:
        return Page.from_json(self.step, self.number, self.lists, self.content, self.answers)


class Failure(models.Model):
    """A page that the study's own recommender could not make."""

    participant = models.ForeignKey(Participant, models.CASCADE)
    step = models.CharField(max_length=60)
    message = models.TextField()
    happened_at = models.DateTimeField(default=timezone.now)
