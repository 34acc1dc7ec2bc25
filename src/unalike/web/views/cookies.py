"""The cookies by which a browser remembers a participant.

Each participant has their own address and cookie, so two of them can use one browser. A further
cookie names the latest participant, for a link with no id.
"""

from urllib.parse import parse_qs, urlencode

from django.conf import settings
from django.http import HttpRequest, HttpResponse

from unalike.study.visit.records import Form
from unalike.web.models import Identity, Participant
from unalike.web.site import Site
from unalike.web.statements import find

_KEPT_SECONDS = 60 * 24 * 3600


def address_of(person: Participant) -> str:
    return f"/study/{person.pk}/"


def claim_in(link: Form) -> Identity | None:
    """Return the link's recruitment id and other parameters as an unsaved row, or None."""
    recruitment = Site.current.study.recruitment
    if recruitment_id := recruitment.id_in(link):
        return Identity(recruitment_id=recruitment_id, parameters=recruitment.others_in(link))
    return None


def remembered(request: HttpRequest, person_id: str = "") -> Participant | None:
    """Return the participant with this id, or else the latest, if the browser has their cookie."""
    token, _, link = request.COOKIES.get(_name(person_id), "").partition("?")
    person = find(Participant, token=token) if token and token.isprintable() else None
    if person and link:
        person.claim = claim_in(Form(parse_qs(link)))
    return person


def remember(response: HttpResponse, person: Participant) -> HttpResponse:
    recruitment = Site.current.study.recruitment
    value = person.token
    if claim := person.claim:
        value += "?" + urlencode(
            claim.parameters | {recruitment.id_parameter: claim.recruitment_id}
        )
    places = {_name(person.pk): address_of(person)}
    if not recruitment.shared_computer:
        places[_name("")] = "/"
    for name, path in places.items():
        response.set_cookie(
            name,
            value,
            max_age=None if recruitment.shared_computer else _KEPT_SECONDS,
            path=path,
            secure=settings.SESSION_COOKIE_SECURE,
            httponly=True,
            samesite="Lax",
        )
    return response


def forget(response: HttpResponse, person: Participant) -> HttpResponse:
    response.delete_cookie(_name(person.pk), address_of(person), samesite="Lax")
    response.delete_cookie(_name(""), samesite="Lax")
    return response


def _name(person_id: str) -> str:
    return f"{settings.PARTICIPANT_COOKIE_NAME}_{person_id}".removesuffix("_")
