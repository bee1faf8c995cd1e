import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID

import pytest
from langsmith.utils import get_env_var

from agentkit import tracing
from tests.support.model_server import INVENTED, error, in_turn
from tests.support.tracing_servers import LangSmithTraces, OtlpCollector

PROGRAM = """
from agentkit import tracing
from agentkit.agent.loop import run_agent
from agentkit.agent.setup import build_agent
from agentkit.presets.schema import Preset
preset = Preset.from_data({"model": "openai:stand-in", "tools": [{"use": "calculator"}]})
print(list(tracing.traced(run_agent(build_agent(preset), "6 * 7")))[-1].run.outcome)
"""


def use_langsmith(monkeypatch, service, prefix="LANGSMITH", switch="TRACING"):
    given = {switch: "true", "ENDPOINT": service.url, "API_KEY": "ls-secret-key", "PROJECT": "sums"}
    for name, value in given.items():
        monkeypatch.setenv(f"{prefix}_{name}", value)


def use_otlp(monkeypatch, service):
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", service.url)
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_HEADERS", "x-api-key=otlp-secret-key")


@pytest.fixture(autouse=True)
def _forget_langsmiths_settings():
    yield
    get_env_var.cache_clear()


@pytest.fixture
def wandb_table(monkeypatch, home):
    """Switches offline W&B on, and gives a function that reads a table's rows."""
    monkeypatch.setenv("AGENTKIT_WANDB_PROJECT", "sums")
    monkeypatch.setenv("WANDB_MODE", "offline")
    for name in ("DATA", "CACHE", "CONFIG"):
        monkeypatch.setenv(f"WANDB_{name}_DIR", str(home / name))

    def rows(name):
        files = home.glob(f"wandb/offline-run-*/files/media/table/{name}_*.table.json")
        tables = [json.loads(file.read_text()) for file in files]
        return [dict(zip(t["columns"], row, strict=True)) for t in tables for row in t["data"]]

    return rows


@pytest.mark.parametrize("names", [("LANGSMITH", "TRACING"), ("LANGCHAIN", "TRACING_V2")])
def test_langsmith_gets_one_nested_trace(nested_run, monkeypatch, names):
    with LangSmithTraces() as service:
        use_langsmith(monkeypatch, service, *names)
        done = nested_run()
        assert tracing.flush()
    runs = sorted(service.runs.values(), key=lambda run: run["dotted_order"])
    root, first, tool, inner, last = runs
    assert [run["run_type"] for run in runs] == ["chain", "llm", "tool", "llm", "llm"]
    assert {run["trace_id"] for run in runs} == {str(UUID(done.id))}
    assert {run["parent_run_id"] for run in (first, tool, last)} == {root["id"]}
    assert inner["parent_run_id"] == tool["id"]
    assert all(run["end_time"] and run["session_name"] == "sums" for run in runs)
    assert first["inputs"] == {"prompts": [done.steps[0].prompt]}
    assert root["outputs"]["output"] == "42"
    assert service.headers[0]["x-api-key"] == "ls-secret-key"
    assert not any(b"secret" in body for body in service.bodies)


def test_langsmith_hides_inputs_although_it_read_that_setting_before(run, monkeypatch):
    assert get_env_var("HIDE_INPUTS") is None
    with LangSmithTraces() as service:
        use_langsmith(monkeypatch, service)
        monkeypatch.setenv("LANGSMITH_HIDE_INPUTS", "true")
        run()
        assert tracing.flush()
    assert [bool(run.get("inputs")) for run in service.runs.values()] == [False] * 4


