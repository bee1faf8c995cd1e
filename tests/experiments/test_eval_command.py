"""The real command, in its own process."""

import json
import os
import signal
import socket
import subprocess
import sys
from contextlib import ExitStack
from functools import cache
from pathlib import Path

import pytest

from agentkit.api import experiments
from agentkit.errors import InputError
from agentkit.experiments.runner import MOST_WAITING
from agentkit.store import runs
from tests.experiments.waiting import until
from tests.support.in_process import command
from tests.support.model_server import calculator_agent

AGENTKIT = [sys.executable, "-c", "from agentkit.cli.main import main; main()", "eval"]
BOTH = ["--preset", "calculator", "--model", "openai:stand-in", "--stop", "server", "--stop", "off"]


def evaluate(*arguments):
    return subprocess.run([*AGENTKIT, *arguments], capture_output=True, text=True, check=False)


def started(stack, command, **settings):
    process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, **settings))
    stack.callback(process.kill)
    return process


def write_sums(count):
    """Every fifth expected answer is wrong."""
    rows = (
        {"question": f"What is {n} * 7?", "answer": f"Times seven.\n#### {n * 7 + (n % 5 == 0):,}"}
        for n in range(1000, 1000 + count)
    )
    Path("sums.jsonl").write_text("\n".join(map(json.dumps, rows)))
    return "sums.jsonl"


def figures(output):
    data = json.loads(output)
    for variant in data["variants"]:
        del variant["seconds"], variant["intervals"]["seconds"]
    return data["variants"], data["comparisons"]


@cache
def undisturbed():
    return figures(evaluate(write_sums(500), *BOTH, "--json").stdout)


def run_ids(experiment_id):
    grid = experiments.grid(experiment_id, limit=1000)
    return {cell.run_id for row in grid.rows for cells in row.cells for cell in cells}


def done():
    return sum(found.done for found in experiments.recent(1) if found.status == "running")


def test_json_gates_reports_and_listing(server):
    dataset = write_sums(15)
    ended = evaluate(dataset, *BOTH, "--rows", "10", "--skip", "5", "--json", "--report", "r.html")
    assert ended.returncode == 0, ended.stderr
    assert ended.stderr.startswith("20 runs, roughly")
    data = json.loads(ended.stdout)
    found = [(v["runs"], v["accuracy"], v["fabrication_rate"]) for v in data["variants"]]
    assert found == [(10, 0.8, 0), (10, 0, 1)]
    assert data["comparisons"][0]["difference"] == -0.8
    assert data["comparisons"][0]["p_value"] == pytest.approx(2**-7)
    assert "is less accurate" in Path("r.html").read_text()
    shown = evaluate("--show", data["id"][:6], "--no-worse")
    assert shown.returncode == 1
    assert "80.0% (49.0% to 94.3%)" in shown.stdout
    assert "Gate failed" in shown.stderr
    assert data["id"] in evaluate("--list").stdout
    assert len(server.bodies) == 30


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["missing.csv", *BOTH], "missing.csv cannot be read"),
        (["sums.jsonl", *BOTH, "--grader", "exact"], "grader: found 'exact'"),
        (["sums.jsonl", *BOTH, "--report", "nowhere/r.csv"], "cannot be written"),
        (["sums.jsonl", *BOTH, "--resume"], "no such experiment"),
    ],
)
def test_bad_input_costs_nothing(server, arguments, cause):
    write_sums(1)
    ended = evaluate(*arguments)
    assert (ended.returncode, ended.stdout, server.bodies) == (2, "", [])
    assert cause in ended.stderr


def test_ctrl_c_keeps_what_has_ended(server):
    server.script = lambda p: {"fault": "silent"} if "1002 *" in p else calculator_agent(p)
    with ExitStack() as stack:
        process = started(stack, [*AGENTKIT, write_sums(3), *BOTH, "--json"])
        until(lambda: done() == 4)
        process.send_signal(signal.SIGINT)
        data = json.loads(process.communicate(timeout=30)[0])
    assert (process.returncode, data["status"], data["done"]) == (1, "cancelled", 4)


def test_a_thousand_runs_survive_kill_9(server):
    command = [write_sums(500), *BOTH, "--json"]
    whole = undisturbed()
    server.bodies.clear()
    with ExitStack() as stack:
        process = started(stack, [*AGENTKIT, *command])
        until(lambda: done() > 300)
        process.kill()
    (killed,) = experiments.recent(1)
    assert killed.status == "interrupted"
    kept, before = run_ids(killed.id), len(server.bodies)
    assert len(kept) == killed.done < 1000
    resumed = evaluate(*command, "--resume")
    assert figures(resumed.stdout) == whole
    ids = run_ids(killed.id)
    assert kept < ids
    assert len(ids) == 1000
    assert len(server.bodies) - before == sum(len(runs.get(new).steps) for new in ids - kept)
    assert len(server.bodies) <= 1500 + 2 * (2 * MOST_WAITING + 4)


def test_a_cluster_survives_the_loss_of_a_worker(server):
    pytest.importorskip("distributed")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address, dask = f"tcp://127.0.0.1:{port}", [sys.executable, "-m", "dask"]
    local = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
    command = [write_sums(500), *BOTH, "--json"]
    whole = undisturbed()
    server.headers.clear()
    with ExitStack() as stack:
        started(stack, [*dask, "scheduler", "--port", str(port), *local])
        workers = [
            started(
                stack,
                [*dask, "worker", address, "--no-nanny", "--nthreads", "3", *local],
                env=os.environ | {"OPENAI_API_KEY": key},
            )
            for key in ("sk-first-worker", "sk-second-worker")
        ]
        from distributed import Client

        with Client(address, timeout=60) as client:
            client.wait_for_workers(2, timeout=60)
        process = started(stack, [*AGENTKIT, *command, "--cluster", address])
        until(lambda: done() > 300)
        workers[0].kill()
        output = process.communicate(timeout=200)[0]
    assert figures(output) == whole
    keys = {headers["Authorization"] for headers in server.headers}
    assert keys == {"Bearer sk-first-worker", "Bearer sk-second-worker"}


def test_only_the_command_line_names_a_flag():
    Path("own.csv").write_text("task,answer\n1 + 1,2\n")
    with pytest.raises(InputError, match=r"or choose it\.$"):
        experiments.load_dataset("own.csv")
    assert "See --question-column." in command("eval", "own.csv", *BOTH, code=2).stderr


def test_nobody_resumes_anothers_experiment_by_chance(server, plan, sums):
    pace = experiments.Pace(concurrency=1, token_budget=1)
    launched = experiments.start(plan, sums(2), pace, author="editor@example.com")
    launched.wait()
    with pytest.raises(InputError, match="Only editor"):
        experiments.resume(launched.id, author="reviewer@example.com")
    assert experiments.find(plan, sums(2)) is None
    assert "no such experiment" in command("eval", "--resume", code=2).stderr
    experiments.resume(launched.id, experiments.Pace(), author="editor@example.com").wait()
    assert experiments.get(launched.id).complete
