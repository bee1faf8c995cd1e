import subprocess
import sys

import pytest
from langchain_core.callbacks import (
    BaseCallbackHandler,
    StdOutCallbackHandler,
    UsageMetadataCallbackHandler,
)
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from agentkit import tracing
from agentkit.agent.events import ActionChosen
from agentkit.agent.forks import Fork
from agentkit.models.calls import Token
from tests.support.model_server import error, in_turn


class Recorder(BaseCallbackHandler):
    def __init__(self):
        self.calls = []

    def __getattribute__(self, name):
        if name.startswith("on_"):
            return lambda *given, **named: self.calls.append((name[3:], given, named))
        return super().__getattribute__(name)

    @property
    def names(self):
        return " ".join(name for name, _, _ in self.calls if name != "llm_new_token")


def test_callbacks_fire_in_langchains_order(run, server):
    recorder = Recorder()
    done = run([recorder])
    assert recorder.names == (
        "chain_start llm_start llm_end agent_action tool_start tool_end "
        "llm_start llm_end agent_finish chain_end"
    )
    assert [
        given[1][0] for name, given, _ in recorder.calls if name == "llm_start"
    ] == server.prompts
    tokens = "".join(named["token"] for _, _, named in recorder.calls if "token" in named)
    assert tokens == "".join(step.completion for step in done.steps)
    assert recorder.calls[-1][1][0]["output"] == done.answer


def test_a_tools_model_call_nests_inside_it(nested_run):
    collector, usage = RunCollectorCallbackHandler(), UsageMetadataCallbackHandler()
    done = nested_run([collector, usage])
    [root] = collector.traced_runs
    assert root.id.hex == done.id
    assert [child.run_type for child in root.child_runs] == ["llm", "tool", "llm"]
    [inner] = root.child_runs[1].child_runs
    assert inner.inputs == {"prompts": [done.steps[0].nested[0].prompt]}
    assert usage.usage_metadata["stand-in"]["input_tokens"] == done.usage.input_tokens


def test_langchains_console_handler_works(run, capsys, caplog):
    run([StdOutCallbackHandler()])
    assert "Action Input: 37593 * 67" in capsys.readouterr().out
    assert not caplog.records


@pytest.mark.parametrize(
    ("reply", "expected"),
    [
        (error(401, "No."), "chain_start llm_start llm_error chain_error"),
        ("Action: Abacus\nAction Input: 1", "tool_start tool_error chain_error"),
        ("Action: Calculator\nAction Input: 1/0", "tool_start tool_error chain_error"),
    ],
)
def test_failures(run, server, reply, expected):
    server.script, recorder = in_turn(reply), Recorder()
    run([recorder], max_steps=1)
    assert recorder.names.endswith(expected)


@pytest.mark.parametrize(
    ("last", "expected"),
    [(Token, "llm_start llm_error chain_error"), (ActionChosen, "agent_action chain_error")],
)
def test_closing_ends_the_run_and_the_trace(events, last, expected):
    recorder = Recorder()
    stream = events([recorder])
    started = next(stream)
    next(event for event in stream if isinstance(event, last))
    stream.close()
    assert started.run.outcome == "cancelled"
    assert recorder.names.endswith(expected)


def test_a_completion_that_a_person_wrote_is_no_model_call(run):
    recorder = Recorder()
    run([recorder], fork=Fork(part="completion", text="Final Answer: 1"))
    assert recorder.names == "chain_start agent_finish chain_end"


def test_a_failing_handler_harms_neither_the_run_nor_another_handler(run, caplog):
    class Broken(BaseCallbackHandler):
        raise_error = True

        def on_llm_new_token(self, *_, **__):
            raise RuntimeError

    recorder = Recorder()
    assert run([Broken(), recorder]).outcome == "answered"
    assert recorder.names.endswith("agent_finish chain_end")
    assert caplog.text.count("Tracing to Broken failed") == 1


def test_keys_alone_switch_nothing_on_and_load_nothing(monkeypatch):
    for name in ("WANDB_API_KEY", "WANDB_PROJECT", "LANGSMITH_API_KEY"):
        monkeypatch.setenv(name, "lying-around")
    program = (
        "import sys; from agentkit import tracing\n"
        "assert list(tracing.traced(iter([1]))) == [1] and tracing.destinations() == []\n"
        "assert not {'langchain_core', 'langsmith', 'opentelemetry', 'wandb'} & set(sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0


def test_destinations_hold_no_secret(monkeypatch):
    monkeypatch.setenv("LANGCHAIN_TRACING_V2", "true")
    monkeypatch.setenv("OTEL_EXPORTER_OTLP_ENDPOINT", "https://me:secret@example.com/secret?secret")
    monkeypatch.setenv("AGENTKIT_WANDB_PROJECT", "agents")
    assert tracing.destinations() == [
        "LangSmith (project default)",
        "OTLP (example.com)",
        "Weights & Biases (project agents)",
    ]
    monkeypatch.setenv("LANGSMITH_TRACING_V2", "false")
    monkeypatch.setenv("OTEL_SDK_DISABLED", "true")
    monkeypatch.setenv("WANDB_MODE", "disabled")
    assert tracing.destinations() == []


def test_a_missing_extra_is_one_warning(run, monkeypatch, caplog):
    monkeypatch.setenv("AGENTKIT_WANDB_PROJECT", "agents")
    monkeypatch.setitem(sys.modules, "wandb", None)
    assert [run().outcome, run().outcome] == ["answered"] * 2
    assert tracing.destinations() == []
    assert len(caplog.messages) == 1
    assert 'pip install ".[wandb]"' in caplog.text
