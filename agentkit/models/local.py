"""The embedded model, reached through the same adapter as any other endpoint."""

import threading
from collections.abc import Generator, Iterator
from contextlib import contextmanager
from functools import lru_cache

from agentkit.cancellation import Cancellation
from agentkit.errors import ModelError
from agentkit.models import embedded
from agentkit.models.calls import COMPLETION_TOKEN_LIMIT, ModelCall, Piece, Request
from agentkit.models.compatible import CompatibleModel
from agentkit.models.connections import Connection, Kind
from agentkit.models.refusals import Refusals

_claims: list[int] = []
_claims_changed = threading.Condition()


class EmbeddedModel:
    def __init__(self) -> None:
        self.refusals = Refusals("embedded", embedded.source())

    def generate(self, call: ModelCall, request: Request) -> Generator[Piece]:
        endpoint = embedded.endpoint(request.cancellation)
        if request.messages and not embedded.supports_tools():
            raise ModelError(
                "request",
                f"{embedded.source()} cannot call tools: its chat template drops them. "
                "Use dialect mrkl or react with it, or choose another model for dialect native.",
            )
        model = _adapter(endpoint, "chat" if request.messages else "completion")
        try:
            with _room(_tokens_at_most(call, request), endpoint, request.cancellation):
                yield from model.generate(call, request)
        except ModelError as error:
            if error.kind not in ("unreachable", "broken-stream"):
                raise
            raise ModelError(
                error.kind,
                "The embedded model's server stopped, perhaps for lack of memory. "
                "Run again: it restarts by itself.",
            ) from None


@lru_cache(maxsize=2)
def _adapter(endpoint: embedded.Endpoint, kind: Kind) -> CompatibleModel:
    connection = Connection("embedded", endpoint.base_url, kind)
    return CompatibleModel(connection, endpoint.model, endpoint.api_key)


def _tokens_at_most(call: ModelCall, request: Request) -> int:
    return len(call.prompt.encode()) // 2 + (request.sampling.max_tokens or COMPLETION_TOKEN_LIMIT)


@contextmanager
def _room(tokens: int, endpoint: embedded.Endpoint, cancellation: Cancellation) -> Iterator[None]:
    """Long prompts take turns: requests share one context, and overfilling it fails them all."""
    with _claims_changed:
        while _claims and sum(_claims) + tokens > endpoint.context_tokens:
            cancellation.check()
            _claims_changed.wait(0.1)
        _claims.append(tokens)
    try:
        yield
    finally:
        with _claims_changed:
            _claims.remove(tokens)
            _claims_changed.notify_all()
