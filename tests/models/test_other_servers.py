"""Servers and gateways that are only roughly like OpenAI's."""

import json

import pytest

from tests.support.agents import ASKS, run

SSE = {"Content-Type": "text/event-stream"}
ANSWER = "Final Answer: 7"


def events(*items):
    lines = (item if isinstance(item, str) else f"data: {json.dumps(item)}" for item in items)
    return "".join(f"{line}\n\n" for line in (*lines, "data: [DONE]")).encode()


def says(content, finish_reason=None, **fields):
    return {"choices": [{"delta": {"content": content}, "finish_reason": finish_reason, **fields}]}


def run_on(server, body, headers=SSE):
    server.respond = lambda exchange: exchange.reply(body, 200, headers)
    return run()


@pytest.mark.parametrize(
    "fault",
    [
        says("", "error", error={"message": "Upstream died", "code": 502}),
        says("", "error"),
        says("", "abort"),
        {"object": "error", "message": "Upstream died", "code": 500},
        'event: error\ndata: {"message": "Upstream died"}',
        "event: error\ndata: Upstream died",
    ],
)
def test_a_fault_in_mid_stream_keeps_half_an_input_from_the_tool(server, fault):
    record = run_on(server, events(says(ASKS[:-1]), fault))
    assert (record.outcome, record.failure.kind) == ("error", "server")
    assert [(step.completion, step.action) for step in record.steps] == [(ASKS[:-1], None)]


def test_a_content_filter_keeps_half_an_input_from_the_tool(server):
    record = run_on(server, events(says(ASKS[:-1], "content_filter")))
    assert (record.outcome, record.steps[0].observation) == ("error", None)
    assert "content filter" in record.failure.message


REFUSAL = "Unsupported parameter: 'stop' is not supported with this model."
WRAPPED = {"raw": json.dumps({"error": {"message": REFUSAL, "param": "stop"}})}


@pytest.mark.parametrize(
    "refusal",
    [
        ({"error": {"message": "Provider returned error", "metadata": WRAPPED}}, 400),
        ({"error": {"message": "No: does not support parameters: ['stop']", "param": "None"}}, 400),
        (events({"error": {"message": REFUSAL, "code": 400}}), 200, SSE),
    ],
)
def test_a_refused_stop_is_recognised_through_a_gateway(server, refusal):
    def respond(exchange):
        answer = events(says(ANSWER, "stop")), 200, SSE
        exchange.reply(*(refusal if "stop" in json.loads(exchange.body) else answer))

    server.respond = respond
    record = run()
    assert (record.answer, record.steps[0].stop_mode) == ("7", "client")


def test_content_may_be_a_list_of_parts(server):
    thinking = {"type": "thinking", "thinking": [{"type": "text", "text": "Hm."}]}
    body = events(says([thinking]), says([{"type": "text", "text": ANSWER}], "stop"))
    step = run_on(server, body).steps[0]
    assert (step.reasoning, step.completion) == ("Hm.", ANSWER)


def test_usage_is_found_in_other_places(server):
    usage = {"prompt_tokens": 5, "completion_tokens": 3}
    for last in (says("", "stop", usage=usage), says("", "stop") | {"x_groq": {"usage": usage}}):
        counted = run_on(server, events(says(ANSWER), last)).usage
        assert (counted.input_tokens, counted.output_tokens, counted.estimated) == (5, 3, False)


def test_named_pings_and_a_wrong_content_type_do_no_harm(server):
    body = events("event: ping\ndata: ping", says(ANSWER, "stop"))
    assert run_on(server, body).answer == "7"
    assert run_on(server, body, {"Content-Type": "text/plain"}).answer == "7"


def test_a_line_dropped_after_the_end_mark_loses_nothing(server):
    body = events(says(ANSWER, "stop"))
    headers = SSE | {"Content-Length": len(body) + 1, "Connection": "close"}
    assert run_on(server, body, headers).answer == "7"


def test_keep_alive_comments_do_not_outlast_the_time_limit(server):
    def respond(exchange):
        exchange.wfile.write(b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\n\r\n")
        for _ in range(400):
            exchange.wfile.write(b": PROCESSING\n\n")
            server.closing.wait(0.05)
        raise ConnectionError

    server.respond = respond
    record = run(max_seconds=0.5)
    assert (record.outcome, record.failure.kind) == ("limit", "time")
    assert record.steps[0].response.count("PROCESSING") < 400


def test_an_error_cut_inside_an_emoji_can_be_stored(server):
    server.respond = lambda exchange: exchange.reply({"error": {"message": "No \ud83d"}}, 400)
    assert "No ?" in run().model_dump_json()


@pytest.mark.parametrize("numbering", [{}, {"index": 0}])
def test_tool_calls_that_are_not_numbered_apart_stay_apart(server, numbering):
    def calls(name, expression):
        function = {"name": "Calculator", "arguments": json.dumps({"expression": expression})}
        part = {"id": name, "function": function, **numbering}
        return {"choices": [{"delta": {"tool_calls": [part]}}]}

    body = events(calls("a", "1 + 1"), calls("b", "2 + 2"), says("", "tool_calls"))
    server.respond = lambda exchange: exchange.reply(body, 200, SSE)
    steps = run(dialect="native", max_steps=2).steps
    assert [step.observation for step in steps] == ["2", "4"]
