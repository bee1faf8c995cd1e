"""The page's tables, as HTML in which all text is escaped."""

import html
import json
from collections.abc import Iterable, Sequence

from agentkit.api.experiments import MEASURES, Cell, Dataset, Experiment, Results
from agentkit.experiments.graders import accepted_answers
from agentkit.experiments.grid import GridRow
from agentkit.markup.text import escape
from agentkit.ui import clock

_PREVIEW_ROWS = 3
_REPEATS_SHOWN = 10
_MARKS = {"right": "✓ Right", "wrong": "✗ Wrong", "outage": "Outage", "ungraded": "Ungraded"}


def preview(dataset: Dataset) -> str:
    rows = (
        [_short(row.question, 120), _expected(row.expected)] for row in dataset.rows[:_PREVIEW_ROWS]
    )
    return _table("preview", ["Question", "Expected"], rows)


def measures(results: Results) -> str:
    def figures(key: str) -> Iterable[str]:
        for variant in results.variants:
            value, _, interval = variant.text(key).partition(" ")
            yield f"<b>{escape(value)}</b> {_dim(interval)}"

    rows = [[measure.label, *figures(key)] for key, measure in MEASURES.items()]
    counts = (
        f"<b>{variant.runs:,}</b> {_dim(f'(outages: {variant.outages:,})' * bool(variant.outages))}"
        for variant in results.variants
    )
    head = ["With 95% intervals", *results.experiment.plan.names]
    return _table("measures", head, [*rows, ["Runs", *counts]])


def grid(names: Sequence[str], rows: Sequence[GridRow], opened: str | None) -> str:
    """A click on a cell asks for `{"run": ID}`."""
    lines = (
        [
            f"{_dim(f'{row.index + 1}.')} {_short(row.content.question, 300)}",
            _expected(row.content.expected),
            *(_cell(cells, opened) for cells in row.cells),
        ]
        for row in rows
    )
    return _table("grid", ["Question", "Expected", *names], lines)


def history(found: Sequence[Experiment]) -> str:
    """A click on a name asks for `{"experiment": ID}`."""
    rows = (
        [
            _button({"experiment": each.id}, _short(each.name, 80)),
            _short(", ".join(each.plan.names), 100),
            f"{each.done:,} of {each.total:,}",
            f'<span class="ex-{each.status}">{each.status.title()}</span>',
            _dim(started(each)),
        ]
        for each in found
    )
    return _table("history", ["Name", "Variants", "Runs", "State", "Started"], rows)


def started(experiment: Experiment) -> str:
    by = f" by {experiment.author}" if experiment.author else ""
    return f"{clock.shown(experiment.created_at)}{by}"


def _cell(cells: Sequence[Cell], opened: str | None) -> str:
    shown = sorted(cells, key=lambda cell: cell.grade == "right")[:_REPEATS_SHOWN]
    buttons = []
    for cell in shown:
        missing = _dim(f"no answer ({cell.failure or cell.outcome})")
        content = (
            f'<b class="ex-{cell.grade}">{_MARKS[cell.grade]}</b> '
            f"{_short(cell.answer, 140) if cell.answer else missing}"
            + ' <small class="ex-wrong">invented</small>'
            * cell.invented
        )
        expanded = f' aria-expanded="{json.dumps(cell.run_id == opened)}"'
        buttons.append(_button({"run": cell.run_id}, content, expanded))
    hidden = len(cells) - len(shown)
    return "".join(buttons) + _dim(f"and {hidden:,} more" * bool(hidden)) if cells else "–"


def _table(kind: str, head: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`head` is text, and `rows` hold HTML."""
    titles = "".join(f"<th>{escape(title)}</th>" for title in head)
    body = "".join(f"<tr>{''.join(f'<td>{cell}</td>' for cell in row)}</tr>" for row in rows)
    return (
        f'<div class="ex-table ex-{kind}" style="--columns: {len(head)}">'
        f"<table><thead><tr>{titles}</tr></thead><tbody>{body}</tbody></table></div>"
    )


def _button(request: dict[str, str], content: str, attributes: str = "") -> str:
    return (
        f'<button data-request="{html.escape(json.dumps(request))}"{attributes}>{content}</button>'
    )


def _expected(text: str) -> str:
    return _short(" or ".join(accepted_answers(text)), 80) if text else "–"


def _short(text: str, limit: int) -> str:
    return escape(text[:limit]) + "…" * (len(text) > limit)


def _dim(text: str) -> str:
    return f'<span class="ak-dim">{escape(text)}</span>'
