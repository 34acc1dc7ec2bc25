from django.urls import path

from unalike.web.views import login, participant, preview, researcher

urlpatterns = [
    path("", participant.arrive),
    path("health", participant.health),
    path("study/", participant.page),
    path("study/act/<slug:action>", participant.act),
    path("study/leave", participant.leave),
    path("researcher/", researcher.dashboard),
    path("researcher/login", login.log_in),
    path("researcher/logout", login.log_out),
    path("researcher/control", researcher.control),
    path("researcher/report", researcher.report),
    path("researcher/export.zip", researcher.export),
    path("researcher/approvals.txt", researcher.approvals),
    path("researcher/start-preview", preview.start_preview),
    path("researcher/preview/", preview.preview_page),
    path("researcher/preview/act/<slug:action>", preview.preview_act),
    path("researcher/preview/skip", preview.preview_skip),
]
handler404 = participant.not_found
handler500 = participant.server_error
