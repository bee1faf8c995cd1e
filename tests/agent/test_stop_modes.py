"""The three stop modes, against servers with every known habit."""

import json

import pytest

import agentkit
from agentkit.models.connections import new_connection, save_connection
from tests.support.agents import ASKS, MODEL, PRODUCT, QUESTION, eventually, kinds, preset, run
from tests.support.model_server import INVENTED, in_turn

HABITS = ["honour", "refuse", "ignore", "include", "leak"]


@pytest.fixture(params=["chat", "completion"])
def model(request, server):
    save_connection(new_connection("local", server.base_url, request.param))
    return "local:stand-in"


@pytest.mark.parametrize("habit", HABITS)
@pytest.mark.parametrize("dialect", ["mrkl", "react"])
@pytest.mark.parametrize("mode", ["server", "client"])
def test_the_tool_gets_a_clean_input_and_the_answer_is_right(server, model, habit, dialect, mode):
    server.stop = habit
    result = run(model=model, dialect=dialect, stop_mode=mode)
    assert (result.outcome, result.answer) == ("answered", PRODUCT)
    first, second = result.steps
    assert (first.action.input, first.observation) == ("37593 * 67", PRODUCT)
    cue = "Thought: " if dialect == "react" else "Thought:"
    assert second.scratchpad == f"{ASKS}\nObservation: {PRODUCT}\n{cue}"
    assert [step.prompt for step in result.steps] == server.prompts[-2:]
    assert [step.request for step in result.steps] == server.bodies[-2:]


@pytest.mark.parametrize("habit", HABITS)
def test_off_shows_the_invention_beside_the_real_result(server, model, habit):
    server.stop = habit
    result = run(model=model, stop_mode="off")
    assert (result.outcome, result.answer) == ("fabricated", INVENTED)
    (step,) = result.steps
    (invention,) = step.inventions
    assert (invention.text, invention.real, invention.agreement) == (
        INVENTED,
        PRODUCT,
        "contradicts",
    )
    assert step.observation is None
    assert "invented-observation" in kinds(step)


@pytest.mark.parametrize("mode", ["server", "client"])
@pytest.mark.parametrize("result", ["\nThe calculator returns 777", "\n=> 777", "✿RESULT✿: 777"])
def test_a_result_that_no_stop_string_matches_goes_no_further(server, mode, result):
    server.script = in_turn(f"{ASKS}{result}\nFinal Answer: 777", "Final Answer: done")
    first, second = run(stop_mode=mode).steps
    assert (first.action.input, first.observation) == ("37593 * 67", PRODUCT)
    assert "777" not in second.prompt


def test_what_each_mode_sends(server):
    for mode in ("server", "client", "off"):
        run(stop_mode=mode, max_steps=1)
    assert [request.get("stop") for request in server.requests] == [
        ["\nObservation:", "\n\tObservation:", "\nQuestion:"],
        None,
        ["\nQuestion:"],
    ]


def test_off_runs_the_tool_for_a_clean_action(server):
    server.script = in_turn(ASKS, f" Done.\nFinal Answer: {PRODUCT}")
    assert run(stop_mode="off").steps[0].observation == PRODUCT


def test_off_has_no_answer_if_the_model_gave_none(server):
    server.script = in_turn(f"{ASKS}\nObservation: 7")
    result = run(stop_mode="off")
    assert (result.outcome, result.answer) == ("fabricated", None)


def test_a_refusal_is_reported_and_remembered_for_that_model_alone(server):
    server.stop = "refuse"
    first, second = run(), run()
    assert ["stop" in request for request in server.requests] == [True] + [False] * 4
    for result in (first, second):
        assert result.steps[0].stop_mode == "client"
        assert "stop-refused" in kinds(result)
    run(model="openai:another")
    assert "stop" in server.requests[5]


def test_more_than_four_stop_strings_all_hold(server):
    server.script = in_turn(" Done.\nFinal Answer: 4\nEND and more")
    result = run(stop=["\nA", "\nB", "\nEND"])
    assert result.answer == "4"
    assert [len(request["stop"]) for request in server.requests] == [5, 4]


@pytest.mark.parametrize("chunk", [1, 3, 7])
def test_client_closes_the_stream_where_the_result_would_begin(server, chunk):
    server.script = in_turn(f"{ASKS}\nObservation: {'9 ' * 3000}", "Final Answer: done")
    server.chunk, server.delay = chunk, 0.001
    step = run(stop_mode="client").steps[0]
    assert step.completion[: step.cut_at] == ASKS
    assert len(step.completion) < len(ASKS) + 25
    assert step.usage.estimated
    assert (step.finish_reason, step.findings) == (None, [])
    eventually(lambda: server.dropped == 1)


def test_an_invention_in_the_closing_chunk_stays_visible(server):
    server.chunk = 10_000
    result = run(stop_mode="client")
    assert result.answer == PRODUCT
    assert INVENTED in result.steps[0].completion
    assert "invented-observation" in kinds(result.steps[0])
    assert INVENTED not in result.steps[1].prompt


def test_langchains_parser_keeps_its_faults(server):
    server.stop = "leak"
    polluted = run(parser="langchain", max_steps=1)
    assert polluted.steps[0].action.input == "37593 * 67\nObserv"
    assert "partial-stop-leak" in kinds(polluted)
    server.stop = "ignore"
    assert run(parser="langchain").failure.kind == "parse"
    server.stop = "refuse"
    run()
    refused = run(parser="langchain")
    assert (refused.outcome, refused.failure.kind) == ("error", "stop-refused")
    assert "stop-refused" in kinds(refused)
    assert run(parser="langchain", stop_mode="client").answer == PRODUCT


def test_translated_labels_shape_the_stop_and_the_scratchpad(server):
    labels = {"action": "Acción", "action_input": "Entrada", "observation": "Resultado"}
    server.script = in_turn(
        " Ya.\nAcción: Calculator\nEntrada: 6 * 7\nResultado: 1", "Final Answer: 42"
    )
    result = run(labels=labels)
    assert server.requests[0]["stop"][0] == "\nResultado:"
    assert result.steps[1].scratchpad.endswith("6 * 7\nResultado: 42\nThought:")


def test_the_verdict_of_the_default_comparison(server):
    runs = agentkit.compare("calculator", QUESTION, model=MODEL)
    assert agentkit.verdict(runs).text == (
        f"Without the stop token the model invented {INVENTED}; the calculator says {PRODUCT}."
    )
    assert len(server.requests) == 3
    assert json.loads(runs[0].steps[0].request)["messages"] == [
        {"role": "user", "content": agentkit.prompt(preset(), QUESTION)}
    ]
