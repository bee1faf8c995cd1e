"""Advice on a preset before it is run."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from agentkit.agent.asking import OPENAI_MOST_STOPS
from agentkit.models.calls import estimate_tokens
from agentkit.presets import template
from agentkit.presets.prompt import PARTS, used_placeholders
from agentkit.presets.schema import Labels, Preset

_NEARLY_FULL = 0.8


@dataclass(frozen=True, slots=True)
class Advice:
    kind: str
    part: str
    """The field of the preset that it is about."""
    message: str
    change: dict[str, Any] | None = None
    """The cure as changes to the preset (see `Preset.changed`), where it is one."""


def lint(
    preset: Preset,
    *,
    completion_model: bool = False,
    context_tokens: int | None = None,
    prompt: str = "",
) -> list[Advice]:
    """`prompt` is the assembled first prompt, which is measured against `context_tokens`."""
    try:
        advice = list(_placeholders(preset))
    except template.TemplateError:
        advice = []  # Assembling the prompt reports it, with its place.
    advice += [*_tools(preset), *_stop_count(preset)]
    if preset.dialect != "native":
        advice += [*_labels(preset), *_observation_stops(preset), *_early_stops(preset)]
        if completion_model:
            advice += _trailing_space(preset)
    if context_tokens:
        advice += _context(preset, estimate_tokens(prompt), context_tokens)
    return advice


def _placeholders(preset: Preset) -> Iterator[Advice]:
    used = used_placeholders(preset)
    if "input" not in used:
        yield Advice(
            "missing-input",
            "suffix",
            "No part holds {input}, so the model never sees the question.",
        )
    if "agent_scratchpad" not in used and preset.dialect != "native":
        yield Advice(
            "missing-scratchpad",
            "suffix",
            "No part holds {agent_scratchpad}, so the model never sees a tool's result and "
            "repeats its first step. Put it at the end.",
            {"suffix": preset.suffix + "{agent_scratchpad}"},
        )
    if preset.tools and preset.dialect != "native":
        in_line = template.placeholders(preset.tool_line, "tool_line")
        if "name" not in in_line:
            yield Advice(
                "missing-tool-name",
                "tool_line",
                "The tool line has no {name}, so the model cannot tell which tool does what.",
            )


def _tools(preset: Preset) -> Iterator[Advice]:
    if not preset.tools:
        yield Advice("no-tools", "tools", "There are no tools, so every action fails. Add one.")
    names: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    for tool in preset.tools:
        name = re.sub(r"[\s_-]", "", tool.name).casefold()
        description = " ".join((tool.description or "").casefold().split()).rstrip(".")
        if name in names:
            message = f"{names[name]!r} and {tool.name!r} are too alike to tell apart. Rename one."
            yield Advice("similar-tools", "tools", message)
        elif description in descriptions:
            yield Advice(
                "similar-tools",
                "tools",
                f"{descriptions[description]!r} and {tool.name!r} have the same description, so "
                "the model has to guess. Say when to use each.",
            )
        names[name] = tool.name
        if description:
            descriptions[description] = tool.name
        elif tool.description is not None:
            message = f"{tool.name!r} has no description. Say what it does and what input it takes."
            yield Advice("undescribed-tool", "tools", message)


def _labels(preset: Preset) -> Iterator[Advice]:
    labels, stock = dict(preset.labels), dict(Labels())
    parsed = ("action", "action_input", "final_answer")
    text = "\n".join(getattr(preset, part) for part in PARTS)
    for field, label in labels.items():
        if label.rstrip().endswith((":", "：")):
            bare = label.rstrip(":： \t")
            yield Advice(
                "label-with-colon",
                "labels",
                f"The label {label!r} gets a second colon. Write it without one.",
                {"labels": {field: bare}} if bare else None,
            )
        elif field in (*parsed, "observation") and label.casefold() not in text.casefold():
            yield Advice(
                "unused-label",
                "format_instructions",
                f"The prompt never shows the label {label!r}, so the model will not write it. "
                "Use it in the format instructions, or change the label to the word that they use.",
            )
    for label, count in Counter(labels.values()).items():
        if count > 1:
            message = f"{count} labels are {label!r}, so their lines cannot be told apart."
            yield Advice("duplicate-label", "labels", message)
    if preset.parser == "langchain" and (own := [f for f in parsed if labels[f] != stock[f]]):
        yield Advice(
            "parser-ignores-labels",
            "parser",
            f"LangChain's parser looks for {stock[own[0]]!r}, never {labels[own[0]]!r}, "
            "so it cannot read such a reply. Use the tolerant parser.",
            {"parser": "tolerant"},
        )


def _observation_stops(preset: Preset) -> Iterator[Advice]:
    label = preset.labels.observation
    for field in ("observation_stop", "stop"):
        stops = getattr(preset, field) or ()
        if typed := next((stop for stop in stops if "\\n" in stop), None):
            yield Advice(
                "literal-newline",
                field,
                f"The stop string {typed} holds a backslash and an n, not a line break. "
                "In YAML, put it in double quotes.",
                {field: [stop.replace("\\n", "\n") for stop in stops]},
            )
            return
    stops = (*preset.observation_stops, *preset.stop)
    if preset.stop_mode == "server" and not any(stop in f"\n{label}: " for stop in stops):
        yield Advice(
            "stop-cannot-match",
            "observation_stop",
            f"No stop string matches a line that starts with {label + ':'!r}, so the server lets "
            "the model write the tool's result itself.",
            {"observation_stop": None},
        )
    hidden = [stop for stop in preset.stop if stop.strip() and stop in f"\n{label}: "]
    if preset.stop_mode == "off" and hidden:
        yield Advice(
            "stop-still-on",
            "stop",
            f"The further stop string {hidden[0]!r} holds in every mode, so the model is still "
            "stopped before a result.",
            {"stop": [stop for stop in preset.stop if stop not in hidden]},
        )


def _early_stops(preset: Preset) -> Iterator[Advice]:
    labels = preset.labels
    needed = [f"\n{label}: " for label in (labels.action_input, labels.final_answer)]
    needed += [f"\n{labels.action}: {name}\n" for name in preset.tool_names or ("",)]
    for field in ("observation_stop", "stop"):
        stops = getattr(preset, field) or ()
        for stop in stops:
            if line := next((line for line in needed if stop in line), None):
                others = [other for other in stops if other != stop]
                yield Advice(
                    "stop-cuts-action",
                    field,
                    f"The stop string {stop!r} ends the reply at {line.strip()!r}, "
                    "before the model has said what it wants.",
                    {field: others or ([] if field == "stop" else None)},
                )


def _stop_count(preset: Preset) -> Iterator[Advice]:
    sent = {"server": (*preset.observation_stops, *preset.stop), "off": preset.stop, "client": ()}
    if (count := len(set(sent[preset.stop_mode]))) > OPENAI_MOST_STOPS:
        yield Advice(
            "too-many-stops",
            "stop" if preset.stop else "observation_stop",
            f"The request would hold {count} stop strings, and OpenAI takes at most "
            f"{OPENAI_MOST_STOPS}. Remove some, or apply them on this side with the client stop.",
            {"stop_mode": "client"} if preset.stop_mode == "server" else None,
        )


def _trailing_space(preset: Preset) -> Iterator[Advice]:
    start = preset.suffix.removesuffix("{agent_scratchpad}")
    if start.endswith((" ", "\t")):
        yield Advice(
            "trailing-space",
            "suffix",
            "The prompt ends in a space. A completion model's tokens carry their own leading "
            "space, so this one pushes it towards digits and odd words.",
            {"suffix": start.rstrip(" \t") + preset.suffix[len(start) :]},
        )


def _context(preset: Preset, tokens: int, limit: int) -> Iterator[Advice]:
    reply = preset.sampling.max_tokens or 0
    if tokens >= _NEARLY_FULL * limit or tokens + reply > limit:
        with_reply = f" and the reply may take {reply:,}," if reply else ""
        yield Advice(
            "near-context-limit",
            "prefix",
            f"The prompt is about {tokens:,} tokens{with_reply} of the model's {limit:,}, and it "
            "grows with every step. Shorten it, or use a model with a longer context.",
        )
