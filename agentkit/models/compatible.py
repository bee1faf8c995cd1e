"""Any OpenAI-compatible chat or completion endpoint."""

import json
import time
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from typing import Any

import httpx2

from agentkit.cancellation import Cancellation
from agentkit.errors import ModelError
from agentkit.models import connections
from agentkit.models.calls import ModelCall, Notice, Piece, Request, Sending, Token
from agentkit.models.connections import Connection
from agentkit.models.failures import OPTIONAL_SETTINGS, PassingError
from agentkit.models.keys import redact
from agentkit.models.payloads import build_payload
from agentkit.models.refusals import Refusals, RefusedError
from agentkit.models.replies import Reply
from agentkit.models.transport import exchange
from agentkit.presets.schema import Sampling

_BACKOFF_SECONDS = (0.5, 2.0)
_LONGEST_WAIT = 120
_TOKEN_LIMITS = {"max_tokens", "max_completion_tokens"}


class CompatibleModel:
    def __init__(self, connection: Connection, model: str, key: str | None) -> None:
        self._connection, self._model, self._key = connection, model, key
        route = "chat/completions" if connection.kind == "chat" else "completions"
        self._url = httpx2.URL(f"{connection.base_url}/{route}")
        self._timeout = connections.timeout()
        self.refusals = Refusals(connection.base_url, model)

    def generate(self, call: ModelCall, request: Request) -> Generator[Piece]:
        backoff = list(_BACKOFF_SECONDS)
        while True:
            left_out = self.refusals.settings & OPTIONAL_SETTINGS
            payload = build_payload(self._connection, self._model, call.prompt, request, left_out)
            call.request = json.dumps(payload, ensure_ascii=False, separators=(",", ":"))
            _note_dropped(call, request.sampling, payload)
            yield Sending()
            started = False
            try:
                with closing(self._send(call, request)) as tokens:
                    for token in tokens:
                        started = True
                        yield token
                return
            except RefusedError as refusal:
                if refusal.setting not in OPTIONAL_SETTINGS & payload.keys():
                    raise
                if payload.keys() & _TOKEN_LIMITS == {refusal.setting}:
                    raise
                self.refusals.add(refusal.setting)
            except PassingError as error:
                if started or call.tool_calls or not backoff:
                    raise
                wait = max(backoff.pop(0), error.wait or 0)
                if wait > min(_LONGEST_WAIT, request.deadline - time.monotonic()):
                    raise
                call.notes.append(f"Tried again after {wait:.3g} s ({error.kind}).")
                yield Notice(f"Trying again in {wait:.3g} s ({error.kind}).", wait)
                request.cancellation.sleep(wait)

    def _send(self, call: ModelCall, request: Request) -> Generator[Token]:
        patience = min(self._timeout, max(request.deadline - time.monotonic(), 0.001))
        with _reply(
            self._connection, self._url, self._key, call.request, patience, request.cancellation
        ) as reply:
            try:
                yield from reply.tokens(call, request.deadline)
            finally:
                call.response = reply.text


def _note_dropped(call: ModelCall, sampling: Sampling, payload: dict[str, Any]) -> None:
    """Covers what the server refused and what LangChain leaves out by itself."""
    for setting, value in sampling:
        if value is not None and setting not in payload and setting not in _TOKEN_LIMITS:
            note = f"{setting} was left out: this model does not take it."
            if note not in call.notes:
                call.notes.append(note)


def list_models(connection: Connection, key: str | None) -> list[str]:
    """Only the connection test asks this; a run never needs it."""
    url = httpx2.URL(f"{connection.base_url}/models")
    with _reply(connection, url, key, None, 10, Cancellation()) as reply:
        return sorted(str(entry["id"]) for entry in reply.json()["data"])


@contextmanager
def _reply(
    connection: Connection,
    url: httpx2.URL,
    key: str | None,
    body: str | None,
    patience: float,
    cancellation: Cancellation,
) -> Iterator[Reply]:
    server = f"{connection.name} ({connection.base_url})"
    reply = None
    try:
        with exchange(url, key, body, patience, cancellation) as response:
            reply = Reply(response, server, key)
            yield reply
    except (httpx2.ReadTimeout, httpx2.WriteTimeout):
        raise ModelError(
            "timeout",
            f"{server} sent nothing for {patience:.3g} s, so the request timed out. "
            "Try again, or raise AGENTKIT_TIMEOUT for a slow model.",
        ) from None
    except httpx2.HTTPError as error:
        cause = redact(str(error), [key]) or type(error).__name__
        if reply is None:
            raise PassingError(
                "unreachable",
                f"Could not connect to {server}: {cause}. "
                "Check the address, and that the server is running.",
            ) from None
        raise ModelError(
            "broken-stream", f"The reply from {server} broke off ({cause}). Run it again."
        ) from None
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise ModelError(
            "request",
            f"{server} answered {reply.text[:80] if reply else ''!r}, which is not OpenAI's "
            "format. Check the address: it usually ends in /v1.",
        ) from None
