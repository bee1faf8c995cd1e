"""What a completion says, and where it departs from the format."""

from dataclasses import dataclass, field

from agentkit.agent.records import Action, Invention

Span = tuple[int, int]


@dataclass(frozen=True, slots=True)
class Flaw:
    """The raw material of a finding."""

    kind: str
    span: Span


@dataclass(slots=True)
class Reading:
    action: Action | None = None
    answer: str | None = None
    """At most one of `action` and `answer` is set: what the model asked for first."""
    kept: str = ""
    """What may go into the scratchpad: the whole of a clean completion, and nothing made up."""
    inventions: list[Invention] = field(default_factory=list)
    later_answer: str | None = None
    """The answer that the model gave after an invented result, before any new question."""
    span: Span | None = None
    """Where the action or the answer is."""
    flaws: list[Flaw] = field(default_factory=list)
    translated: dict[str, str] = field(default_factory=dict)
    """Labels that the model wrote in another language, by their field in `Labels`."""

    @property
    def intent(self) -> dict[str, str]:
        if self.action:
            return {"type": "action", "tool": self.action.tool, "input": self.action.input}
        if self.answer is not None:
            return {"type": "finish", "answer": self.answer}
        return {"type": "none"}
