"""Any text as HTML that shows exactly that text, with spans of it marked."""

import html
import json
import re
from collections.abc import Sequence
from importlib.resources import files
from itertools import pairwise
from typing import NamedTuple

# A browser would drop these, or let them reorder the text around them.
_UNSEEN = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u2028\u2029\u202a-\u202e\u2066-\u2069\ufeff]"
)
_BLANK = re.compile("[ \xa0\t\n]")
_BLANKS = {
    " ": '<i class="ak-space"> </i>',
    "\xa0": '<i class="ak-hard">\xa0</i>',
    "\t": '<i class="ak-tab">\t</i>',
    "\n": '<i class="ak-newline"></i>\n',
}
MAX_SHOWN_CHARS = 20_000


class Mark(NamedTuple):
    start: int
    end: int
    style: str
    tag: str = ""
    """A word drawn at its start, so that the mark does not rest on colour."""


def stylesheet() -> str:
    return files(__package__).joinpath("style.css").read_text(encoding="utf-8")


def escape(text: str, whitespace: bool = False) -> str:
    safe = html.escape(text)
    if whitespace:
        safe = _BLANK.sub(lambda blank: _BLANKS[blank[0]], safe)
    return _UNSEEN.sub(lambda c: f'<i class="ak-control">{ascii(c[0])[1:-1]}</i>', safe)


def marked(
    text: str, marks: Sequence[Mark] = (), whitespace: bool = False, limit: int = MAX_SHOWN_CHARS
) -> str:
    """Where marks overlap, the first wins. Text past `limit` is counted instead of shown."""
    end = min(len(text), limit)
    marks = [mark for mark in marks if mark.start < end]
    edges = sorted({0, end, *(min(edge, end) for mark in marks for edge in mark[:2])})
    pieces = []
    for start, stop in pairwise(edges):
        piece = escape(text[start:stop], whitespace)
        if mark := next((m for m in marks if m.start <= start < m.end), None):
            tag = f' data-tag="{html.escape(mark.tag)}"' if mark.tag and mark.start == start else ""
            piece = f'<span class="ak-{mark.style}"{tag}>{piece}</span>'
        pieces.append(piece)
    if len(text) > end:
        pieces.append(aside(f"… and {len(text) - end:,} more characters"))
    return "".join(pieces)


def aside(text: str) -> str:
    """A remark inside a pane that cannot be taken for the pane's own text, nor copied with it."""
    return f'<span class="ak-aside" data-text="{html.escape(text)}"></span>'


def pane(heading: str, content: str, style: str = "", copy: str | None = None) -> str:
    """`content` is HTML. With `copy`, a button puts exactly that text on the clipboard."""
    button = ""
    if copy is not None:
        button = f'<button data-copy="{html.escape(json.dumps(copy))}">Copy</button>'
    head = f'<div class="ak-heading">{escape(heading)}{button}</div>' if heading or button else ""
    return f'<div class="ak-pane {style}">{head}<div class="ak-text">{content}</div></div>'


def notice(text: str, tone: str = "neutral") -> str:
    """`tone` is good, caught, bad or neutral."""
    role = "alert" if tone == "bad" else "status"
    return f'<div class="ak-notice ak-{tone}" role="{role}">{escape(text)}</div>'
