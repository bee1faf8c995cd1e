"""Limits, cancelling, faults of the service, and going on from a step."""

import pytest
from langchain_core.tools import tool

import agentkit
from agentkit.api.comparison import Comparison, ConsentError
from agentkit.models import compatible
from agentkit.store import runs
from tests.support.agents import ASKS, PRODUCT, QUESTION, eventually, kinds, preset, run
from tests.support.app import free_port
from tests.support.model_server import calculator_agent, error, in_turn


@pytest.fixture(autouse=True)
def _no_backoff(monkeypatch):
    monkeypatch.setattr(compatible, "_BACKOFF_SECONDS", (0, 0))


def test_a_step_records_all_of_its_call(server):
    server.script = in_turn({"text": ASKS, "reasoning": "Hm, é\u2028"}, "Final Answer: é\u2028x")
    result = run()
    step = result.steps[0]
    assert (step.completion, step.reasoning, step.finish_reason) == (ASKS, "Hm, é\u2028", "stop")
    assert step.usage.input_tokens == len(step.prompt) // 4
    assert not step.usage.estimated
    assert 0 < step.first_token_seconds <= step.seconds
    assert step.response.endswith("data: [DONE]\n\n")
    assert result.answer == "é\u2028x"
    assert runs.get(result.id) == result


def test_a_tools_error_and_an_unknown_tool_become_observations(server):
    server.script = in_turn(
        "Action: Calculator\nAction Input: 9**9**9",
        "Action: Oracle\nAction Input: x",
        "Final Answer: no",
    )
    result = run()
    assert result.steps[0].observation.startswith("Error")
    assert result.steps[1].observation == "Oracle is not a valid tool, try one of [Calculator]."
    assert result.outcome == "answered"


def test_a_model_that_asks_for_nothing_is_told_so_and_then_given_up_on(server):
    server.script = in_turn(" Let me muse.")
    result = run()
    assert (result.outcome, result.failure.kind, len(result.steps)) == ("error", "parse", 3)
    assert "one of [Calculator]" in result.steps[1].scratchpad


def test_a_run_of_a_hundred_steps_ends_at_its_limit_and_is_stored_whole(server):
    server.script, server.chunk = in_turn(ASKS), 1000
    result = run(max_steps=100)
    assert (result.outcome, result.answer, len(server.requests)) == ("limit", None, 100)
    assert {"loop", "step-limit"} <= set(kinds(result))
    assert runs.get(result.id) == result


@pytest.mark.parametrize("reply", [{"text": " Hm", "fault": "hang"}, {"text": "x" * 100_000}])
def test_the_time_limit_ends_a_request(server, reply):
    run(max_steps=1)  # Loads the libraries.
    server.script, server.delay = in_turn(reply), 0.01
    result = run(max_seconds=0.5)
    assert (result.outcome, result.failure.kind) == ("limit", "time")
    eventually(lambda: server.dropped == 1)


@pytest.mark.parametrize("fault", ["hang", "silent"])
def test_cancelling_ends_a_request_that_sends_nothing(server, fault):
    server.script = in_turn(ASKS, {"text": " I was say", "fault": fault})
    comparison = Comparison([preset()], QUESTION).start()
    eventually(lambda: len(server.bodies) == 2)
    if fault == "hang":
        eventually(lambda: len(comparison.variants[0].streamed) == 3)
    comparison.cancel()
    assert comparison.wait(20)
    (result,) = comparison.runs
    assert (result.outcome, result.steps[0].observation) == ("cancelled", PRODUCT)
    assert result.steps[1].completion == (" I was say" if fault == "hang" else "")
    eventually(lambda: server.dropped == 1)


def test_closing_the_stream_of_events_cancels_the_run(server):
    server.script = in_turn({"text": " Hm", "fault": "hang"})
    events = agentkit.stream(preset(), QUESTION)
    started, _, token = next(events), next(events), next(events)
    events.close()
    assert token.text == " Hm"
    assert runs.get(started.run.id).outcome == "cancelled"
    eventually(lambda: server.dropped == 1)


FAULTS = {
    "auth": (error(401, "Incorrect API key provided: sk-stand-in-secret"), "Check the key"),
    "rate-limit": (error(429, "Slow down", code="rate_limit_exceeded"), "Wait a little"),
    "quota": (error(429, "No credit", type="insufficient_quota"), "Add credit"),
    "server": (error(503, "Overloaded"), "Try again later"),
    "broken-stream": ({"text": " I now", "fault": "break"}, "broke off"),
    "timeout": ({"fault": "silent"}, "sent nothing for 2 s"),
    "context": (error(400, "This model's maximum context length is 8192 tokens."), "Shorten"),
}


@pytest.mark.parametrize("kind", FAULTS)
def test_a_fault_gives_one_message_keeps_the_steps_and_spares_the_others(server, monkeypatch, kind):
    monkeypatch.setenv("AGENTKIT_TIMEOUT", "2")
    reply, advice = FAULTS[kind]
    server.script = lambda prompt: (
        reply if prompt.startswith("Doomed") and PRODUCT in prompt else calculator_agent(prompt)
    )
    doomed, spared = agentkit.compare([preset(prefix="Doomed"), preset()], QUESTION)
    assert (doomed.outcome, doomed.failure.kind) == ("error", kind)
    assert advice in doomed.failure.message
    assert runs.get(doomed.id).steps[0].observation == PRODUCT
    assert "sk-stand-in-secret" not in doomed.model_dump_json()
    assert spared.answer == PRODUCT
    tries = 3 if kind in ("rate-limit", "server") else 1
    assert len(server.requests) == 3 + tries


