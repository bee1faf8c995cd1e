"""The short phrases that every view of a run uses."""

from collections.abc import Mapping
from functools import lru_cache

from agentkit.agent.parsing import langchain, tolerant
from agentkit.agent.records import Invention, Outcome, Step
from agentkit.models.calls import ModelCall, Usage
from agentkit.presets.schema import Dialect, Labels, Preset

OUTCOMES: dict[Outcome, str] = {
    "running": "Running",
    "answered": "Answered",
    "fabricated": "Fabricated",
    "limit": "Hit a limit",
    "error": "Error",
    "cancelled": "Cancelled",
    "interrupted": "Interrupted",
}


def seconds(value: float) -> str:
    return f"{value * 1000:.0f} ms" if value < 1 else f"{value:.1f} s"


def tokens(usage: Usage) -> str:
    estimated = " (estimated)" if usage.estimated else ""
    return f"{usage.input_tokens:,} → {usage.output_tokens:,} tokens{estimated}"


def cost(call: ModelCall) -> str:
    """Tokens and time; nothing for a step that made no request."""
    if not call.seconds:
        return ""
    first = call.first_token_seconds
    wait = "" if first is None else f", first token {seconds(first)}"
    return f"{tokens(call.usage)} · {seconds(call.seconds)}{wait}"


def check(invention: Invention) -> str:
    tool, real = invention.action.tool, invention.real
    if real is None:
        unchecked = invention.agreement == "unchecked"
        return f"{tool} has not been asked." if unchecked else f"There is no tool called {tool}."
    opening = {"agrees": "It agrees", "contradicts": "It is wrong"}
    return f"{opening.get(invention.agreement, 'It cannot be compared')}: {tool} returns {real}"


def intent(meant: Mapping[str, str]) -> str:
    if meant["type"] == "action":
        return f"{meant['tool']}, with the input {meant['input']!r}"
    return f"To finish, with {meant['answer']!r}" if meant["type"] == "finish" else "Nothing usable"


def langchain_difference(preset: Preset, step: Step) -> str | None:
    """Worked out when first shown, as it needs LangChain."""
    if preset.dialect == "native" or preset.parser == "langchain" or not step.completion:
        return None
    text = step.completion[: step.cut_at]
    return _difference(text, preset.tool_names, preset.labels, preset.dialect)


@lru_cache(maxsize=512)
def _difference(text: str, tools: tuple[str, ...], labels: Labels, dialect: Dialect) -> str | None:
    return langchain.difference(text, tolerant.read(text, tools, labels), dialect)
