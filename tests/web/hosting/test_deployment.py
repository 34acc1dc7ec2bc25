"""The set-up in docs/deployment.md, on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from http.client import HTTPSConnection
from ssl import create_default_context

import pytest

from tests.test_docs import ROOT, examples
from unalike.web.hosting.process import free_address
from unalike.web.hosting.server import served

pytestmark = pytest.mark.slow

CHECK = """
from unalike.web.hosting.settings import configure
from django.core.management import call_command
configure("{key}", "127.0.0.1", "https://study.example.org")
call_command("check", "--deploy", "--fail-level", "WARNING")
"""
LOCAL = """
admin off
local_certs
skip_install_trust
auto_https disable_redirects
default_bind 127.0.0.1"""


def test_djangos_deployment_check(short_study):
    script = CHECK.format(key=short_study.secret("secret_key"))
    assert "no issues" in subprocess.check_output([sys.executable, "-c", script], text=True)


@contextmanager
def proxy(folder, port, upstream):
    """Gives the file of its root certificate, and writes its log to `folder`."""
    if not shutil.which("caddy"):
        pytest.skip("caddy is not on the PATH")
    [site] = examples(ROOT / "docs/deployment.md", "caddy")
    site = site.replace("study.example.org", f"localhost:{port}").replace("30s", "1s")
    site = site.replace("127.0.0.1:8000", upstream).replace("{", "{" + LOCAL, 1)
    (folder / "Caddyfile").write_text(site)
    environment = os.environ | {"XDG_DATA_HOME": str(folder), "XDG_CONFIG_HOME": str(folder)}
    with (
        (folder / "log").open("w") as log,
        subprocess.Popen(["caddy", "run"], cwd=folder, env=environment, stderr=log) as caddy,
    ):
        try:
            while "certificate obtained" not in (folder / "log").read_text():
                assert caddy.poll() is None
                time.sleep(0.1)
            yield str(folder / "caddy/pki/authorities/local/root.crt")
        finally:
            caddy.terminate()


def test_a_rehearsal_through_the_https_proxy(short_study, command, tmp_path):
    port = free_address("127.0.0.1", 0)[1]
    url = f"https://localhost:{port}"
    with (
        served(short_study, options=("--public-url", url), workers=None) as server,
        proxy(tmp_path, port, server.url[7:-1]) as root,
    ):
        arguments = ["study", "rehearse", "study", "--url", url, "-n", 3, "--json"]
        result = command(*arguments, SSL_CERT_FILE=root)
        assert result.returncode == 0, result.stderr
        assert [json.loads(result.stdout)[name] for name in ("finished", "errors")] == [3, 0]

        server.process.terminate()
        server.process.wait()
        secure = HTTPSConnection("localhost", port, context=create_default_context(cafile=root))
        secure.request("GET", "/?PROLIFIC_PID=somebody")
        assert secure.getresponse().status == 502
        secure.close()
    assert not re.search("somebody|remote_ip", (tmp_path / "log").read_text())