def test_a_dead_endpoint(monkeypatch):
    monkeypatch.setenv("OPENAI_BASE_URL", f"http://127.0.0.1:{free_port()}/v1")
    failure = run().failure
    assert failure.kind == "unreachable"
    assert "that the server is running" in failure.message


def test_a_stream_that_ends_with_no_finish_reason_runs_no_tool(server):
    server.script = in_turn({"text": ASKS[:-1], "fault": "end"})
    result = run()
    assert (result.failure.kind, result.steps[0].observation) == ("broken-stream", None)
    assert result.steps[0].completion == ASKS[:-1]


def test_step_by_step_pauses_before_each_tool(server):
    comparison = Comparison([preset()], QUESTION, step_by_step=True).start()
    eventually(lambda: comparison.paused)
    (step,) = comparison.runs[0].steps
    assert (step.action.tool, step.observation) == ("Calculator", None)
    comparison.resume()
    assert comparison.wait(20)
    assert comparison.runs[0].answer == PRODUCT


def test_a_tool_with_side_effects_needs_consent_and_never_runs_unasked(server):
    calls = []

    @tool
    def ledger(query: str) -> str:
        """Writes to the ledger."""
        calls.append(query)
        return "written"

    agentkit.register_tool(ledger)
    risky = preset(tools=[{"use": "ledger", "name": "Calculator"}])
    with pytest.raises(ConsentError):
        agentkit.compare(risky, QUESTION)
    assert agentkit.run(risky, QUESTION, stop_mode="off").inventions[0].agreement == "unchecked"
    assert calls == []
    agentkit.compare(risky, QUESTION, stop_modes=["server", "client"], allow_side_effects=True)
    assert len(calls) == 2


def test_an_edited_observation_repeats_no_request(server):
    parent = run()
    child = agentkit.rerun(parent, 0, observation="42")
    assert (child.answer, child.parent.run_id, child.parent.step) == ("42", parent.id, 0)
    assert len(server.requests) == 3
    assert child.steps[0].edited == ["observation"]
    assert child.usage == child.steps[1].usage
    assert runs.get(parent.id) == parent
    assert [each.id for each in runs.children(parent.id)] == [child.id]


def test_an_edited_completion_is_acted_on_with_no_request(server):
    child = agentkit.rerun(run(), 0, completion="Action: Calculator\nAction Input: 6 * 7")
    assert (child.answer, child.steps[0].request, len(server.requests)) == ("42", "", 3)


def test_an_edited_prompt_is_sent_as_it_is_and_goes_on_growing(server):
    edited = "Be brief. {braces}\nQuestion: What is 6 * 7?\nThought:"
    child = agentkit.rerun(run(), 0, prompt=edited)
    assert child.answer == "42"
    assert server.prompts[2] == edited
    assert server.prompts[3] == edited + child.steps[1].scratchpad


def test_a_rerun_can_change_the_model_from_a_later_step(server):
    agentkit.rerun(run(), 1, model="openai:other", stop_mode="client")
    assert [(r["model"], "stop" in r) for r in server.requests[2:]] == [("other", False)]


@pytest.mark.parametrize(
    ("step", "edit", "message"),
    [(5, {}, "no step 6"), (1, {"observation": "x"}, "called no tool")],
)
def test_an_impossible_rerun_is_refused(server, step, edit, message):
    with pytest.raises(agentkit.InputError, match=message):
        agentkit.rerun(run(), step, **edit)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"suffix": "{input}"}, "no {agent_scratchpad}"),
        ({"prefix": "{tone}"}, "--var tone=VALUE"),
        ({"model": "gpt"}, "SOURCE:NAME"),
        ({"question": "x" * 1_000_001}, "the limit is 1,000,000"),
    ],
)
def test_bad_input_raises_before_anything_is_sent(server, changes, message):
    with pytest.raises(agentkit.InputError, match=message):
        run(**changes)
    assert server.bodies == []


@pytest.mark.parametrize("parser", ["tolerant", "langchain"])
def test_a_direct_tools_result_is_the_answer(server, monkeypatch, parser):
    monkeypatch.setattr("agentkit.tools.python_tools._from_programs", {})
    agentkit.register_tool(tool("shout", description="Shouts.", return_direct=True)(_shout))
    server.script = in_turn("Action: shout\nAction Input: hi", "Final Answer: no")
    result = run(tools=[{"use": "shout"}], parser=parser, max_steps=1)
    assert (result.outcome, result.answer, kinds(result)) == ("answered", "HI", [])
    assert "return_direct" in result.steps[0].notes[0]


def _shout(text: str) -> str:
    return text.upper()


def test_a_function_call_cut_by_the_token_limit_never_reaches_the_tool(server):
    server.script = in_turn(
        {"tool_calls": [("Calculator", '{"a": "12')], "finish_reason": "length"}
    )
    result = run(dialect="native", max_steps=1)
    assert (result.outcome, result.steps[0].tool_result) == ("error", None)
