"""The embedded model, reached through the same adapter as any other endpoint."""

from collections.abc import Generator
from functools import lru_cache

from agentkit.errors import ModelError
from agentkit.models import embedded
from agentkit.models.calls import ModelCall, Notice, Request, Token
from agentkit.models.compatible import CompatibleModel
from agentkit.models.connections import Connection, Kind
from agentkit.models.refusals import Refusals


class EmbeddedModel:
    def __init__(self) -> None:
        self.refusals = Refusals("embedded", embedded.source())

    def generate(self, call: ModelCall, request: Request) -> Generator[Token | Notice]:
        embedded.prepare(cancellation=request.cancellation)
        endpoint = embedded.endpoint(request.cancellation)
        if request.messages and not embedded.supports_tools():
            raise ModelError(
                "request",
                f"{embedded.source()} cannot call tools: its chat template drops them. "
                "Use dialect mrkl or react with it, or choose another model for dialect native.",
            )
        model = _adapter(endpoint, "chat" if request.messages else "completion")
        try:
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
