"""Models of other providers, through LangChain's `init_chat_model`."""

import asyncio
import json
import os
import queue
import threading
import time
from collections.abc import Generator
from functools import cache
from typing import Any

from langchain.chat_models import init_chat_model
from langchain_core.messages import AIMessageChunk
from langsmith import tracing_context

from agentkit.errors import InputError, ModelError
from agentkit.models import connections, failures
from agentkit.models.calls import ModelCall, Piece, Request, Sending, Token, ToolCall, Usage
from agentkit.models.keys import redact
from agentkit.models.refusals import Refusals, RefusedError
from agentkit.presets.schema import Sampling

_UNSEEN = "The provider's own package sent this request, so its exact body was not seen."
_CUT_SHORT = {
    **dict.fromkeys(("max_tokens", "length"), "length"),
    **dict.fromkeys(("refusal", "safety", "recitation", "content_filtered"), "content_filter"),
}
"""Providers' words for an unfinished reply, as OpenAI's, which the loop knows."""


@cache
def _event_loop() -> asyncio.AbstractEventLoop:
    """Only a task can be cancelled while it waits on a provider's own HTTP client."""
    loop = asyncio.new_event_loop()
    threading.Thread(target=loop.run_forever, name="providers", daemon=True).start()
    return loop


class ProviderModel:
    def __init__(self, provider: str, model: str, sampling: Sampling) -> None:
        self._provider, self._model = provider, model
        self._clients: dict[tuple[tuple[str, Any], ...], Any] = {}
        self.refusals = Refusals(provider, model)
        self._client(sampling)

    def _client(self, sampling: Sampling) -> Any:
        settings = tuple(
            (name, value)
            for name, value in sampling
            if value is not None and name not in self.refusals.settings
        )
        if settings not in self._clients:
            try:
                self._clients[settings] = init_chat_model(
                    self._model, model_provider=self._provider, **dict(settings)
                )
            except Exception as error:  # Each provider's package has errors of its own.
                raise InputError(
                    f"{self._provider}:{self._model} cannot be used. {_described(error)} "
                    "A model is embedded, openai:NAME, CONNECTION:NAME or PROVIDER:NAME."
                ) from None
        return self._clients[settings]

    def generate(self, call: ModelCall, request: Request) -> Generator[Piece]:
        if _UNSEEN not in call.notes:
            call.notes.append(_UNSEEN)
        yield Sending()
        try:
            yield from self._stream(call, request)
        except RefusedError as refusal:
            given = dict(request.sampling).get(refusal.setting) is not None
            if not given or refusal.setting in self.refusals.settings:
                raise
            self.refusals.add(refusal.setting)
            call.notes.append(f"{refusal.setting} was left out: this model does not take it.")
            yield from self.generate(call, request)

    def _stream(self, call: ModelCall, request: Request) -> Generator[Token]:
        client = self._client(request.sampling)
        chunks: queue.SimpleQueue[AIMessageChunk | None] = queue.SimpleQueue()

        async def pump() -> None:
            bound = client.bind_tools(request.tools) if request.tools else client
            stop = {"stop": list(request.stop)} if request.stop else {}
            # Our own tracer reports this call, inside its run.
            with tracing_context(enabled=False):
                async for chunk in bound.astream(list(request.messages) or call.prompt, **stop):
                    chunks.put(chunk)

        task = asyncio.run_coroutine_threadsafe(pump(), _event_loop())
        task.add_done_callback(lambda _: chunks.put(None))
        patience = min(connections.timeout(), max(request.deadline - time.monotonic(), 0))
        whole = AIMessageChunk(content="")
        try:
            with request.cancellation.interrupting(lambda: chunks.put(None)):
                while (chunk := chunks.get(timeout=patience)) is not None:
                    whole += chunk
                    yield from _tokens(chunk)
            request.cancellation.check()
        except queue.Empty:
            message = f"{self._provider} sent nothing for {patience:.3g} s. Try again."
            raise ModelError("timeout", message) from None
        finally:
            task.cancel()
        if error := task.exception():
            raise self._failure(error)
        _finish(call, whole)

    def _failure(self, error: BaseException) -> ModelError:
        status = getattr(error, "status_code", None)
        if not isinstance(status, int):
            return ModelError("unreachable", f"{self._provider} failed: {_described(error)}")
        body = json.dumps(getattr(error, "body", None) or str(error), default=str)
        return failures.from_reply(self._provider, status, _described(body))


def _described(error: object) -> str:
    secrets = (v for k, v in os.environ.items() if k.endswith(("_KEY", "_TOKEN", "_SECRET")))
    return redact(str(error), secrets)


def _tokens(chunk: AIMessageChunk) -> Generator[Token]:
    for block in chunk.content_blocks:
        if block["type"] == "reasoning" and block.get("reasoning"):
            yield Token(block["reasoning"], reasoning=True)
        elif block["type"] == "text" and block["text"]:
            yield Token(block["text"])


def _finish(call: ModelCall, whole: AIMessageChunk) -> None:
    metadata = whole.response_metadata
    reasons = (metadata.get(key) for key in ("finish_reason", "stop_reason", "done_reason"))
    reason = str(next(filter(None, reasons), "stop"))
    call.finish_reason = _CUT_SHORT.get(reason.lower(), reason)
    call.tool_calls = [
        ToolCall(id=c["id"] or f"call_{index}", name=c["name"] or "", arguments=c["args"] or "")
        for index, c in enumerate(whole.tool_call_chunks)
    ]
    if usage := whole.usage_metadata:
        call.usage = Usage(input_tokens=usage["input_tokens"], output_tokens=usage["output_tokens"])
