"""Assembling a preset's parts into the text that the model reads."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Literal

from agentkit.errors import InputError
from agentkit.presets import template
from agentkit.presets.schema import Preset

BUILT_IN = ("input", "agent_scratchpad", "tools", "tool_names")
PARTS: tuple[Literal["prefix", "format_instructions", "suffix"], ...] = (
    "prefix",
    "format_instructions",
    "suffix",
)
MAX_INPUT_CHARS = 1_000_000
PLAIN_SIGNATURE = "(query: str) -> str"

Origin = Literal["prefix", "tools", "format_instructions", "suffix", "input", "scratchpad", "gap"]


@dataclass(frozen=True, slots=True)
class Segment:
    origin: Origin
    text: str


@dataclass(frozen=True)
class ToolText:
    """What a Python tool says of itself."""

    signature: str = PLAIN_SIGNATURE
    description: str = ""


@dataclass(frozen=True)
class Prompt:
    """A prompt with everything filled in but the scratchpad."""

    segments: tuple[Segment, ...]

    def text(self, scratchpad: str = "") -> str:
        return "".join(scratchpad if s.origin == "scratchpad" else s.text for s in self.segments)

    @property
    def tail(self) -> str:
        """What follows the scratchpad; usually nothing."""
        tail = ""
        for segment in self.segments:
            tail = "" if segment.origin == "scratchpad" else tail + segment.text
        return tail


def used_placeholders(preset: Preset) -> list[str]:
    names = (name for part in PARTS for name in template.placeholders(getattr(preset, part), part))
    return list(dict.fromkeys(names))


def input_names(preset: Preset) -> list[str]:
    """The template's own inputs, each of which gets a form field."""
    return [name for name in used_placeholders(preset) if name not in BUILT_IN]


def check_text(name: str, text: object) -> None:
    if not isinstance(text, str):
        raise InputError(f"Found {type(text).__name__} for {name}, which must be text. Use str().")
    if len(text) > MAX_INPUT_CHARS:
        raise InputError(
            f"There are {len(text):,} characters in {name}, and the limit is "
            f"{MAX_INPUT_CHARS:,}. Shorten it, or put long text in a documents collection."
        )
    try:
        text.encode()
    except UnicodeEncodeError:
        raise InputError(f"There are bytes in {name} that are not UTF-8. Retype it.") from None


def assemble(
    preset: Preset,
    question: str,
    variables: Mapping[str, str] | None = None,
    tool_texts: Mapping[str, ToolText] | None = None,
) -> Prompt:
    """`tool_texts` maps the `use` of each Python tool to its own signature and description."""
    used = used_placeholders(preset)
    given = {**preset.variables, **(variables or {})}
    for name, text in (("the question", question), *given.items()):
        check_text(name, text)
    if missing := [name for name in used if name not in BUILT_IN and name not in given]:
        raise InputError(
            f"The template uses {', '.join(f'{{{name}}}' for name in missing)}, with no value. "
            f"Give one (on the command line, --var {missing[0]}=VALUE), "
            "or write {{ and }} for literal braces."
        )
    values = {name: Segment("input", value) for name, value in given.items()} | {
        "input": Segment("input", question),
        "agent_scratchpad": Segment("scratchpad", ""),
        "tools": Segment("tools", "\n".join(_tool_lines(preset, tool_texts or {}))),
        "tool_names": Segment("tools", ", ".join(preset.tool_names)),
    }
    prefix, instructions, suffix = (
        [
            Segment(part, piece) if isinstance(piece, str) else values[piece.name]
            for piece in template.parse(getattr(preset, part), part)
        ]
        for part in PARTS
    )
    gap = [] if "tools" in used else [Segment("gap", "\n\n")]
    if preset.dialect == "native":
        return Prompt(_without_cue([*prefix, *gap, *suffix], preset.labels.thought))
    lines = [*gap, values["tools"], *gap] if gap else []
    return Prompt((*prefix, *lines, *instructions, *gap, *suffix))


def retry_text(preset: Preset) -> str:
    words = {**dict(preset.labels), "tool_names": ", ".join(preset.tool_names)}
    return template.render(preset.retry_message, "retry_message", words)


def _tool_lines(preset: Preset, tool_texts: Mapping[str, ToolText]) -> Iterator[str]:
    for tool in preset.tools:
        own = tool_texts.get(tool.use, ToolText())
        description = own.description if tool.description is None else tool.description
        values = {"name": tool.name, "signature": own.signature, "description": description}
        yield template.render(preset.tool_line, "tool_line", values)


def _without_cue(segments: list[Segment], thought: str) -> tuple[Segment, ...]:
    """Tool calling has no scratchpad, and a closing `Thought:` would invite the text format."""
    kept = [segment for segment in segments if segment.origin != "scratchpad"]
    if kept and kept[-1].origin == "suffix":
        kept[-1] = Segment("suffix", kept[-1].text.rstrip().removesuffix(f"{thought}:").rstrip())
    return tuple(kept)
