from django.urls import include, path, register_converter
from django.urls.converters import StringConverter

from unalike.web.views import login, participant, preview, researcher
from unalike.web.views.pages import with_final_slash


class _PersonId(StringConverter):
    regex = "p[0-9a-f]{12}"


register_converter(_PersonId, "person")

_participant = [
    path("", participant.page),
    path("act/<slug:action>", participant.act),
    path("leave", participant.leave),
]
urlpatterns = [
    path("study/<person:person_id>/", include(_participant)),
    path("study/<person:person_id>/next", participant.next_participant),
    path("study/", include(_participant)),  # For the latest person in this browser.
    path("", participant.arrive),
    path("health", participant.health),
    path("researcher/", researcher.dashboard),
    path("researcher/login", login.log_in),
    path("researcher/logout", login.log_out),
    path("researcher/control", researcher.control),
    path("researcher/report", researcher.report),
    path("researcher/export.zip", researcher.export),
    path("researcher/approvals.txt", researcher.approvals),
    path("researcher/start-preview", preview.start_preview),
    path("researcher/preview/<person:person_id>/", preview.preview_page),
    path("researcher/preview/<person:person_id>/act/<slug:action>", preview.preview_act),
    path("researcher/preview/<person:person_id>/skip", preview.preview_skip),
    *(path(name, with_final_slash) for name in ("study", "researcher")),
    path("study/<person:person_id>", with_final_slash),
]
handler404 = participant.not_found
handler500 = participant.server_error
