from django.urls import path

from unalike.web import participant, researcher

urlpatterns = [
    path("", participant.arrive),
    path("health", participant.health),
    path("study/", participant.page),
    path("study/act/<slug:action>", participant.act),
    path("study/leave", participant.leave),
    path("researcher/", researcher.dashboard),
    path("researcher/login", researcher.log_in),
    path("researcher/logout", researcher.log_out),
    path("researcher/control", researcher.control),
    path("researcher/report", researcher.report),
    path("researcher/export.zip", researcher.export),
    path("researcher/approvals.txt", researcher.approvals),
    path("researcher/start-preview", researcher.start_preview),
    path("researcher/preview/", researcher.preview_page),
    path("researcher/preview/act/<slug:action>", researcher.preview_act),
    path("researcher/preview/skip", researcher.preview_skip),
]
handler404 = participant.not_found
handler500 = participant.server_error
