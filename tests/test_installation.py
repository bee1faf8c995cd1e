"""The package works outside the checkout, and the app keeps to its own computer."""

import http.client
import json
import os
import site
import subprocess
import sys
import venv
from pathlib import Path

import psutil
import pytest
from playwright.sync_api import expect

from tests.support.agents import MODEL, PRODUCT, QUESTION
from tests.support.app import ROOT, App, chromium, new_page


def call(*command):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def wheel(folder):
    call(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder / "dist", ROOT)
    return next((folder / "dist").glob("*.whl"))


def git_url(folder):
    return f"git+{ROOT.as_uri()}"


@pytest.mark.parametrize("source", [wheel, git_url])
def test_an_installed_copy_runs_and_serves(tmp_path, server, source):
    home = tmp_path / "venv"
    venv.create(home, symlinks=True)
    # It borrows the dependencies, but not the checkout, which only a .pth file there names.
    packages = next(home.glob("lib/*/site-packages"))
    (packages / "dependencies.pth").write_text("\n".join(site.getsitepackages()))
    python, command = home / "bin/python", home / "bin/agentkit"
    options = ["--no-deps", "--no-build-isolation", "--no-index", "--ignore-installed"]
    call(python, "-m", "pip", "install", *options, source(tmp_path))
    found = call(python, "-c", "from agentkit.paths import app_folder; print(app_folder())")
    assert Path(found.strip()).is_relative_to(home)

    line = call(command, "run", "calculator", QUESTION, "--model", MODEL, "--json")
    assert json.loads(line)["answer"] == PRODUCT
    with App([command, "ui"]) as app, chromium() as browser:
        page = new_page(browser)
        page.goto(app.url)
        expect(page.locator(".ak-verdict")).to_contain_text(PRODUCT)
        assert_only_local(app)


def test_streamlit_run_keeps_to_this_computer_too():
    with App([sys.executable, "-m", "streamlit", "run", os.fspath(ROOT / "app.py")]) as app:
        assert_only_local(app)
        assert "usage statistics" not in app.log


def assert_only_local(app):
    sockets = psutil.Process(app.process.pid).net_connections()
    assert {s.laddr.ip for s in sockets if s.status == "LISTEN"} <= {"127.0.0.1", "::1"}
    statuses = [socket_status(app, host) for host in ("localhost", "127.0.0.1", "other.example")]
    assert statuses == [101, 101, 403]


def socket_status(app, host):
    connection = http.client.HTTPConnection("127.0.0.1", app.port)
    headers = {
        "Host": f"{host}:{app.port}",
        "Origin": f"http://{host}:{app.port}",
        "Connection": "Upgrade",
        "Upgrade": "websocket",
        "Sec-WebSocket-Version": "13",
        "Sec-WebSocket-Key": "AAAAAAAAAAAAAAAAAAAAAA==",
    }
    connection.request("GET", "/_stcore/stream", headers=headers)
    status = connection.getresponse().status
    connection.close()
    return status
