"""The traps of OpenAI-compatible endpoints, and where keys go."""

import json
import stat
import time

import pytest
from langchain_openai import ChatOpenAI, OpenAI

import agentkit
from agentkit.models import failures
from agentkit.models.compatible import list_models
from agentkit.models.connections import new_connection, save_connection, saved_connections
from agentkit.models.keys import Keyring
from agentkit.models.refusals import MANY_STOPS
from tests.support.agents import ASKS, PRODUCT, QUESTION, eventually, kinds, preset, run
from tests.support.loopback import Loopback
from tests.support.model_server import ModelServer, error, in_turn


@pytest.mark.parametrize(("kind", "client"), [("chat", ChatOpenAI), ("completion", OpenAI)])
def test_the_request_is_the_one_that_langchain_sends(server, kind, client):
    save_connection(new_connection("local", server.base_url, kind))
    step = run(model="local:stand-in", sampling={"seed": 7}).steps[0]
    model = client(model="stand-in", temperature=0, seed=7)
    list(model.stream(step.prompt, stop=list(step.stop), stream_options={"include_usage": True}))
    assert json.loads(step.request) == server.requests[-1]


@pytest.mark.parametrize("name", ["gpt-5.6-sol", "my-codex"])
def test_stop_is_never_dropped_by_a_move_to_the_responses_api(server, monkeypatch, name):
    monkeypatch.setenv("LC_OUTPUT_VERSION", "responses/v1")
    assert run(model=f"openai:{name}").answer == PRODUCT
    assert "\nObservation:" in server.requests[0]["stop"]


def test_there_is_no_default_model_to_fall_back_on(server):
    with pytest.raises(agentkit.InputError, match="does not say which model"):
        run(model="openai:")


def test_a_refused_temperature_is_dropped_noted_and_remembered(server):
    server.refused_settings, server.stop = {"temperature"}, "refuse"
    assert run().answer == PRODUCT
    assert len(server.requests) == 4
    assert "temperature was left out" in run().steps[0].notes[0]
    assert len(server.requests) == 6


def test_one_refused_reasoning_effort_does_not_drop_the_others(server):
    message = "Unsupported value: 'reasoning_effort' does not support 'none'. Try 'high'."
    refusal = error(400, message, param="reasoning_effort", code="unsupported_value")
    server.script = in_turn(refusal, "Final Answer: 4")
    refused = run(sampling={"reasoning_effort": "none"})
    run(sampling={"reasoning_effort": "high"})
    assert server.requests[-1].get("reasoning_effort") == "high"
    assert "Try 'high'." in refused.failure.message


def test_a_temperature_that_langchain_drops_is_noted(server):
    assert "temperature was left out" in run(model="openai:gpt-5.5").steps[0].notes[0]


def test_the_token_limit_reaches_ollama_and_a_server_that_refuses_its_old_name(server):
    run(sampling={"max_tokens": 99})
    assert server.requests[0]["max_tokens"] == server.requests[0]["max_completion_tokens"] == 99
    server.refused_settings = {"max_tokens"}
    assert run(sampling={"max_tokens": 99}).answer == PRODUCT
    assert server.requests[-1]["max_completion_tokens"] == 99


def test_a_model_that_refuses_to_stream_still_answers(server):
    server.refused_settings = {"stream", "stream_options"}
    assert run(stop_mode="client").answer == PRODUCT


def test_an_input_cut_by_the_token_limit_never_reaches_the_tool(server):
    server.script = in_turn({"text": ASKS[:-1], "finish_reason": "length"}, "Final Answer: no")
    step = run().steps[0]
    assert step.tool_result is None
    assert "truncated" in kinds(step)


def test_retry_after_is_obeyed(server):
    asked = []
    replies = in_turn(error(429, "Slow down", {"Retry-After": "1"}), "Final Answer: 4")
    server.script = lambda prompt: asked.append(time.monotonic()) or replies(prompt)
    assert run().answer == "4"
    assert asked[1] - asked[0] >= 1


def test_a_wait_of_an_hour_is_not_sat_out(server):
    server.script = in_turn(error(429, "Slow down", {"Retry-After": "3600"}))
    assert (run().failure.kind, len(server.requests)) == ("rate-limit", 1)


@pytest.mark.parametrize(
    ("body", "kind", "setting"),
    [
        (
            {"message": "'temperature' does not support 0", "param": "temperature"},
            "request",
            "temperature",
        ),
        ({"message": "Model grok does not support parameter stop."}, "stop-refused", "stop"),
        (
            {"message": "This model doesn't support the stopSequences field."},
            "stop-refused",
            "stop",
        ),
        (
            {"message": "Invalid 'stop': array too long.", "param": "stop"},
            "stop-refused",
            MANY_STOPS,
        ),
        ({"message": "too big", "type": "exceed_context_size_error"}, "context", None),
        ({"message": "Input tokens exceed the configured limit"}, "context", None),
        ({"message": "Unknown model nonstop-7b"}, "request", None),
        ({"message": "Unknown model bytedance/seed-1.6"}, "request", None),
        ("a bare string", "request", None),
    ],
)
def test_what_an_error_means(body, kind, setting):
    failure = failures.from_reply("server", 400, json.dumps({"error": body}))
    assert (failure.kind, getattr(failure, "setting", None)) == (kind, setting)


