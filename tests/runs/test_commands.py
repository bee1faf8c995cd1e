import json
import subprocess
import time

import pytest
from typer.testing import CliRunner

from agentkit.cli.runs import app
from agentkit.errors import InputError
from tests.runs.samples import entry, hostile_entry, store
from tests.support.app import AGENTKIT, agentkit
from tests.support.model_server import in_turn

RUN = ("run", "calculator", "What is 6 * 7?", "--model", "openai:stand-in", "--json")


def invoke(*arguments, stdin=None):
    """In this process, which saves starting one for each command."""
    return CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False).stdout


def answer(*arguments, stdin=None):
    return json.loads(invoke(*arguments, "--json", stdin=stdin))


def test_a_killed_run_is_listed_as_interrupted_with_its_finished_steps(server):
    asks = " Add.\nAction: Calculator\nAction Input: {}"
    server.script = in_turn(asks.format("1 + 1"), asks.format("2 + 3"), {"fault": "silent"})
    with subprocess.Popen([*AGENTKIT, *RUN], stdout=subprocess.DEVNULL) as process:
        try:
            while len(server.bodies) < 3:
                assert process.poll() is None
                time.sleep(0.05)
            assert [run["outcome"] for run in answer("list")] == ["running"]
        finally:
            process.kill()
    [listed] = json.loads(agentkit("runs", "list", "--outcome", "interrupted", "--json").stdout)
    shown = answer("show", listed["id"][:8])
    assert (listed["steps"], listed["cost"], shown["outcome"]) == (2, None, "interrupted")
    assert [step["observation"] for step in shown["steps"]] == ["2", "5"]


def test_from_a_run_to_another_store_and_its_deletion(server, tmp_path):
    lines = agentkit(*RUN, "--stop", "server", "--stop", "off", AGENTKIT_HOME=str(tmp_path / "a"))
    good, made_up = answer("import", "-", stdin=lines.stdout)["added"]
    [found] = answer("list", "--finding", "invented-observation", "--since", "2020-01-01")
    assert found["id"] == made_up
    compared = answer("compare", good, made_up)
    assert compared["preset"] == [{"field": "stop_mode", "values": ["server", "off"]}]
    assert (compared["first"]["part"], compared["first"]["step"]) == ("completion", 0)
    assert answer("note", good, "Keep this")["note"] == "Keep this"
    assert answer("rate", good, 5)["rating"] == 5
    (tmp_path / "runs.json").write_text(invoke("export", good))
    with pytest.raises(InputError, match="Add --yes"):
        invoke("delete", good)
    assert answer("delete", good, "--yes") == {"deleted": good}
    assert answer("import", "runs.json")["added"] == [good]
    assert [run["rating"] for run in answer("list", "keep")] == [5]


def test_a_run_cannot_steer_the_terminal():
    ids = store(hostile_entry(), entry())
    for arguments in (["list"], ["show", ids[0]], ["compare", *ids]):
        printed = invoke(*arguments)
        assert ids[0][:12] in printed and "\x1b" not in printed


def test_listing_loads_nothing_heavy():
    run = entry()
    run["preset"]["model"] = "embedded"
    store(run)
    done = agentkit("runs", "list", PYTHONPROFILEIMPORTTIME="1")
    loaded = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.split("\n")}
    heavy = ("langchain", "streamlit", "pandas", "scipy", "openai", "alembic", "genai_prices")
    assert "sqlalchemy" in loaded and not [name for name in loaded if name.startswith(heavy)]
    assert "$0" in done.stdout
