"""`agentkit prompt`, `run` and `explain`, as real processes."""

import json
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.agents import ASKS, MODEL, PRODUCT, QUESTION, eventually
from tests.support.app import AGENTKIT, agentkit
from tests.support.model_server import INVENTED, ModelServer, error, in_turn

RUN = ("run", "calculator", QUESTION, "--model", MODEL)


def test_json_has_a_line_for_each_variant_and_the_prompt_command_agrees(server):
    done = agentkit(*RUN, "--stop", "off", "--stop", "server", "--json")
    off, stopped = map(json.loads, done.stdout.splitlines())
    assert done.returncode == 0
    assert (off["outcome"], off["answer"]) == ("fabricated", INVENTED)
    assert off["steps"][0]["findings"][0]["kind"] == "invented-observation"
    step = stopped["steps"][0]
    assert step["action"] == {"tool": "Calculator", "input": "37593 * 67"}
    assert (step["scratchpad"], step["completion"], step["observation"]) == ("", ASKS, PRODUCT)
    assert agentkit("prompt", "calculator", QUESTION).stdout == step["prompt"] == server.prompts[0]


def test_the_readable_form_has_the_verdict_and_no_control_characters(server):
    server.script = in_turn(f"\x1b[2J[bold]{ASKS}\nObservation: 7\nFinal Answer: 7")
    shown = agentkit(*RUN, "--stop", "off").stdout
    assert f"invented 7; the calculator says {PRODUCT}" in shown
    assert "\x1b" not in shown
    assert "\\x1b[2J[bold]" in shown


def test_settings_come_from_a_dotenv_file_saved_on_windows(server, monkeypatch, tmp_path):
    monkeypatch.delenv("OPENAI_BASE_URL")
    monkeypatch.delenv("OPENAI_API_KEY")
    server.key = "from-the-file"
    lines = f"\ufeffOPENAI_BASE_URL={server.base_url}\r\nOPENAI_API_KEY={server.key}\r\n"
    (tmp_path / ".env").write_bytes(lines.encode())
    assert json.loads(agentkit(*RUN, "--json").stdout)["answer"] == PRODUCT


def test_a_key_never_crosses_between_the_environment_and_a_dotenv_file(
    server, tmp_path, monkeypatch
):
    with ModelServer() as other:
        (tmp_path / ".env").write_text(f"OPENAI_BASE_URL={other.base_url}\nOPENAI_API_KEY=of-file")
        monkeypatch.delenv("OPENAI_BASE_URL")
        agentkit(*RUN)
        monkeypatch.delenv("OPENAI_API_KEY")
        agentkit(*RUN, OPENAI_BASE_URL=server.base_url)
    assert {headers["Authorization"] for headers in other.headers} == {"Bearer of-file"}
    assert {headers.get("Authorization") for headers in server.headers} == {None}


def test_a_failed_run_exits_with_one(server):
    server.script = in_turn(error(401, "Wrong key"))
    done = agentkit(*RUN, "--json")
    assert (done.returncode, json.loads(done.stdout)["outcome"]) == (1, "error")
    assert done.stderr.count("Check the key") == 1


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("run", "calculater", "q"), "calculator"),
        (("run", "calculator", "q", "--stop", "never"), "server"),
        (("run", "calculator", "q", *["--stop", "off"] * 5), "1 to 4"),
        (("prompt", "calculator", "q", "--var", "tone"), "NAME=VALUE"),
        (("prompt", "calculator", "q", "--var", "input=x"), "built in"),
        (("explain", "missing.txt"), "missing.txt"),
    ],
)
def test_bad_input_exits_with_two(arguments, message):
    done = agentkit(*arguments)
    assert (done.returncode, done.stdout) == (2, "")
    assert message in done.stderr


def test_ctrl_c_ends_the_request_and_keeps_the_finished_step(server):
    server.script = in_turn(ASKS, {"text": " Hm", "fault": "hang"})
    process = subprocess.Popen([*AGENTKIT, *RUN, "--json"], stdout=-1, stderr=-1)
    eventually(lambda: len(server.bodies) == 2, 60)
    process.send_signal(signal.SIGINT)
    out, err = process.communicate(timeout=30)
    result = json.loads(out)
    assert (process.returncode, err, result["outcome"]) == (1, b"", "cancelled")
    assert result["steps"][0]["observation"] == PRODUCT


def test_explain_reads_standard_input_or_a_file(tmp_path):
    leaked = b"Action: [search]\nAction Input: pinecone\nObserv"
    explained = json.loads(agentkit("explain", "--tool", "Search", "--json", stdin=leaked).stdout)
    assert explained["intent"] == {"type": "action", "tool": "Search", "input": "pinecone"}
    assert "partial-stop-leak" in [finding["kind"] for finding in explained["findings"]]
    (tmp_path / "blank").touch()
    assert json.loads(agentkit("explain", "blank", "--json").stdout)["intent"] == {"type": "none"}
    assert agentkit("explain", stdin=b"\xff\xfe").returncode == 2


@pytest.mark.parametrize("command", [["--help"], ["presets", "list"], ["runs", "list"]])
def test_quick_commands_load_no_heavy_library(command):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "agentkit", *command],
        capture_output=True,
        check=True,
    )
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert not loaded & {"langchain_core", "openai", "streamlit", "pandas", "numpy", "scipy"}


def test_a_script_may_leave_its_runs_to_threads_of_its_own(server):
    script = f"""
import threading, agentkit
def work():
    print(agentkit.run("calculator", {QUESTION!r}, model={MODEL!r}).answer)
agentkit.run("calculator", "1 + 1", model={MODEL!r})
threading.Thread(target=work).start()
input()
"""
    server.script = in_turn("Final Answer: 2", ASKS, f"Final Answer: {PRODUCT}")
    server.delay = 0.03
    process = subprocess.Popen([sys.executable, "-c", script], stdin=-1, stdout=-1, text=True)
    eventually(lambda: len(server.bodies) >= 2, 60)
    assert process.communicate("\n", timeout=60)[0].strip() == PRODUCT


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="Needs Linux's always-full device.")
def test_a_full_disk_gives_one_line():
    with Path("/dev/full").open("wb") as full:
        arguments = [*AGENTKIT, "prompt", "calculator", QUESTION]
        done = subprocess.run(arguments, stdout=full, stderr=-1, text=True, check=False)
    assert done.returncode == 1
    assert "No space left on device" in done.stderr
    assert done.stderr.count("\n") == 1
