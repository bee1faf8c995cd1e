import pytest

from agentkit import tracing
from agentkit.agent.loop import run_agent
from agentkit.agent.setup import build_agent
from agentkit.presets.schema import Preset
from agentkit.tracing import settings
from tests.support.model_server import in_turn


@pytest.fixture(autouse=True)
def _fresh_tracing(monkeypatch):
    monkeypatch.setattr(settings, "_warned", {})
    yield
    assert tracing.flush(60)


@pytest.fixture
def events(server):
    def start(callbacks=(), question="What is 37593 * 67?", fork=None, **changes):
        data = {"name": "sums", "model": "openai:stand-in", "tools": [{"use": "calculator"}]}
        agent = build_agent(Preset.from_data(data | changes))
        return tracing.traced(run_agent(agent, question, fork=fork), callbacks)

    return start


@pytest.fixture
def run(events):
    return lambda *given, **changes: list(events(*given, **changes))[-1].run


@pytest.fixture
def nested_run(run, server):
    """A run whose tool asks the model in its turn."""

    def start(*given):
        server.script = in_turn(
            " Ask.\nAction: Math\nAction Input: six times seven", "6 * 7", " So.\nFinal Answer: 42"
        )
        return run(*given, tools=[{"use": "llm-math"}])

    return start
