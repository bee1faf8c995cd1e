"""The assembled prompt, coloured by the part that each piece came from."""

from agentkit.markup.text import Mark, aside, marked, pane
from agentkit.presets.prompt import Prompt, Segment

_LEGEND = {
    "prefix": "prefix",
    "tools": "tools",
    "format_instructions": "format",
    "suffix": "suffix",
    "input": "inputs",
}


def preview(prompt: Prompt, whitespace: bool) -> str:
    pieces = [_piece(segment, whitespace) for segment in prompt.segments]
    legend = "".join(f'<span class="ak-{style}">{name}</span>' for style, name in _LEGEND.items())
    shown = pane("What the model reads", "".join(pieces), "ak-preview", copy=prompt.text())
    return f'{shown}<div class="ak-legend">{legend}</div>'


def _piece(segment: Segment, whitespace: bool) -> str:
    if segment.origin == "scratchpad":
        return aside("scratchpad")
    if segment.origin == "input" and not segment.text:
        return aside("empty input")
    return marked(segment.text, [Mark(0, len(segment.text), segment.origin)], whitespace)
