"""Faults of tools, of the embedded server and of the disk, end to end."""

import json
import random
import re
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import psutil
import pytest
from langchain_core.tools import tool

import agentkit
from agentkit.models import connections, embedded
from agentkit.models.calls import Token
from agentkit.models.keys import Keyring
from agentkit.presets import files
from agentkit.store import database, runs, versions
from tests.support.agents import ASKS, QUESTION, preset, run
from tests.support.model_server import in_turn


def test_a_hanging_tool_becomes_an_observation(server):
    released = threading.Event()

    @tool
    def stuck(query: str) -> str:
        """Never returns in time."""
        return str(released.wait(60))

    agentkit.register_tool(stuck)
    result = run(tools=[{"use": "stuck", "name": "Calculator", "timeout": 0.2}])
    released.set()
    assert "0.2 s" in result.steps[0].observation
    assert runs.get(result.id).outcome == "answered"


def test_a_result_of_ten_megabytes_is_capped_before_it_is_sent_or_stored(server):
    @tool
    def flood(query: str) -> str:
        """Says too much."""
        return "x" * 10_000_000

    agentkit.register_tool(flood)
    server.script = in_turn(ASKS, "Final Answer: done")
    stored = runs.get(run(tools=[{"use": "flood", "name": "Calculator"}]).id)
    assert stored.steps[0].tool_result.full_chars == 10_000_000
    assert "[cut: 4000 " in stored.steps[0].observation
    assert len(stored.model_dump_json()) < 100_000


@pytest.mark.timeout(600)
def test_the_embedded_server_dying_loses_nothing_and_it_comes_back(monkeypatch):
    monkeypatch.setenv("AGENTKIT_EMBEDDED_MODEL", "HuggingFaceTB/SmolLM2-135M-Instruct")
    embedded.prepare()
    try:
        events = agentkit.stream("calculator", QUESTION, stop_mode="off", stop=[])
        first = next(event for event in events if isinstance(event, Token))
        (child,) = [c for c in psutil.Process().children() if "embedded" in str(c.cmdline())]
        child.kill()
        *_, end = events
        stored = runs.get(end.run.id)
        assert "it restarts by itself" in stored.failure.message
        assert stored.steps[0].completion.startswith(first.text)
        assert agentkit.run("calculator", QUESTION, max_steps=1).steps[0].completion
        assert "cannot call tools" in run(model="embedded", dialect="native").failure.message
        assert run(model="embedded", question="7 " * 9000).failure.kind == "context"
    finally:
        embedded.stop()


NO_ROOM = """
import resource, sys
from agentkit.cli.main import main
room = int(sys.argv.pop(1))
resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))
main()
"""


def on_a_full_disk(room, *arguments, stdin=""):
    """The command line, in a process whose writes past `room` bytes of any file fail."""
    program = [sys.executable, "-B", "-c", NO_ROOM, str(room), *arguments]
    done = subprocess.run(program, input=stdin, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    assert re.search("free space|Free some", done.stderr), done.stderr
    return done


def assert_intact(home):
    with closing(sqlite3.connect(home / "agentkit.db")) as connection:
        assert connection.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


# With no room nothing is written. With some, a transaction is cut off in the middle.
ROOM = pytest.mark.parametrize("room", [0, 40_000])


@ROOM
def test_on_a_full_disk_a_run_is_shown_and_said_to_be_unsaved(server, home, room):
    kept = run()
    database.engine().dispose()
    question = f"{QUESTION} {random.Random(0).randbytes(50_000).hex()}"
    Path("calculator.yaml").write_text(files.dumps(preset()))
    done = on_a_full_disk(room, "run", "calculator.yaml", question, "--json")
    assert "This run was not saved." in done.stderr
    assert json.loads(done.stdout)["outcome"] == "answered"
    assert_intact(home)
    later = run()
    assert [runs.get(summary.id) for summary in runs.search().items] == [later, kept]


@ROOM
def test_on_a_full_disk_a_preset_keeps_its_versions(home, room):
    kept = versions.save(preset(name="mine"), base=None)
    database.engine().dispose()
    edited = kept.preset.changed({"about": random.Random(0).randbytes(90_000).hex()})
    assert on_a_full_disk(room, "presets", "import", "-", stdin=files.dumps(edited)).returncode == 1
    assert_intact(home)
    assert versions.history("mine").items == [kept]
    assert versions.save(edited, base=1).number == 2


@pytest.mark.parametrize("room", [0, 2000])
def test_on_a_full_disk_connections_and_keys_stay_as_they_were(server, home, room):
    kept = connections.new_connection("lab", server.base_url)
    connections.save_connection(kept, "sk-saved-before")
    key = "sk-" + "new" * 1000
    address = f"{server.base_url}/moved"
    done = on_a_full_disk(room, "connections", "add", "lab", address, "--with-key", stdin=key)
    assert done.returncode == 2
    assert key not in done.stderr
    assert connections.saved_connections() == {"lab": kept}
    assert kept.key(Keyring()) == "sk-saved-before"
