"""The comparison on screen: running, finished, or the recording that a newcomer sees first."""

from functools import cache
from importlib.resources import files

import streamlit as st

from agentkit.agent.parsing.langchain import shown
from agentkit.agent.records import Run
from agentkit.api.comparison import Comparison
from agentkit.markup.comparison import blocks
from agentkit.markup.steps import Look
from agentkit.markup.text import escape
from agentkit.models.resolve import EMBEDDED
from agentkit.ui import downloads, panel
from agentkit.ui.trace import live
from agentkit.ui.trace.view import show_runs, shows_whitespace

_TICKS = ((10, 1.5), (3, 0.4), (0, 0.07))
"""After so many seconds of silence, how often to look. Every look costs, even with no news."""
_LOCAL_TICK = 0.3
"""Redrawing takes processor time from the embedded model."""


def draw() -> None:
    comparison = live.comparison()
    if comparison is None:
        panel.panel(_recording(shows_whitespace()), "recording")
        return
    tick = _tick(comparison)
    with st.container(horizontal=True, vertical_alignment="center"):
        if comparison.paused:
            panel.say(f"Paused before the tool. {_next_calls(comparison)}")
            st.button("Run the tool", type="primary", on_click=comparison.resume)
            st.button("Run to the end", on_click=comparison.resume, args=(False,))
    st.fragment(_watch, run_every=tick)(comparison, tick)


def _tick(comparison: Comparison) -> float | None:
    if comparison.finished or comparison.paused:
        return None
    tick = next(tick for silence, tick in _TICKS if comparison.quiet_seconds >= silence)
    local = any(variant.preset.model == EMBEDDED for variant in comparison.variants)
    return max(tick, _LOCAL_TICK) if local else tick


def _next_calls(comparison: Comparison) -> str:
    waiting = [v.run.steps[-1].action for v in comparison.variants if v.run and v.paused]
    calls = (f"{action.tool} will get {shown(action.input)}." for action in waiting if action)
    return " ".join(dict.fromkeys(calls))


def _watch(comparison: Comparison, tick: float | None) -> None:
    if _tick(comparison) != tick:
        st.rerun()
    with st.container(gap="xsmall"):
        if now := comparison.download:
            downloads.progress(now)
        for notice in dict.fromkeys(n for variant in comparison.variants for n in variant.notices):
            panel.say(notice)
    if runs := comparison.runs:
        streamed = {v.run.id: v.streamed for v in comparison.variants if v.run}
        show_runs(runs, "result", streamed, explained=comparison.finished)


@cache
def _recording(whitespace: bool) -> list[str]:
    lines = files(__package__).joinpath("recording.jsonl").read_bytes().splitlines()
    runs = [Run.model_validate_json(line) for line in lines]
    command = f'agentkit run calculator "{runs[0].question}" --stop server --stop off'
    label = (
        '<p class="ak-recorded"><b>Recording</b> of the embedded model. Press Run for your own, '
        f"or use <code>{escape(command)}</code></p>"
    )
    return [label, *blocks(runs, Look(whitespace, explained=False))]
