"""A run as it is shown, stored and exported. A field's meaning never changes within a format."""

import uuid
from datetime import UTC, datetime
from typing import Any, Literal

from pydantic import AwareDatetime, Field

from agentkit.errors import FailureKind
from agentkit.models.calls import ModelCall, Record, Usage
from agentkit.presets.schema import Preset, StopMode
from agentkit.tools.base import ToolResult

Outcome = Literal["running", "answered", "fabricated", "limit", "error", "cancelled", "interrupted"]
Agreement = Literal["unchecked", "agrees", "contradicts", "incomparable"]
Editable = Literal["prompt", "completion", "observation"]


class Action(Record):
    tool: str
    input: str


class Finding(Record):
    """Something wrong in a step."""

    kind: str
    span: tuple[int, int] | None = None
    """Offsets into the completion, or into the observation for a fault of the tool's."""
    cause: str
    cure: str
    change: dict[str, Any] | None = None
    """The cure as changes to the preset (see `Preset.changed`), where it is one."""


class Invention(Record):
    """A tool's result that the model wrote itself."""

    action: Action
    text: str
    """The result alone, without its label."""
    span: tuple[int, int]
    """In the completion, label included."""
    cut_off: bool = False
    """The completion ended inside it, so its text may be incomplete."""
    real: str | None = None
    """What the real tool returns for the same input, once it has been asked."""
    agreement: Agreement = "unchecked"


class Step(ModelCall):
    """One iteration: a model call, and what came of it."""

    index: int
    """From 0."""
    scratchpad: str
    stop_mode: StopMode
    """The mode that applied: `client`, not `server`, after a refusal."""
    kept: str = ""
    """What this step adds to the scratchpad ahead of the observation."""
    action: Action | None = None
    answer: str | None = None
    observation: str | None = None
    """What the model is told next. Never the model's own text."""
    tool_result: ToolResult | None = None
    """None where no tool ran, as for an unknown tool or a format error."""
    nested: list[ModelCall] = Field(default_factory=list)
    """Model calls that the tool made."""
    findings: list[Finding] = Field(default_factory=list)
    inventions: list[Invention] = Field(default_factory=list)
    edited: list[Editable] = Field(default_factory=list)
    """What a person wrote in place of the real thing."""
    inherited: bool = False
    """The model call was made by the parent run, so it costs this one nothing."""

    @property
    def total_seconds(self) -> float:
        return self.seconds + (self.tool_result.seconds if self.tool_result else 0)


class Failure(Record):
    kind: FailureKind
    message: str


class Parent(Record):
    run_id: str
    step: int
    """The index of the step from which this run went its own way."""


class Run(Record):
    """One variant on one question."""

    format: Literal[1] = 1
    id: str = Field(default_factory=lambda: uuid.uuid4().hex, pattern=r"^[0-9a-f]{32}$")
    started_at: AwareDatetime = Field(default_factory=lambda: datetime.now(UTC))
    outcome: Outcome = "running"
    answer: str | None = None
    failure: Failure | None = None
    """Why a run ended in `error` or `limit`."""
    question: str
    variables: dict[str, str] = Field(default_factory=dict)
    preset: Preset
    parent: Parent | None = None
    steps: list[Step] = Field(default_factory=list)
    seconds: float = 0

    @property
    def usage(self) -> Usage:
        calls = (c for s in self.steps for c in (*([] if s.inherited else [s]), *s.nested))
        return sum((call.usage for call in calls), Usage())

    @property
    def findings(self) -> list[Finding]:
        return [finding for step in self.steps for finding in step.findings]

    @property
    def inventions(self) -> list[Invention]:
        return [invention for step in self.steps for invention in step.inventions]
