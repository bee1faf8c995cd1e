"""Recognising the tool lines in a template where they are written out instead of `{tools}`."""

import re
from dataclasses import dataclass
from itertools import pairwise

from agentkit.presets import template
from agentkit.presets.schema import MAX_TOOLS, Labels

PARAGRAPH_BREAK = re.compile(r"(?:\r?\n){2,}")

_NAME_LIST = re.compile(r"one of \[([^\[\]{}\n]{1,4000})\]")
_BULLET = r"(?:[>*-] )?"
_TOOL_LINE = re.compile(rf"{_BULLET}(\w[\w .-]{{0,60}}?)(?:: | - |\()")


@dataclass(frozen=True)
class WrittenTools:
    template: str
    """With `{tools}` and `{tool_names}` in place of what was written out."""
    tool_line: str
    descriptions: dict[str, str]


def find(text: str) -> WrittenTools | None:
    """None unless the tools that it finds give back exactly the text that they replace."""
    listed = _NAME_LIST.search(text)
    names = [name.strip() for name in listed[1].split(",")] if listed else _names_by_shape(text)
    if not (0 < len(set(names)) == len(names) <= MAX_TOOLS and all(names)):
        return None
    starts: list[re.Match[str]] = []
    for name in names:
        line = re.compile(rf"^({_BULLET}){re.escape(name)}(?=[:(]| - )", re.MULTILINE)
        if not (start := line.search(text, starts[-1].end() if starts else 0)):
            return None
        starts.append(start)
    following = PARAGRAPH_BREAK.search(text, starts[-1].end())
    end = following.start() if following else len(text)
    block = text[starts[0].start() : end]
    if len({start[1] for start in starts}) > 1 or template.placeholders(block, "The template"):
        return None
    rests = [text[this.end() : after.start() - 1] for this, after in pairwise(starts)]
    rests.append(text[starts[-1].end() : end])
    # Where signatures differ from tool to tool, each stays at the start of its description.
    separator = next((s for s in (": ", " - ") if all(r.startswith(s) for r in rests)), "")
    descriptions = [template.render(r.removeprefix(separator), "The template", {}) for r in rests]
    replaced = text[: starts[0].start()] + "{tools}" + text[end:]
    return WrittenTools(
        replaced.replace(f"one of [{', '.join(names)}]", "one of [{tool_names}]"),
        f"{starts[0][1]}{{name}}{separator}{{description}}",
        dict(zip(names, descriptions, strict=True)),
    )


def _names_by_shape(text: str) -> list[str]:
    """The first paragraph after a word of tools in which each line names one."""
    keywords = set(dict(Labels()).values())
    for introduction, paragraph in pairwise(PARAGRAPH_BREAK.split(text)):
        lines = [_TOOL_LINE.match(line) for line in paragraph.split("\n")]
        names = [line[1] for line in lines if line]
        if "tool" in introduction.lower() and all(lines) and keywords.isdisjoint(names):
            return names
    return []
