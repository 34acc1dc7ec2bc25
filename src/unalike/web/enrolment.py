"""Who is who. A recruitment id is stored only with consent, and until then the browser holds it."""

import secrets
from typing import Any

from django.core.signing import BadSignature, Signer

from unalike.web.models import DECLINED, Identity, Participant, lock_enrolment, writing_lazily
from unalike.web.site import Site
from unalike.web.statements import find, insert


def returning(cohort: str, recruitment_id: str) -> Participant | None:
    """Somebody who declined, or whose screen was too small, may begin again."""
    identity = find(Identity, cohort=cohort, recruitment_id=recruitment_id)
    known = identity and find(Participant, id=identity.pk)
    return known if known and known.status not in DECLINED else None


def own_link(person: Participant) -> str:
    """It resumes in any browser, even for somebody who came with no id."""
    return f"/?resume={Signer(salt='resume', sep='.').sign(person.pk)}"


def owner_of(signed_id: str) -> Participant | None:
    """The person whose `own_link` has this."""
    try:
        person_id = Signer(salt="resume", sep=".").unsign(signed_id)
    except BadSignature:
        return None
    return Participant.objects.filter(pk=person_id).first()


def enrol(site: Site, cohort: str, claim: Identity | None = None, **fields: Any) -> Participant:
    fields.setdefault("seed", secrets.randbits(31))
    at_once = claim and not any(step.asks_consent for step in site.study.design.steps)
    with writing_lazily():
        if claim and at_once:
            lock_enrolment()
            if known := returning(cohort, claim.recruitment_id):
                return known
        insert(person := Participant(cohort=cohort, design_id=site.study.design_id, **fields))
        person.claim = claim
        if at_once:
            store_claim(person)
        return person


def store_claim(person: Participant) -> bool:
    """Under the enrolment lock. False if the id has consented in another browser meanwhile."""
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
