"""The set-up in docs/deployment.md, on loopback."""

import json
import os
import re
import shutil
import subprocess
import sys
import time

import pytest

from tests.test_docs import ROOT
from unalike.web.running import free_address
from unalike.web.server import served

CHECK = """
from unalike.web.setup import configure
from django.core.management import call_command
configure("{key}", "127.0.0.1", "https://study.example.org")
call_command("check", "--deploy", "--fail-level", "WARNING")
"""


def test_djangos_deployment_check(short_study):
    script = CHECK.format(key=short_study.secret("secret_key"))
    assert "no issues" in subprocess.check_output([sys.executable, "-c", script], text=True)


def test_a_rehearsal_through_the_https_proxy(short_study, command, tmp_path):
    if not shutil.which("caddy"):
        pytest.skip("caddy is not on the PATH")
    port = free_address("127.0.0.1", 0)[1]
    url, guide = f"https://localhost:{port}", (ROOT / "docs/deployment.md").read_text("utf-8")
    with served(short_study, options=("--public-url", url)) as server:
        site = re.search(r"```caddy\n(.*?)```", guide, re.DOTALL)[1]
        site = site.replace("study.example.org", url).replace("127.0.0.1:8000", server.url[7:-1])
        local = (
            "admin off\nlocal_certs\nskip_install_trust\nauto_https "
            "disable_redirects\ndefault_bind 127.0.0.1"
        )
        (tmp_path / "Caddyfile").write_text(f"{{\n{local}\n}}\n{site}")
        own = os.environ | {"XDG_DATA_HOME": str(tmp_path), "XDG_CONFIG_HOME": str(tmp_path)}
        with subprocess.Popen(["caddy", "run"], cwd=tmp_path, env=own) as proxy:
            try:
                while not list(tmp_path.glob("caddy/certificates/*/*/*.json")):
                    assert proxy.poll() is None
                    time.sleep(0.1)
                root = str(tmp_path / "caddy/pki/authorities/local/root.crt")
                result = command(
                    "study",
                    "rehearse",
                    "study",
                    "--url",
                    url,
                    "-n",
                    3,
                    "--json",
                    SSL_CERT_FILE=root,
                )
            finally:
                proxy.terminate()
    assert result.returncode == 0, result.stderr
    assert (json.loads(result.stdout)["finished"], json.loads(result.stdout)["errors"]) == (3, 0)
