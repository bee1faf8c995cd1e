"""The real app in a process of its own, and a real Chromium to use it with."""

import os
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
AGENTKIT = [sys.executable, "-m", "agentkit"]


def agentkit(*arguments, stdin=b"", **environment):
    """Runs the command line, and gives the finished process with its output as text."""
    done = subprocess.run(
        [*AGENTKIT, *map(str, arguments)],
        input=stdin,
        capture_output=True,
        env=os.environ | environment,
        check=False,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert "Traceback" not in done.stderr, done.stderr
    return done


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class App:
    """Serves inside a `with` block, in the working folder and environment of the test."""

    def __init__(self, command=(*AGENTKIT, "ui"), port=None, **environment):
        self.port = port or free_port()
        self.url = f"http://localhost:{self.port}"
        self._command = command
        served = {"STREAMLIT_SERVER_PORT": str(self.port), "STREAMLIT_SERVER_HEADLESS": "true"}
        self._environment = os.environ | served | environment

    def __enter__(self):
        self._log = tempfile.TemporaryFile()
        self.process = subprocess.Popen(
            self._command,
            env=self._environment,
            stdout=self._log,
            stderr=subprocess.STDOUT,
            start_new_session=True,
        )
        while self.process.poll() is None:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return self
            time.sleep(0.01)
        raise AssertionError(self.log)

    @property
    def log(self):
        return os.pread(self._log.fileno(), 2**20, 0).decode()

    def press_ctrl_c(self):
        os.killpg(self.process.pid, signal.SIGINT)
        return self.process.wait(30)

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        with self._log:
            assert "Traceback" not in self.log, self.log


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    program = os.environ.get("CHROMIUM") or shutil.which("chromium")
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)(
            "No chromium on PATH. Install it, or name it in the variable CHROMIUM."
        )
    expect.set_options(timeout=45_000)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=program)
        yield browser
        browser.close()


def new_page(browser, width=1440, height=900, theme="light"):
    """A tab of a new visitor, with cookies of their own."""
    context = browser.new_context(
        viewport={"width": width, "height": height},
        color_scheme=theme,
        permissions=["clipboard-read", "clipboard-write"],
    )
    context.set_default_timeout(45_000)
    return context.new_page()


def choose(scope, label, option):
    """Picks an option of a select box, or types a new one."""
    box = scope.get_by_role("combobox", name=label).first
    box.click()
    box.fill(option)
    box.press("Enter")
