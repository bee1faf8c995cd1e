"""Faults of tools and of the embedded server, and input past each limit, end to end."""

import base64
import gzip
import json
import resource
import subprocess
import threading

import psutil
import pytest
from langchain_core.tools import tool

import agentkit
from agentkit.models import embedded
from agentkit.models.calls import Token
from agentkit.store import runs
from tests.support.agents import ASKS, MODEL, QUESTION, run
from tests.support.app import AGENTKIT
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


def test_a_response_past_the_limit_is_cut_off(server):
    server.script, server.chunk = in_turn("x" * 40_000_000), 1_000_000
    assert "more than 32 MB" in run().failure.message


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


def sparse(path):
    with path.open("wb") as file:
        file.truncate(3 * 2**30)


def text(content):
    return lambda path: path.write_text(content)


ALIASES = "a0: &a0 [x, x]\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(60))
BOMB = "p1" + base64.urlsafe_b64encode(gzip.compress(b" " * 40_000_000)).decode().rstrip("=")
EVAL = ["--preset", "calculator", "--model", MODEL]
TOO_MUCH = {
    "preset size": ("x.yaml", sparse, ["prompt", "FILE", "q"]),
    "preset nesting": ("x.yaml", text("tools: " + "[" * 100_000), ["prompt", "FILE", "q"]),
    "preset aliases": ("x.yaml", text(ALIASES), ["presets", "import", "FILE"]),
    "preset text": ("x.yaml", text("prefix: " + "x" * 200_001), ["prompt", "FILE", "q"]),
    "import size": ("x.txt", sparse, ["presets", "import", "FILE"]),
    "link contents": ("x", text(""), ["presets", "import", f"http://localhost/?preset={BOMB}"]),
    "completion size": ("x.txt", sparse, ["explain", "FILE"]),
    "runs size": ("x.json", sparse, ["runs", "import", "FILE"]),
    "runs nesting": ("x.json", text("[" * 100_000), ["runs", "import", "FILE"]),
    "dataset size": ("x.csv", sparse, ["eval", "FILE", *EVAL]),
    "dataset nesting": ("x.json", text("[" * 100_000), ["eval", "FILE", *EVAL]),
    "dataset columns": ("x.csv", text("question" + ",c" * 600 + "\nq\n"), ["eval", "FILE", *EVAL]),
    "dataset rows": ("x.csv", text("question\n" + "q\n" * 1_000_001), ["eval", "FILE", *EVAL]),
    "experiment runs": (
        "x.json",
        text(json.dumps([{"question": str(n)} for n in range(1001)])),
        ["eval", "FILE", *EVAL, "--repeats", "1000"],
    ),
    "document size": ("x.txt", sparse, ["documents", "add", "notes", "FILE"]),
}


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (2**30, 2**30))
    resource.setrlimit(resource.RLIMIT_CPU, (20, 20))


@pytest.mark.parametrize("limit", TOO_MUCH)
def test_input_past_a_limit_is_refused_within_a_gigabyte_and_twenty_seconds(
    server, tmp_path, limit
):
    name, write, arguments = TOO_MUCH[limit]
    write(tmp_path / name)
    command = [*AGENTKIT, *(name if word == "FILE" else word for word in arguments)]
    done = subprocess.run(command, capture_output=True, text=True, preexec_fn=capped)
    (tmp_path / name).unlink()
    assert done.returncode == 2, done.stderr[-2000:]
    assert "Usage:" not in done.stderr
    assert 20 < len(done.stderr) < 1000
    assert server.bodies == []
