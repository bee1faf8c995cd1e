"""How servers end a stream, and what they do with a connection afterwards."""

import json

import pytest

from tests.models.test_other_servers import ANSWER, SSE, events, run_on, says
from tests.support.agents import ASKS, run

CHUNKED = (
    b"HTTP/1.1 200 OK\r\nContent-Type: text/event-stream\r\nTransfer-Encoding: chunked\r\n\r\n"
)


def event(item):
    return f"data: {json.dumps(item)}".encode()


@pytest.mark.parametrize("ending", [b"", b"\n", b"\r\n"])
@pytest.mark.parametrize("last", [b"data: [DONE]", event(says("", "stop"))])
def test_the_last_event_needs_no_blank_line(server, last, ending):
    body = event(says(ANSWER)) + b"\n\n" + last + ending
    record = run_on(server, body)
    assert (record.answer, record.steps[0].response) == ("7", body.decode())


def test_half_an_event_is_a_broken_stream_unless_the_reply_had_finished(server):
    half = b'\n\ndata: {"choi'
    assert run_on(server, event(says(ASKS)) + half).failure.kind == "broken-stream"
    assert run_on(server, event(says(ANSWER, "stop")) + half).answer == "7"


@pytest.mark.parametrize("ending", [b"", b"\n", b"\n\n"])
def test_a_socket_left_open_after_the_end_mark_is_not_waited_for(server, monkeypatch, ending):
    monkeypatch.setenv("AGENTKIT_TIMEOUT", "600")
    body, gave_up = events(says(ANSWER, "stop")).rstrip() + ending, []

    def respond(exchange):
        exchange.wfile.write(CHUNKED + b"%x\r\n%s\r\n" % (len(body), body))
        exchange.connection.settimeout(20)
        try:
            exchange.connection.recv(1)
        except TimeoutError:
            gave_up.append(True)
        raise ConnectionError

    server.respond = respond
    assert [run().answer, run().answer] == ["7", "7"]
    assert not gave_up


def test_a_stale_connection_is_replaced_with_no_pause(server):
    asked = []

    def respond(exchange):
        stale = exchange in asked
        asked.append(exchange)
        if stale:
            raise ConnectionError
        message = {"content": ASKS if len(asked) == 1 else ANSWER}
        exchange.reply({"choices": [{"message": message, "finish_reason": "stop"}]})

    server.respond = respond
    record = run()
    assert (record.answer, record.steps[1].notes, len(asked)) == ("7", [], 3)


def test_a_new_connection_that_is_dropped_counts_as_a_try(server):
    asked = []

    def respond(exchange):
        asked.append(exchange)
        if len(asked) == 1:
            raise ConnectionError
        exchange.reply(events(says(ANSWER, "stop")), 200, SSE)

    server.respond = respond
    assert run().steps[0].notes == ["Tried again after 0.5 s (unreachable)."]
