"""What a tool is given, and what is recorded of its work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from agentkit.cancellation import Cancellation
from agentkit.models.calls import Record


@dataclass(frozen=True, slots=True)
class ToolContext:
    cancellation: Cancellation
    ask_model: Callable[[str, Sequence[str], Cancellation], str]
    """Prompt and stop strings to completion, on the run's own model; recorded as a nested call."""


class ToolResult(Record):
    text: str
    """The observation: the result, or the error in words."""
    failed: bool = False
    full_chars: int | None = None
    """The result's length before it was capped, if it was."""
    shared: bool = False
    """Taken from another variant's call, or from a recording."""
    seconds: float = 0
