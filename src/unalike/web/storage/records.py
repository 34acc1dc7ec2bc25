"""Reads the stored data back, and erases a person from it."""

from collections.abc import Iterator
from typing import Any

from django.db import connection
from django.db.models import TextField
from django.db.models.functions import Cast
from pydantic_core import from_json

from unalike.errors import UnalikeError, counted
from unalike.study.folder import Study
from unalike.study.results.packing import packed_together
from unalike.study.results.reading import completed
from unalike.study.results.tables import Results, StoredPage, tabulate
from unalike.study.visit.records import Page
from unalike.web.models import (
    FINISHED,
    LIVE,
    REHEARSAL,
    FrozenDesign,
    Identity,
    Participant,
    ShownPage,
    writing,
)
from unalike.web.storage.schema import current_schema

_PEOPLE_AT_ONCE = 50


def cohort_for(rehearsal: bool) -> str:
    """Return the cohort of the real participants, or that of the latest rehearsal."""
    if not rehearsal:
        return LIVE
    latest = (
        Participant.objects.filter(cohort__startswith=REHEARSAL).order_by("-started_at").first()
    )
    return latest.cohort if latest else REHEARSAL


def read_results(study: Study, rehearsal: bool = False, with_items: bool = True) -> Results:
    people, designs = _people_and_designs(rehearsal)
    return completed(_tables(study, people, designs, rehearsal, with_items), study)


def read_for_export(study: Study, rehearsal: bool = False) -> Results:
    """As `read_results`, but with the answers and the lists' items packed."""
    people, designs = _people_and_designs(rehearsal)
    groups = list(_in_groups(people)) or [[]]
    return packed_together((_tables(study, each, designs, rehearsal) for each in groups), study)


def _people_and_designs(rehearsal: bool) -> tuple[list[Participant], dict[str, dict[str, Any]]]:
    # Read the participants before their pages, so that everybody who counts as finished has all of
    # their pages.
    cohort = Participant.objects.filter(cohort=cohort_for(rehearsal))
    people = list(cohort.order_by("started_at", "id"))
    used = FrozenDesign.objects.filter(id__in={person.design_id for person in people})
    designs = {
        frozen.id: {
            "design": frozen.design,
            "codebook": frozen.codebook,
            "catalog": frozen.catalog,
        }
        for frozen in used.order_by("created_at")
    }
    return people, designs


def _tables(
    study: Study,
    people: list[Participant],
    designs: dict[str, dict[str, Any]],
    simulated: bool,
    with_items: bool = True,
) -> Results:
    rows = [_row(person, simulated) for person in people]
    return tabulate(rows, _pages_of(people), designs, simulated, study.parse_step, with_items)


def _pages_of(people: list[Participant]) -> Iterator[StoredPage]:
    """Read plain rows, and parse their JSON with pydantic: model instances take twice as long."""
    columns = ["participant_id", "position", "step_type", "step", "number"]
    columns += ["shown_at", "answered_at", "active_seconds"]
    as_text = [Cast(name, TextField()) for name in ("lists", "content", "answers")]
    pages = ShownPage.objects.values_list(*columns, *as_text)
    for group in _in_groups(people):
        places = {person.id: place for place, person in enumerate(group)}
        rows = list(pages.filter(participant__in=places))
        rows.sort(key=lambda row: (places[row[0]], row[1]))
        for participant, position, step_type, step, number, *times, lists, content, answers in rows:
            page = Page.from_json(step, number, *map(from_json, (lists, content, answers)))
            yield StoredPage(participant, position, step_type, page, *times)


def _in_groups(people: list[Participant]) -> Iterator[list[Participant]]:
    for start in range(0, len(people), _PEOPLE_AT_ONCE):
        yield people[start : start + _PEOPLE_AT_ONCE]


def _row(person: Participant, simulated: bool) -> dict[str, Any]:
    minutes = None
    if person.finished_at:
        minutes = round((person.finished_at - person.started_at).total_seconds() / 60, 2)
    named = {"participant": person.id, "design": person.design_id}
    return vars(person) | named | {"simulated": simulated, "minutes": minutes}


def approved_ids(cohort: str) -> list[str]:
    """Return valid finishers' recruitment ids, sorted so that they cannot be matched to rows."""
    valid = Identity.objects.filter(
        cohort=cohort, participant__status=FINISHED, participant__excluded=False
    )
    return list(valid.order_by("recruitment_id").values_list("recruitment_id", flat=True))


def left_off_approvals(cohort: str) -> str:
    """Return a notice if any valid finishers have no recruitment id, and otherwise ""."""
    valid = Participant.objects.filter(cohort=cohort, status=FINISHED, excluded=False)
    if count := valid.filter(identity=None).count():
        return (
            f"The approval list lacks {counted(count, 'valid finisher')} whose link had no "
            "recruitment id. Approve them by their completion code."
        )
    return ""


def find_person(either_id: str, rehearsal: bool = False) -> Participant:
    people = Participant.objects.filter(cohort=cohort_for(rehearsal))
    person = (
        people.filter(identity__recruitment_id=either_id).first()
        or people.filter(id=either_id).first()
    )
    if person is None:
        raise UnalikeError(
            f"Nobody in this study has the recruitment id or participant id {either_id!r}."
        )
    return person


def erase(person: Participant) -> None:
    with writing():
        person.delete()
    # Deleted rows linger in the file's free space and in its log until both are rewritten.
    with connection.cursor() as cursor:
        if connection.vendor != "sqlite":
            tables = ("failure", "shownpage", "identity", "participant")
            cursor.execute(
                "VACUUM FULL " + ", ".join(f"{current_schema()}.web_{t}" for t in tables)
            )
            return
        cursor.execute("VACUUM")
        if cursor.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]:
            raise UnalikeError(
                "The person is deleted, but another program is reading the database, so its log "
                "keeps traces of them until that program and the server have stopped."
            )
