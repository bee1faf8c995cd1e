"""One request to a model and its reply, as recorded, and what any model must offer."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Protocol

from pydantic import BaseModel, ConfigDict, Field

from agentkit.cancellation import Cancellation
from agentkit.models.refusals import Refusals
from agentkit.presets.schema import Sampling

CHARS_PER_TOKEN = 4
COMPLETION_TOKEN_LIMIT = 256
"""LangChain's default for a completion endpoint."""


def estimate_tokens(text: str) -> int:
    return -(-len(text) // CHARS_PER_TOKEN)


class Record(BaseModel):
    model_config = ConfigDict(extra="forbid", defer_build=True)


class Usage(Record):
    input_tokens: int = 0
    output_tokens: int = 0
    estimated: bool = False
    """The server reported no count, as when a stream is closed early."""

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            input_tokens=self.input_tokens + other.input_tokens,
            output_tokens=self.output_tokens + other.output_tokens,
            estimated=self.estimated or other.estimated,
        )


class ToolCall(Record):
    """A call made through the model's own tool calling."""

    id: str = ""
    name: str = ""
    arguments: str = ""


class ModelCall(Record):
    prompt: str
    """The whole text sent."""
    request: str = ""
    """The request body, byte for byte. Empty where no request was made or seen."""
    response: str = ""
    """The response body, as far as it was read."""
    stop: tuple[str, ...] = ()
    """The stop strings that the request really held."""
    completion: str = ""
    """What the model wrote, untouched."""
    reasoning: str = ""
    """Thinking that the server sent apart from the completion."""
    tool_calls: list[ToolCall] = Field(default_factory=list)
    finish_reason: str | None = None
    """The server's own word; None if the stream was closed or broke first."""
    cut_at: int | None = None
    """Where a stop string applied on this side ends the usable part of the completion."""
    stop_refused: bool = False
    notes: list[str] = Field(default_factory=list)
    """Anything done to get an answer, such as dropping a setting that the model refuses."""
    usage: Usage = Field(default_factory=Usage)
    first_token_seconds: float | None = None
    seconds: float = 0


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    reasoning: bool = False


@dataclass(frozen=True, slots=True)
class Notice:
    """Something that the user should hear at once, such as why there is a wait."""

    text: str
    wait: float = 0
    """Seconds until a request is tried again."""


class Sending:
    """A request leaves now. Times count from here, not from loading libraries or a model."""


@dataclass(frozen=True, slots=True)
class Request:
    sampling: Sampling
    stop: tuple[str, ...]
    deadline: float
    """On the monotonic clock."""
    cancellation: Cancellation
    stream: bool = True
    messages: tuple[dict[str, Any], ...] = ()
    """Tool calling: the conversation in OpenAI's form, sent in place of the prompt."""
    tools: tuple[dict[str, Any], ...] = ()


Piece = Sending | Token | Notice


class Model(Protocol):
    refusals: Refusals

    def generate(self, call: ModelCall, request: Request) -> Generator[Piece]:
        """Sends `call.prompt` and fills `call` in, so that a failure leaves all that came.

        Closing the generator ends the request. Raises ModelError or CancelledError.
        """
