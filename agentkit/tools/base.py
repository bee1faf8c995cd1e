"""What a tool is given, and what is recorded of its work."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Literal

from agentkit.cancellation import Cancellation
from agentkit.models.calls import Record
from agentkit.presets.schema import ToolSpec

Effects = Literal["none", "paid", "side-effects"]
"""What a call may cost. Only a tool with "none" may run without being asked for."""


@dataclass(frozen=True, slots=True)
class ToolContext:
    cancellation: Cancellation
    ask_model: Callable[[str, Sequence[str], Cancellation], str]
    """Prompt and stop strings to completion, on the run's own model; recorded as a nested call."""


@dataclass(frozen=True, slots=True)
class ToolRequest:
    """One call, as the `run` function of a tool's module receives it."""

    input: str
    spec: ToolSpec
    context: ToolContext
    key: str = field(default="", repr=False)


class ToolResult(Record):
    text: str
    """The observation: the result, or the error in words."""
    failed: bool = False
    full_chars: int | None = None
    """The result's length before it was capped, if it was."""
    shared: bool = False
    """Taken from another variant's call, or from a recording."""
    seconds: float = 0
