"""The list of runs as HTML, whose buttons ask to open or to select a run."""

import html
import json
from collections.abc import Collection, Sequence
from datetime import tzinfo

from agentkit.agent.findings import title
from agentkit.markup import run_facts, words
from agentkit.markup.steps import button
from agentkit.markup.text import escape
from agentkit.store.runs import RunSummary
from agentkit.ui.stop_menu import STOP_MODES

_CHARS = 200
_HEADS = ("Question", "Outcome", "Preset and model", "Started", "Tokens", "Time", "Cost")


def table(summaries: Sequence[RunSummary], selected: Collection[str], zone: tzinfo | None) -> str:
    heads = "".join(f"<th>{head}</th>" for head in _HEADS)
    rows = "".join(_row(summary, summary.id in selected, zone) for summary in summaries)
    return (
        f'<table class="ak-runs"><thead><tr><th aria-label="Selected"></th>{heads}</tr></thead>'
        f"<tbody>{rows}</tbody></table>"
    )


def _row(run: RunSummary, selected: bool, zone: tzinfo | None) -> str:
    request = html.escape(json.dumps({"do": "select", "run": run.id}))
    tick = (
        f'<button role="checkbox" aria-checked="{json.dumps(selected)}" '
        f'aria-label="Select run {run.id[:12]}" data-request="{request}"></button>'
    )
    question = button(run.question[:_CHARS].strip() or "No question", do="open", run=run.id)
    remarks = [
        f"→ {run.answer[:80]}" if run.answer else "",
        f"Rerun from step {run.parent.step + 1}" if run.parent else "",
        "★" * (run.rating or 0),
        f"Note: {run.note[:_CHARS]}" if run.note else "",
    ]
    badge = f'<span class="ak-badge ak-{run.outcome}">{words.OUTCOMES[run.outcome]}</span>'
    cells = [
        tick,
        question + _under(" · ".join(filter(None, remarks))),
        f'<div class="ak-head">{badge}</div>' + _under(", ".join(map(title, run.findings[:5]))),
        escape(run.preset or "Unnamed") + _under(f"{STOP_MODES[run.stop_mode]} · {run.model}"),
        run_facts.moment(run.started_at, zone) + _under(run.author or ""),
        run_facts.short_tokens(run.usage) + _under("estimated" * run.usage.estimated),
        words.seconds(run.seconds) + _under(f"{run.steps} step{'' if run.steps == 1 else 's'}"),
        _under("unknown") if run.cost is None else escape(run_facts.dollars(run.cost, run.usage)),
    ]
    return f"<tr>{''.join(f'<td>{cell}</td>' for cell in cells)}</tr>"


def _under(text: str) -> str:
    return f'<small title="{html.escape(text)}">{escape(text)}</small>' if text else ""
