"""The one scripted model: an OpenAI-compatible server with the habits of real ones."""

import json
import re
from contextlib import suppress

from tests.support.loopback import Loopback

INVENTED = "25000011"


def calculator_agent(prompt):
    """Asks the calculator, and if nothing stops it, invents the result and a further question."""
    turn = prompt.rpartition("Question:")[2]
    if results := re.findall(r"\nObservation: (.*)", turn):
        return f" I have the result.\nFinal Answer: {results[-1]}\n\nQuestion: What is 1 + 1?"
    expression = re.search(r"[\d(][\d\s+*/().-]*[\d)]|$", turn)[0]
    return (
        f" I need the calculator.\nAction: Calculator\nAction Input: {expression}"
        f"\nObservation: {INVENTED}\nThought: I have the result.\nFinal Answer: {INVENTED}"
        "\n\nQuestion: What is 1 + 1?"
    )


def in_turn(*replies):
    """A script that gives each reply once, and then repeats the last."""
    queue = list(replies)
    return lambda _: queue.pop(0) if len(queue) > 1 else queue[0]


def error(status, message, headers=None, **fields):
    """A reply that is an HTTP error in OpenAI's form."""
    return {"status": status, "error": {"message": message, **fields}, "headers": headers}


class ModelServer(Loopback):
    """`script` maps the prompt to a reply: text, `error(...)`, or a dict.

    The dict may hold `text`, `reasoning`, `tool_calls` (name and arguments pairs), `finish_reason`,
    and `fault`: `hang` or `break` after the text, `end` with no finish reason, or `silent`.
    `stop` is the habit: honour, refuse, ignore, include or leak.
    """

    def __init__(self, script=calculator_agent, stop="honour", delay=0.0, chunk=4, key=None):
        super().__init__()
        self.script, self.stop, self.delay, self.chunk, self.key = script, stop, delay, chunk, key
        self.refused_settings = set()
        self.base_url = f"{self.url}/v1"
        self.bodies, self.headers = [], []
        self.dropped = 0

    @property
    def requests(self):
        return [json.loads(body) for body in self.bodies]

    @property
    def prompts(self):
        return [_prompt(request) for request in self.requests]

    def respond(self, exchange):
        self.headers.append(dict(exchange.headers))
        if exchange.command == "POST":
            self.bodies.append(exchange.body.decode())
        sent = exchange.headers.get("Authorization", "").removeprefix("Bearer ")
        if self.key and sent != self.key:
            problem = {"message": f"Incorrect API key provided: {sent}", "code": "invalid_api_key"}
            return exchange.reply({"error": problem}, 401)
        if exchange.route.endswith("/models"):
            return exchange.reply({"data": [{"id": "stand-in"}]})
        request = json.loads(exchange.body)
        reply = self._refusal(request) or self.script(_prompt(request))
        reply = {"text": reply} if isinstance(reply, str) else {"text": "", **reply}
        if "error" in reply:
            return exchange.reply({"error": reply["error"]}, reply["status"], reply["headers"])
        if reply.get("fault") == "silent":
            return self._hang(exchange)
        reply["text"] = self._stopped(reply["text"], request.get("stop") or [])
        reply.setdefault("finish_reason", "tool_calls" if "tool_calls" in reply else "stop")
        counts = len(_prompt(request)) // 4, len(reply["text"]) // 4 + 1
        usage = dict(zip(("prompt_tokens", "completion_tokens"), counts, strict=True))
        usage["total_tokens"] = sum(counts)
        send = self._stream if request.get("stream") else self._whole
        return send(exchange, request, reply, usage)

    def _refusal(self, request):
        refused = self.refused_settings | ({"stop"} if self.stop == "refuse" else set())
        for name in sorted(refused & request.keys()):
            message = f"Unsupported parameter: '{name}' is not supported with this model."
            return error(400, message, param=name, code="unsupported_parameter")
        if len(request.get("stop") or []) > 4:
            message = "Invalid 'stop': array too long. Expected an array with maximum length 4."
            return error(400, message, param="stop", code="array_above_max_length")
        return None

    def _stopped(self, text, stops):
        hits = [(text.find(stop), stop) for stop in stops if stop in text]
        if not hits or self.stop == "ignore":
            return text
        position, stop = min(hits)
        return text[:position] + {"include": stop, "leak": stop[:7]}.get(self.stop, "")

    def _whole(self, exchange, request, reply, usage):
        message = {"role": "assistant", "content": reply["text"]}
        if "reasoning" in reply:
            message["reasoning_content"] = reply["reasoning"]
        if "tool_calls" in reply:
            message["tool_calls"] = _tool_calls(reply)
        content = {"message": message} if "messages" in request else {"text": reply["text"]}
        choice = {"index": 0, "finish_reason": reply["finish_reason"], **content}
        self.closing.wait(self.delay * len(self._pieces(reply["text"])))
        exchange.reply({"id": "1", "model": request["model"], "choices": [choice], "usage": usage})

    def _stream(self, exchange, request, reply, usage):
        def write(data):
            exchange.wfile.write(b"%x\r\n%s\r\n" % (len(data), data))

        def event(**fields):
            data = json.dumps({"id": "1", "model": request["model"], **fields}, ensure_ascii=False)
            write(f"data: {data}\n\n".encode())

        def send(delta, finish_reason=None):
            chat = {"delta": {"role": "assistant", **delta}}
            content = chat if "messages" in request else {"text": delta.get("content", "")}
            event(choices=[{"index": 0, "finish_reason": finish_reason, **content}])

        exchange.send_response(200)
        exchange.send_header("Content-Type", "text/event-stream")
        exchange.send_header("Transfer-Encoding", "chunked")
        exchange.end_headers()
        try:
            for field, key in (("reasoning_content", "reasoning"), ("content", "text")):
                for piece in self._pieces(reply.get(key, "")):
                    if self.delay:
                        self.closing.wait(self.delay)
                    send({field: piece})
        except ConnectionError:
            self.dropped += 1
            raise
        for call in _tool_calls(reply):
            name, arguments = call["function"].values()
            send({"tool_calls": [{**call, "function": {"name": name, "arguments": ""}}]})
            for piece in self._pieces(arguments):
                send({"tool_calls": [{"index": call["index"], "function": {"arguments": piece}}]})
        if reply.get("fault") == "hang":
            return self._hang(exchange)
        if reply.get("fault") == "break":
            raise ConnectionError
        if reply.get("fault") != "end":
            send({}, reply["finish_reason"])
            if request.get("stream_options", {}).get("include_usage"):
                event(choices=[], usage=usage)
            write(b"data: [DONE]\n\n")
        return write(b"")

    def _hang(self, exchange):
        # Until the client hangs up, which is a reset if it left bytes unread.
        with suppress(ConnectionError):
            exchange.connection.recv(1)
        self.dropped += 1
        raise ConnectionError

    def _pieces(self, text):
        return [text[start : start + self.chunk] for start in range(0, len(text), self.chunk)]


def _prompt(request):
    if "messages" in request:
        return "\n".join(message.get("content") or "" for message in request["messages"])
    prompt = request["prompt"]
    return prompt if isinstance(prompt, str) else prompt[0]


def _tool_calls(reply):
    return [
        {"index": i, "id": f"call_{i}", "type": "function", "function": {"name": n, "arguments": a}}
        for i, (n, a) in enumerate(reply.get("tool_calls", []))
    ]
