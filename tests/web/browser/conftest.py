"""A study's server, and windows of Chromium on it."""

from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest

from tests.web.sites import served_here
from unalike.web.hosting.server import served


class Welcome(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.send_header("Content-Type", "text/html")
        self.end_headers()
        self.wfile.write(f"<h1>Back at {self.path}</h1>".encode())


@pytest.fixture
def recruiter():
    """The address of a stand-in for Prolific or SONA. Its page repeats the path that it got."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Welcome) as server:
        Thread(target=server.serve_forever, args=[0.01]).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture
def serve(request):
    """`serve(study)` is the study's link. Its server starts once, and lasts for the test.

    It runs within this process, unless the fixture gets the parameter "granian".
    """
    links = {}
    with ExitStack() as servers:

        def start(study):
            if getattr(request, "param", None) == "granian":
                return servers.enter_context(served(study)).url
            return servers.enter_context(served_here(study))

        def serve(study):
            if study.folder not in links:
                links[study.folder] = start(study)
            return links[study.folder]

        yield serve


@pytest.fixture
def window(chromium):
    """`window(url)` is a page at that address, in a browser of its own.

    Other options go to Playwright's `new_context`, and `page.context.new_page()` is a second tab.
    A script error, a breach of the security policy or a request beyond loopback fails the test.
    """
    faults = []

    def note_breach(message):
        if "Security Policy" in message.text:
            faults.append(message.text)

    def note_stray(request):
        if not request.url.startswith("http://127.0.0.1:"):
            faults.append(request.url)

    with ExitStack() as contexts:

        def window(url, width=1200, height=550, **options):
            viewport = {"width": width, "height": height}
            context = contexts.enter_context(chromium.new_context(viewport=viewport, **options))
            context.on("weberror", lambda fault: faults.append(fault.error))
            context.on("console", note_breach)
            context.on("request", note_stray)
            page = context.new_page()
            page.goto(url)
            return page

        yield window
    assert faults == []


@pytest.fixture
def visit(window, serve):
    """`visit(study, "?PROLIFIC_PID=a")` is a `window` at that link of the study."""

    def visit(study, link="", *size, **options):
        return window(serve(study) + link, *size, **options)

    return visit
