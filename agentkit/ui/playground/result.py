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
from agentkit.ui import downloads, panel, pulse
from agentkit.ui.trace import live
from agentkit.ui.trace.view import show_runs, shows_whitespace

_TICK = 0.04
_SLOWEST_TICK = 2.0
"""A timer that runs anyway, in case a pulse is lost with the connection."""
_LOCAL_TICK = 0.45
"""Redrawing takes processor time from the embedded model."""


def draw() -> None:
    comparison = live.comparison()
    if comparison is None:
        panel.panel(_recording(shows_whitespace()), "recording")
        return
    going = _is_going(comparison)
    with st.container(horizontal=True, vertical_alignment="center"):
        if comparison.paused:
            panel.say(f"Paused before the tool. {_next_calls(comparison)}")
            st.button("Run the tool", type="primary", on_click=comparison.resume)
            st.button("Run to the end", on_click=comparison.resume, args=(False,))
    st.fragment(_watch, run_every=_SLOWEST_TICK if going else None)(comparison, going)


def _is_going(comparison: Comparison) -> bool:
    return not (comparison.finished or comparison.paused)


def _is_local(comparison: Comparison) -> bool:
    return any(variant.preset.model == EMBEDDED for variant in comparison.variants)


def _tick(comparison: Comparison) -> float:
    """Every look costs, even with no news, so they thin out as a silence goes on."""
    return max(_LOCAL_TICK if _is_local(comparison) else _TICK, comparison.quiet_seconds / 10)


def _next_calls(comparison: Comparison) -> str:
    waiting = [v.run.steps[-1].action for v in comparison.variants if v.run and v.paused]
    calls = (f"{action.tool} will get {shown(action.input)}." for action in waiting if action)
    return " ".join(dict.fromkeys(calls))


def _watch(comparison: Comparison, going: bool) -> None:
    if _is_going(comparison) != going:
        st.rerun()
    if going:
        pulse.again_in(_tick(comparison))
    with st.container(gap="xsmall"):
        if now := comparison.download:
            downloads.progress(now)
        elif going and _is_local(comparison) and not comparison.runs:
            panel.caption("Loading the model…")
        for notice in dict.fromkeys(n for variant in comparison.variants for n in variant.notices):
            panel.say(notice)
    if runs := comparison.runs:
        streamed = {v.run.id: v.streamed for v in comparison.variants if v.run}
        show_runs(runs, "result", streamed, explained=comparison.finished, paused=comparison.paused)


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
