"""Where a run's time went. A run records how long each call took, so they are laid end to end."""

from collections.abc import Iterator
from typing import NamedTuple

from agentkit.agent.records import Run
from agentkit.markup import words
from agentkit.markup.text import escape

_LEGEND = {"wait": "before the first token", "model": "model", "tool": "tool", "rest": "other"}


class _Stretch(NamedTuple):
    label: str
    style: str
    seconds: float
    waited: float = 0
    remark: str = ""


def timeline(run: Run, scale: float = 0) -> str:
    """`scale` is the seconds that the full width stands for, so that two runs can share one."""
    stretches = list(_stretches(run))
    if not stretches:
        return '<p class="ak-dim">No step finished, so there is nothing to time.</p>'
    spent = sum(stretch.seconds for stretch in stretches)
    if run.seconds - spent >= 0.001:
        stretches.append(_Stretch("Start-up, checks and pauses", "rest", run.seconds - spent))
    whole = max(scale, run.seconds, spent) or 1
    rows, start = [], 0.0
    for stretch in stretches:
        rows.append(_row(stretch, start, whole))
        start += stretch.seconds
    legend = "".join(
        f'<span><i class="ak-bar-{s}"></i>{name}</span>' for s, name in _LEGEND.items()
    )
    return f'<div class="ak-timeline">{"".join(rows)}</div><div class="ak-key">{legend}</div>'


def _stretches(run: Run) -> Iterator[_Stretch]:
    for step in run.steps:
        name = f"Step {step.index + 1}"
        if step.inherited:
            yield _Stretch(name, "model", 0, remark="from the parent run")
            continue
        remark = words.tokens(step.usage) if step.seconds else "no request"
        waited = min(step.first_token_seconds or 0, step.seconds)
        yield _Stretch(f"{name} · model", "model", step.seconds, waited, remark)
        if result := step.tool_result:
            tool = step.action.tool[:60] if step.action else "tool"
            remark = "failed" if result.failed else "shared" if result.shared else ""
            yield _Stretch(f"{name} · {tool}", "tool", result.seconds, remark=remark)


def _row(stretch: _Stretch, start: float, whole: float) -> str:
    parts = {"wait": stretch.waited, stretch.style: stretch.seconds - stretch.waited}
    bars = "".join(
        f'<i class="ak-bar-{style}" style="width:{seconds / whole:.2%}"></i>'
        for style, seconds in parts.items()
        if seconds
    )
    time = words.seconds(stretch.seconds) if stretch.seconds else ""
    return (
        f'<span>{escape(stretch.label)}</span><div class="ak-track">'
        f'<span style="width:{start / whole:.2%}"></span>{bars}</div>'
        f'<b>{time}</b><span class="ak-dim">{stretch.remark}</span>'
    )
