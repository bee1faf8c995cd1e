"""How the steps so far become the next prompt."""

import json
from collections.abc import Sequence
from typing import Any

from agentkit.agent.records import Step
from agentkit.models.calls import ToolCall
from agentkit.presets.prompt import Prompt
from agentkit.presets.schema import Preset


def next_step(preset: Preset, prompt: Prompt, steps: Sequence[Step]) -> Step:
    added = _addition(preset, steps[-1]) if steps else ""
    scratchpad = steps[-1].scratchpad + added if steps else ""
    if preset.dialect == "native":
        text = prompt.text() + scratchpad
    elif any("prompt" in step.edited for step in steps):
        # The template no longer describes what was sent, so the edited text goes on growing.
        head = steps[-1].prompt.removesuffix(prompt.tail)
        text = head + added + steps[-1].prompt[len(head) :]
    else:
        text = prompt.text(scratchpad)
    return Step(index=len(steps), prompt=text, scratchpad=scratchpad, stop_mode=preset.stop_mode)


def _addition(preset: Preset, step: Step) -> str:
    if preset.dialect == "native":
        said = f"\n[assistant] {step.kept}" if step.kept else ""
        calls = "".join(f"\n[tool call] {c.name}({c.arguments})" for c in step.tool_calls)
        return f"{said}{calls}\n[tool] {step.observation}"
    labels = preset.labels
    space = " " if preset.dialect == "react" else ""
    return f"{step.kept}\n{labels.observation}: {step.observation}\n{labels.thought}:{space}"


def waiting_call(steps: Sequence[Step]) -> ToolCall | None:
    """Tool calling: a reply may hold several calls, and each gets a step of its own."""
    answered = sum(step.observation is not None for step in steps)
    calls = [call for step in steps for call in step.tool_calls]
    return calls[answered] if answered < len(calls) else None


def conversation(prompt: Prompt, steps: Sequence[Step]) -> tuple[dict[str, Any], ...]:
    """Tool calling: the messages that follow from the finished steps."""
    messages: list[dict[str, Any]] = [{"role": "user", "content": prompt.text()}]
    ids = (call.id for step in steps for call in step.tool_calls)
    for step in steps:
        if step.tool_calls:
            calls = [
                {
                    "type": "function",
                    "id": call.id,
                    "function": {"name": call.name, "arguments": _respaced(call.arguments)},
                }
                for call in step.tool_calls
            ]
            messages.append(
                {"role": "assistant", "content": step.kept or None, "tool_calls": calls}
            )
        messages.append({"role": "tool", "tool_call_id": next(ids), "content": step.observation})
    return tuple(messages)


def _respaced(arguments: str) -> str:
    """As LangChain sends them back, having parsed them."""
    try:
        return json.dumps(json.loads(arguments), ensure_ascii=False)
    except (ValueError, RecursionError):
        return arguments
