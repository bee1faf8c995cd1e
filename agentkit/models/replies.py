"""Reading an OpenAI-style reply from the wire.

LangChain's classes drop what this product must show: reasoning text, the token counts of a
streamed completion, and the difference between a finished stream and a broken one.
"""

import json
import math
import re
import time
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any

import httpx2

from agentkit.errors import ModelError
from agentkit.models import failures
from agentkit.models.calls import ModelCall, Token, ToolCall, Usage
from agentkit.models.keys import redact
from agentkit.models.transport import cut_off_after
from agentkit.text import writable

MAX_RESPONSE_BYTES = 32 * 2**20
_CLOSING_SECONDS = 0.1
"""How long a server has to end its response after the end mark."""
_END_MARK = re.compile(rb"\ndata: ?\[DONE\]\s*\Z")


class Reply:
    def __init__(self, response: httpx2.Response, server: str, key: str | None) -> None:
        self._response, self._server, self._key = response, server, key
        self._received = bytearray()
        self._chunks = self._receive()
        self._deadline = math.inf
        self._ended = False
        self._tool_calls: dict[int, ToolCall] = {}
        """The latest call at each of the server's indexes."""

    @property
    def text(self) -> str:
        """The body as far as it has been read. A server may repeat the key in an error."""
        return redact(self._received.decode(errors="replace"), [self._key])

    def json(self) -> Any:
        """Reads a whole body, or raises what its status means."""
        self._read_rest()
        if not self._response.is_success:
            wait = self._response.headers.get("retry-after")
            raise failures.from_reply(self._server, self._response.status_code, self.text, wait)
        return json.loads(self._received)

    def tokens(self, call: ModelCall, deadline: float) -> Iterator[Token]:
        """Yields the text, and notes all else on `call`."""
        self._deadline = deadline
        if self._is_stream():
            yield from self._read_stream(call)
            return
        whole = self.json()
        if not (whole.get("choices") or whole.get("error")):
            raise ValueError("The reply has no choices.")
        yield from self._read(whole, call)

    def _is_stream(self) -> bool:
        if not self._response.is_success:
            return False
        # Home-made servers often stream under another content type, which OpenAI's client allows.
        first = next(self._chunks, b"")
        declared = self._response.headers.get("content-type", "").startswith("text/event-stream")
        if declared:
            return not first.startswith(b"{")
        return first.startswith((b"data:", b"event:", b":"))

    def _read_stream(self, call: ModelCall) -> Iterator[Token]:
        recorded = httpx2.Response(
            200,
            headers={"content-type": "text/event-stream; charset=utf-8"},
            content=self._whole_events(),
            request=self._response.request,
        )
        for event in httpx2.EventSource(recorded, max_event_size=MAX_RESPONSE_BYTES):
            if event.data.strip() == "[DONE]":
                # Reading to the end keeps the connection open for the next step.
                with (
                    suppress(httpx2.HTTPError, ModelError),
                    cut_off_after(_CLOSING_SECONDS, self._response),
                ):
                    self._read_rest()
                return
            if event.event == "error":
                raise self._failure(event.data)
            if event.data and event.event != "ping":
                try:
                    data = event.json()
                except ValueError:
                    if self._ended:  # In the middle of this event.
                        break
                    raise
                yield from self._read(data, call)
        if call.finish_reason is None:
            raise httpx2.ReadError("it ended with no finish reason")

    def _whole_events(self) -> Iterator[bytes]:
        """The stream, with the blank line that some servers leave off their last event."""
        for chunk in chain([bytes(self._received)], self._chunks):
            yield chunk
            if _END_MARK.search(self._received[-20:]):
                break
        self._ended = True
        yield b"\n\n"

    def _read_rest(self) -> None:
        for _ in self._chunks:
            pass

    def _receive(self) -> Iterator[bytes]:
        for chunk in self._response.iter_bytes():
            self._received += chunk
            if len(self._received) > MAX_RESPONSE_BYTES:
                raise ModelError(
                    "request",
                    f"{self._server} sent more than {MAX_RESPONSE_BYTES // 2**20} MB in one "
                    "reply. Set a token limit in the preset.",
                )
            yield chunk
            # Keep-alive comments are no tokens, and no silence either.
            if time.monotonic() > self._deadline:
                raise ModelError("timeout", f"{self._server} was still at work when time ran out.")

    def _read(self, data: Any, call: ModelCall) -> Iterator[Token]:
        if data.get("error") or data.get("object") == "error":
            raise self._failure(json.dumps(data))
        choices = (data.get("choices") or [])[:1]
        for holder in (*choices, data.get("x_groq") or {}, data):
            if (usage := holder.get("usage")) and usage.get("completion_tokens") is not None:
                call.usage = Usage(
                    input_tokens=usage.get("prompt_tokens") or 0,
                    output_tokens=usage["completion_tokens"],
                )
        for choice in choices:
            if reason := choice.get("finish_reason"):
                call.finish_reason = str(reason)
            if choice.get("error") or reason in ("error", "abort"):
                raise self._failure(json.dumps(choice))
            message = choice.get("delta") or choice.get("message") or {}
            for position, part in enumerate(message.get("tool_calls") or ()):
                self._extend_tool_call(call, part.get("index", position), part)
            if thinking := message.get("reasoning_content") or message.get("reasoning"):
                yield from _tokens(thinking, reasoning=True)
            if text := choice.get("text") or message.get("content") or message.get("refusal"):
                yield from _tokens(text)

    def _failure(self, body: str) -> ModelError:
        return failures.from_reply(self._server, 200, redact(body, [self._key]))

    def _extend_tool_call(self, call: ModelCall, index: int, part: dict[str, Any]) -> None:
        function = part.get("function") or {}
        tool_call = self._tool_calls.get(index)
        # Some servers give every call one index, or none: a name with a new id begins the next.
        if tool_call is None or (
            tool_call.name
            and function.get("name")
            and part.get("id") not in (None, "", tool_call.id)
        ):
            tool_call = self._tool_calls[index] = ToolCall(id=f"call_{index}")
            call.tool_calls.append(tool_call)
        tool_call.id = part.get("id") or tool_call.id
        tool_call.name = function.get("name") or tool_call.name
        tool_call.arguments += writable(function.get("arguments") or "")


def _tokens(content: Any, reasoning: bool = False) -> Iterator[Token]:
    """`content` is text or, as from Mistral's reasoning models, a list of parts."""
    if isinstance(content, str):
        if content:
            yield Token(writable(content), reasoning)
        return
    for part in content:
        yield from _tokens(part.get("thinking") or "", reasoning=True)
        yield from _tokens(part.get("text") or "", reasoning)