def test_otlp_gets_nested_spans(nested_run, monkeypatch):
    with OtlpCollector() as service:
        use_otlp(monkeypatch, service)
        done = nested_run()
        assert tracing.flush()
    root, first, tool, inner, last = service.spans
    kinds = [span["openinference.span.kind"] for span in service.spans]
    assert kinds == ["AGENT", "LLM", "TOOL", "LLM", "LLM"]
    assert {span["parent"] for span in (first, tool, last)} == {root["id"]}
    assert inner["parent"] == tool["id"]
    assert tool["times"][0] <= inner["times"][0] < inner["times"][1] <= tool["times"][1]
    assert first["input.value"] == done.steps[0].prompt
    assert first["gen_ai.request.stop_sequences"] == list(done.steps[0].stop)
    assert (
        sum(s.get("gen_ai.usage.input_tokens", 0) for s in service.spans) == done.usage.input_tokens
    )
    assert (root["output.value"], root["service.name"]) == ("42", "react-playground")
    assert service.headers[0]["x-api-key"] == "otlp-secret-key"
    assert not any(b"secret" in body for body in service.bodies)


def test_otlp_shows_inventions_and_failures(run, server, monkeypatch):
    with OtlpCollector() as service:
        use_otlp(monkeypatch, service)
        run(stop_mode="off")
        server.script = in_turn(error(401, "No."))
        failed = run()
        assert tracing.flush()
    invented, _, root, call = service.spans
    assert invented["agentkit.outcome"] == "fabricated"
    assert invented["agentkit.invented"] == [INVENTED]
    assert root["error"] == call["error"] == failed.failure.message
    assert root["trace"] != invented["trace"]


def test_wandb_gets_tables_from_runs_in_threads(run, wandb_table, tmp_path, capfd):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda n: run(question=f"What is {n} * 7?"), (2, 3, 4)))
    run(stop_mode="off")
    assert tracing.flush(120)
    prompts, actions = wandb_table("prompts"), wandb_table("actions")
    assert {(row["run_id"], row["prompt"]) for row in prompts if row["stop_mode"] == "server"} == {
        (done.id, step.prompt) for done in runs for step in done.steps
    }
    assert [row["invented"] for row in prompts if row["outcome"] == "fabricated"] == [INVENTED]
    assert sorted(row["observation"] for row in actions) == ["14", "21", "28"]
    assert [path.name for path in tmp_path.iterdir()] == ["home"]
    assert capfd.readouterr() == ("", "")


def test_wandb_failure_is_one_warning(run, wandb_table, monkeypatch, caplog):
    monkeypatch.setenv("AGENTKIT_WANDB_PROJECT", "no/such:name")
    assert run().outcome == "answered"
    assert tracing.flush(120)
    [message] = caplog.messages
    assert "Invalid project name" in message


@pytest.mark.parametrize(
    ("stand_in", "use"), [(LangSmithTraces, use_langsmith), (OtlpCollector, use_otlp)]
)
class TestTrouble:
    def test_a_refusal_is_one_warning(self, run, monkeypatch, caplog, stand_in, use):
        with stand_in(status=401) as service:
            use(monkeypatch, service)
            for _ in range(2):
                assert run().outcome == "answered"
                assert tracing.flush(30)
        [message] = caplog.messages
        assert "runs go on without it" in message

    def test_a_hang_holds_up_neither_runs_nor_flush(self, run, monkeypatch, stand_in, use):
        with stand_in(hang=True) as service:
            use(monkeypatch, service)
            assert [run().outcome, run().outcome] == ["answered"] * 2
            assert not tracing.flush(0.1)
            service.closing.set()
            assert tracing.flush(30)


def test_a_program_that_just_exits_loses_nothing(server, monkeypatch):
    with LangSmithTraces() as langsmith, OtlpCollector() as collector:
        use_langsmith(monkeypatch, langsmith)
        use_otlp(monkeypatch, collector)
        done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("answered\n", "")
    assert [bool(run["end_time"]) for run in langsmith.runs.values()] == [True] * 4
    assert len(collector.spans) == 4


def test_a_hanging_service_does_not_keep_a_program_from_exiting(server, monkeypatch):
    with LangSmithTraces(hang=True) as langsmith, OtlpCollector(hang=True) as collector:
        use_langsmith(monkeypatch, langsmith)
        use_otlp(monkeypatch, collector)
        done = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (0, b"answered\n")
    assert langsmith.bodies and collector.bodies
