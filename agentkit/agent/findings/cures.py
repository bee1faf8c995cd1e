"""The change of preset that cures a finding, where there is one and it is not yet in force."""

from typing import Any

from agentkit.agent.asking import OPENAI_MOST_STOPS
from agentkit.agent.parsing.reading import Reading
from agentkit.agent.records import Step
from agentkit.models.calls import COMPLETION_TOKEN_LIMIT
from agentkit.presets.schema import MAX_SHORT_CHARS, MAX_STOPS, MAX_TOKENS, Preset

_STOP_FAULTS = frozenset(
    {"stop-refused", "stop-ignored", "stop-included", "partial-stop-leak", "stop-inside-think"}
)
_NOT_THE_PARSERS = frozenset({"loop", "no-tool-answer", "imitated-format", "truncated"})
_ROOMY_TOKENS = 1024


def change_for(kind: str, step: Step, reading: Reading, preset: Preset) -> dict[str, Any] | None:
    if kind == "truncated":
        limit = preset.sampling.max_tokens
        if limit is None and step.usage.output_tokens == COMPLETION_TOKEN_LIMIT:
            limit = COMPLETION_TOKEN_LIMIT
        # Otherwise, with no limit set, it was the server's own or the context that ran out.
        if limit is None or limit >= MAX_TOKENS or step.finish_reason != "length":
            return None
        return {"sampling": {"max_tokens": min(max(4 * limit, _ROOMY_TOKENS), MAX_TOKENS)}}
    if preset.dialect == "native":
        return None
    if kind in _STOP_FAULTS and preset.stop_mode != "client" and (step.stop or step.stop_refused):
        return {"stop_mode": "client"}
    if kind == "invented-observation" or (kind == "action-and-final-answer" and step.inventions):
        if step.stop_mode != "client":
            return {"stop_mode": "client"}
    elif kind == "empty" and step.stop:
        return {"stop_mode": "client"} if preset.stop_mode == "server" else None
    elif kind == "invented-question" and (change := _question_stop(step, preset)):
        return change
    elif kind == "non-english-keywords" and preset.parser == "tolerant":
        return {"labels": reading.translated}
    if kind not in _NOT_THE_PARSERS and was_misread(step, reading, preset):
        return {"parser": "tolerant"}
    return None


def was_misread(step: Step, reading: Reading, preset: Preset) -> bool:
    usable = reading.action is not None or reading.answer is not None
    differs = (step.action, step.answer) != (reading.action, reading.answer)
    return preset.parser == "langchain" and preset.dialect != "native" and usable and differs


def _question_stop(step: Step, preset: Preset) -> dict[str, Any] | None:
    stop = f"\n{preset.labels.question}:"
    room = len(preset.stop) < MAX_STOPS and len(step.stop) != OPENAI_MOST_STOPS
    if (
        room
        and len(stop) <= MAX_SHORT_CHARS
        and stop not in preset.stop
        and stop in step.completion
    ):
        return {"stop": [*preset.stop, stop]}
    return None