@pytest.mark.parametrize("body", [b"<html>Welcome</html>", b"[1]", b'{"choices": 3}', b"{}"])
def test_an_address_that_is_no_model_server(monkeypatch, body):
    class Site(Loopback):
        def respond(self, exchange):
            exchange.reply(body)

    with Site() as site:
        monkeypatch.setenv("OPENAI_BASE_URL", site.url)
        assert "it usually ends in /v1" in run().failure.message


def test_a_whole_reply_that_is_labelled_as_a_stream(monkeypatch):
    class Mislabelled(Loopback):
        def respond(self, exchange):
            choice = {"message": {"content": "Final Answer: 4"}, "finish_reason": "stop"}
            exchange.reply({"choices": [choice]}, headers={"Content-Type": "text/event-stream"})

    with Mislabelled() as site:
        monkeypatch.setenv("OPENAI_BASE_URL", site.url)
        assert run().answer == "4"


def test_openais_key_and_ids_go_nowhere_else(server, monkeypatch):
    monkeypatch.setenv("OPENAI_ORG_ID", "org-secret")
    with ModelServer() as other:
        save_connection(new_connection("local", other.base_url))
        assert run(model="local:x").answer == PRODUCT
    assert "secret" not in json.dumps(other.headers)
    run()
    assert server.headers[0]["Authorization"] == "Bearer sk-stand-in-secret"


def test_a_redirect_does_not_carry_the_key_away(server):
    with ModelServer() as other:
        server.script = in_turn(error(307, "Moved", {"Location": f"{other.base_url}/x"}))
        assert run().outcome == "error"
    assert other.headers == []


def test_a_saved_key_is_private_and_stays_with_its_address(server, home):
    server.key = "local-key-123"
    save_connection(new_connection("local", f"{server.base_url}/chat/completions"), server.key)
    connection = saved_connections()["local"]
    assert list_models(connection, connection.key(Keyring())) == ["stand-in"]
    assert stat.S_IMODE((home / "keys.json").stat().st_mode) == 0o600
    save_connection(new_connection("local", "http://127.0.0.1:1/v1"))
    assert saved_connections()["local"].key(Keyring()) is None
    assert server.key not in (home / "keys.json").read_text()


@pytest.mark.parametrize("address", ["localhost:8000", "http://me:hunter2@host/v1", "http://h:x"])
def test_a_bad_address_is_refused_without_being_repeated(address):
    with pytest.raises(agentkit.InputError, match="must look like") as refusal:
        new_connection("local", address)
    assert "hunter2" not in str(refusal.value)


def test_a_missing_key_is_reported_before_the_run():
    with pytest.raises(agentkit.InputError, match="Set OPENAI_API_KEY"):
        run()


class TestOtherProviders:
    """Azure's class ships with langchain-openai, and is reached through `init_chat_model`."""

    @pytest.fixture(autouse=True)
    def _azure(self, server, monkeypatch):
        monkeypatch.setenv("AZURE_OPENAI_ENDPOINT", server.url)
        monkeypatch.setenv("AZURE_OPENAI_API_KEY", "azure-secret-key")
        monkeypatch.setenv("OPENAI_API_VERSION", "2026-01-01")

    @pytest.mark.parametrize("habit", ["honour", "refuse", "ignore"])
    def test_they_run_in_the_same_loop(self, server, habit):
        server.stop, server.refused_settings = habit, {"temperature"}
        result = run(model="azure_openai:x")
        assert result.answer == PRODUCT
        assert result.steps[1].prompt == server.prompts[-1]

    def test_they_call_tools_natively(self, server):
        server.script = in_turn({"tool_calls": [("Calculator", '{"query": "6*7"}')]}, "It is 42.")
        result = run(model="azure_openai:x", dialect="native")
        assert (result.steps[0].observation, result.answer) == ("42", "It is 42.")

    @pytest.mark.parametrize("reason", ["SAFETY", "refusal"])
    def test_their_filters_keep_half_an_input_from_the_tool(self, server, reason):
        server.script = in_turn({"text": ASKS[:-1], "finish_reason": reason})
        result = run(model="azure_openai:x", max_steps=1)
        assert (result.outcome, result.steps[0].observation) == ("error", None)

    def test_their_errors_hide_the_key(self, server):
        server.script = in_turn(error(401, "Bad key azure-secret-key"))
        failure = run(model="azure_openai:x").failure
        assert failure.kind == "auth"
        assert "azure-secret-key" not in failure.message

    def test_their_requests_can_be_ended(self, server):
        server.script = in_turn({"text": " Hm", "fault": "hang"})
        events = agentkit.stream(preset(model="azure_openai:x"), QUESTION)
        assert [next(events) for _ in range(3)][-1].text == " Hm"
        events.close()
        eventually(lambda: server.dropped == 1)

    def test_a_missing_package_names_the_install_command(self):
        with pytest.raises(agentkit.InputError, match="pip install langchain-upstage"):
            run(model="upstage:solar")
