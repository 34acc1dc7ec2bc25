"""Who is who. A recruitment id is stored only with consent, and until then the browser holds it."""

import secrets
from typing import Any

from django.core.signing import BadSignature, Signer

from unalike.web.models import DECLINED, Identity, Participant, lock_enrolment, writing
from unalike.web.site import Site


def returning(cohort: str, recruitment_id: str) -> Participant | None:
    """Somebody who declined, or whose screen was too small, may begin again."""
    known = Participant.objects.filter(
        identity__cohort=cohort, identity__recruitment_id=recruitment_id
    )
    return known.exclude(status__in=DECLINED).first()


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
    with writing():
        if claim and at_once:
            lock_enrolment()
            if known := returning(cohort, claim.recruitment_id):
                return known
        person = Participant.objects.create(cohort=cohort, design_id=site.study.design_id, **fields)
        person.claim = claim
        if at_once:
            store_claim(person)
        return person


def store_claim(person: Participant) -> bool:
    """Under the enrolment lock. False if the id has consented in another browser meanwhile."""
    claim = person.claim
    if claim is None:
        return True
    if known := returning(person.cohort, claim.recruitment_id):
        return known == person
    # Format 1 stored the ids of those who declined.
    Identity.objects.filter(cohort=person.cohort, recruitment_id=claim.recruitment_id).delete()
    claim.participant = person
    claim.cohort = person.cohort
    claim.save(force_insert=True)
    person.claim = None
    return True


def recruitment_id_of(person: Participant) -> str:
    identity = person.claim or Identity.objects.filter(participant=person).first()
    return identity.recruitment_id if identity else ""
