"""This process's llama.cpp server. It runs as a child, so a native crash spares the app."""

import atexit
import json
import re
import secrets
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from agentkit.cancellation import Cancellation
from agentkit.errors import InputError, ModelError
from agentkit.models.embedded import sources
from agentkit.models.embedded.cores import thread_count
from agentkit.models.embedded.preparation import prepare
from agentkit.models.embedded.waiting import POLL_SECONDS

START_SECONDS = 300


@dataclass(frozen=True)
class Endpoint:
    base_url: str
    """Ends in /v1."""
    api_key: str = field(repr=False)
    model: str
    context_tokens: int


class _Server:
    """Loads in a thread of its own, so that one caller's cancelling does not fail the others."""

    def __init__(self, model_file: Path) -> None:
        self.model_file = model_file
        self.properties: dict[str, Any] = {}
        self._name = model_file.name if sources.locate() == model_file else sources.source()
        self._threads = thread_count()
        self._outcome: Endpoint | str = "it did not answer in time"
        self._settled = threading.Event()
        self._log = tempfile.TemporaryFile()  # noqa: SIM115 (closed by `_load`)
        self._process = subprocess.Popen(
            # -P: no module is taken from the script's folder or the working one.
            [sys.executable, "-P", str(Path(__file__).with_name("child.py"))],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            bufsize=0,
            # Out of the terminal's group, or Ctrl-C would reach it before the app has stopped.
            start_new_session=True,
            creationflags=getattr(subprocess, "CREATE_NEW_PROCESS_GROUP", 0),
        )
        threading.Thread(target=self._load, name="embedded-start", daemon=True).start()

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def wait(self, cancellation: Cancellation) -> Endpoint:
        deadline = time.monotonic() + START_SECONDS
        while not self._settled.wait(POLL_SECONDS) and time.monotonic() < deadline:
            cancellation.check()
        if isinstance(self._outcome, Endpoint):
            return self._outcome
        problem = self._outcome
        self.end()
        raise ModelError(
            "server",
            f"The embedded model did not start: {problem}. Check that there is enough free "
            f"memory, and that {self.model_file} is whole. If it was downloaded for you, "
            "delete it to get it afresh.",
        )

    def end(self) -> None:
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        self._process.stdin.close()

    def _load(self) -> None:
        assert self._process.stdin and self._process.stdout
        key = secrets.token_urlsafe(32)
        settings = {
            "model": str(self.model_file),
            "alias": self._name,
            "api_key": key,
            "threads": self._threads,
        }
        with self._log, self._process.stdout as answer:
            try:
                self._process.stdin.write(f"{json.dumps(settings)}\n".encode())
                address = answer.readline().decode().strip()
                self.properties = _read_properties(address, key)
                context = self.properties["default_generation_settings"]["n_ctx"]
                self._outcome = Endpoint(f"{address}/v1", key, self._name, context)
            except (OSError, ValueError, KeyError):
                self.end()
                self._outcome = self._complaint()
            finally:
                self._settled.set()

    def _complaint(self) -> str:
        self._log.seek(0)
        lines = self._log.read().decode(errors="replace").strip().splitlines()
        if not lines:
            return f"it ended with code {self._process.returncode}"
        # llama.cpp names the cause first; a Python traceback names it last.
        line = lines[-1] if lines[0].startswith("Traceback") else lines[0]
        return re.sub(r"^[\d.]+ E ", "", line).rstrip(".")


_lock = threading.Lock()
_server: _Server | None = None


def endpoint(cancellation: Cancellation | None = None) -> Endpoint:
    """Where the model answers. Prepares it and starts its server if need be."""
    return _started(cancellation).wait(cancellation or Cancellation())


def supports_tools() -> bool:
    """Whether the model's chat template passes tools on. Starts the server if need be."""
    server = _started(None)
    server.wait(Cancellation())
    return bool(server.properties.get("chat_template_caps", {}).get("supports_tools"))


@atexit.register
def stop() -> None:
    global _server
    with _lock:
        if _server:
            _server.end()
        _server = None


def _started(cancellation: Cancellation | None) -> _Server:
    global _server
    prepare(cancellation=cancellation)
    model_file = sources.model_file()
    with _lock:
        if _server is None or not _server.alive or _server.model_file != model_file:
            _check_format(model_file)
            if _server:
                _server.end()
            _server = _Server(model_file)
        return _server


def _check_format(model_file: Path) -> None:
    with suppress(OSError), model_file.open("rb") as file:
        if file.read(4) == b"GGUF":
            return
    raise InputError(
        f"{model_file} is not a readable GGUF file. Set AGENTKIT_EMBEDDED_MODEL to one, "
        "or unset it for the default model."
    )


def _read_properties(address: str, key: str) -> dict[str, Any]:
    import urllib.request

    request = urllib.request.Request(f"{address}/props", headers={"Authorization": f"Bearer {key}"})
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    with direct.open(request, timeout=30) as response:
        return dict(json.load(response))
