"""Creates and recognises participants.

A recruitment id is stored only with consent. Until then it is a claim, which is kept in the
participant's cookie.
"""

import secrets
from typing import Any

from django.core.signing import BadSignature, Signer
from django.utils import timezone

from unalike.web.models import (
    DECLINED,
    UNFINISHED,
    Identity,
    Participant,
    ShownPage,
    lock_enrolment,
    writing,
    writing_lazily,
)
from unalike.web.site import Site
from unalike.web.statements import find, insert


def returning(cohort: str, recruitment_id: str) -> Participant | None:
    """Return the participant with this recruitment id, unless they declined and may start again."""
    identity = find(Identity, cohort=cohort, recruitment_id=recruitment_id)
    known = identity and find(Participant, id=identity.pk)
    return known if known and known.status not in DECLINED else None


def own_link(person: Participant) -> str:
    """Return a link that resumes the study in any browser, even without a recruitment id."""
    return f"/?resume={Signer(salt='resume', sep='.').sign(person.pk)}"


def owner_of(signed_id: str) -> Participant | None:
    """Return the participant whose `own_link` carries this signed id."""
    try:
        person_id = Signer(salt="resume", sep=".").unsign(signed_id)
    except BadSignature:
        return None
    return Participant.objects.filter(pk=person_id).first()


def enrol(site: Site, cohort: str, claim: Identity | None = None, **fields: Any) -> Participant:
    """Create a participant. Their recruitment id is stored now only if no step asks for consent."""
    fields.setdefault("seed", secrets.randbits(31))
    stores_id_now = claim and not any(step.asks_consent for step in site.study.design.steps)
    with writing_lazily():
        if claim and stores_id_now:
            lock_enrolment()
            if known := returning(cohort, claim.recruitment_id):
                return known
        insert(person := Participant(cohort=cohort, design_id=site.study.design_id, **fields))
        person.claim = claim
        if stores_id_now:
            store_claim(person)
        return person


def begin_again(person: Participant) -> Participant:
    """Return a participant who declined on the first page to that page, so that they count once."""
    now = timezone.now()
    with writing():
        declined = Participant.objects.filter(pk=person.pk, status__in=DECLINED)
        if declined.update(status=UNFINISHED, position=0, started_at=now, seen_at=now):
            ShownPage.objects.filter(participant=person).delete()
    return person


def store_claim(person: Participant) -> bool:
    """Store the participant's recruitment id. The caller must hold the enrolment lock.

    Return False if somebody has meanwhile consented with that id in another browser.
    """
    claim = person.claim
    if claim is None:
        return True
    if earlier := find(Identity, cohort=person.cohort, recruitment_id=claim.recruitment_id):
        if earlier.participant.status not in DECLINED:
            return earlier.participant == person
        earlier.delete()  # Format 1 stored the ids of those who declined.
    claim.participant = person
    claim.cohort = person.cohort
    insert(claim)
    person.claim = None
    return True


def recruitment_id_of(person: Participant) -> str:
    identity = person.claim or find(Identity, participant_id=person.pk)
    return identity.recruitment_id if identity else ""
