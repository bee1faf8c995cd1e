"""HTML for lists of presets and versions, and for the difference between two."""

import html
import json
from collections.abc import Iterable, Mapping, Sequence
from importlib.resources import files

from agentkit.markup.text import aside, escape, marked, notice, pane
from agentkit.presets import diff
from agentkit.presets.schema import Preset
from agentkit.store.catalogue import Entry

_CONTEXT_CHARS = 160
_MOST_CHANGES = 200
_CELL_CHARS = 2000


def style() -> str:
    return f"<style>{files(__package__).joinpath('style.css').read_text(encoding='utf-8')}</style>"


def link_to(reference: str, content: str, current: bool = False) -> str:
    """A button that asks `panel.panel` to show a preset. `content` is HTML."""
    request = html.escape(json.dumps({"show": reference}))
    return (
        f'<button data-request="{request}" aria-current="{json.dumps(current)}">{content}</button>'
    )


def label_chips(labels: Iterable[str]) -> str:
    return "".join(f'<span class="ak-label">{escape(label)}</span>' for label in labels)


def entries(listed: Sequence[Entry], current: str) -> str:
    rows = (link_to(e.reference, _entry(e), e.reference == current) for e in listed)
    return f'<div class="ak-list">{"".join(rows)}</div>'


def _entry(entry: Entry) -> str:
    place = f"version {entry.version.number}" if entry.version else f"{entry.source} file"
    about = "Cannot be read"
    if entry.preset:
        about = entry.preset.about[:200] or ", ".join(entry.preset.tool_names)
    name = f"<b>{escape(entry.name)}{label_chips(list(entry.labels)[:2])}</b>"
    return f'<div class="ak-head">{name}<span>{place}</span></div><small>{escape(about)}</small>'


def cell(text: object) -> str:
    return "" if text is None else marked(str(text), limit=_CELL_CHARS)


def table(headings: Sequence[str], rows: Iterable[Iterable[str]]) -> str:
    """The cells are HTML. A column with nothing in it is left out."""
    cells = [list(row) for row in rows]
    used = [n for n in range(len(headings)) if any(row[n] for row in cells)]
    head = "".join(f"<th>{headings[n]}</th>" for n in used)
    body = "".join("<tr>" + "".join(f"<td>{row[n]}</td>" for n in used) + "</tr>" for row in cells)
    return f'<table class="ak-table"><tr>{head}</tr>{body}</table>'


def tools(preset: Preset) -> str:
    rows = (
        [f"<b>{escape(tool.name)}</b>{aside(tool.use)}\n{cell(tool.description)}"]
        for tool in preset.tools
    )
    return table(["Tools"], rows)


def settings(preset: Preset) -> str:
    stops = (*preset.observation_stops, *preset.stop)
    shown: Mapping[str, object] = {
        "model": preset.model,
        "dialect": preset.dialect,
        "stop mode": preset.stop_mode,
        "stop strings": ", ".join(map(repr, stops)) or "none",
        "parser": preset.parser,
        **preset.sampling.model_dump(exclude_none=True),
        "limits": f"{preset.max_steps} steps, {preset.max_seconds:g} s",
    }
    rows = ((name.replace("_", " ").capitalize(), cell(value)) for name, value in shown.items())
    return table(("Setting", "Value"), rows)


def changes(before: Preset, after: Preset) -> str:
    found = diff.compare(before, after)
    if not found:
        return notice("The two are the same.")
    panes = [pane(c.field, "".join(map(_piece, c.pieces))) for c in found[:_MOST_CHANGES]]
    if more := len(found[_MOST_CHANGES:]):
        panes.append(notice(f"{more:,} more fields differ."))
    return f'<div class="ak-changes">{"".join(panes)}</div>'


def _piece(piece: diff.Piece) -> str:
    if piece.kind != "same":
        tag = "ins" if piece.kind == "added" else "del"
        unseen = piece.text.isspace() or "\n" in piece.text
        return f"<{tag}>{marked(piece.text, whitespace=unseen)}</{tag}>"
    if (left_out := len(piece.text) - 2 * _CONTEXT_CHARS) < _CONTEXT_CHARS:
        return escape(piece.text)
    gap = aside(f"{left_out:,} unchanged characters")
    return escape(piece.text[:_CONTEXT_CHARS]) + gap + escape(piece.text[-_CONTEXT_CHARS:])
