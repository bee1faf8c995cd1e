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
from agentkit.ui import downloads, panel
from agentkit.ui.trace import live
from agentkit.ui.trace.view import show_runs, shows_whitespace

_TICK_SECONDS = 0.07


def draw() -> None:
    comparison = live.comparison()
    if comparison is None:
        panel.panel(_recording(shows_whitespace()), "recording")
        return
    state = _state(comparison)
    with st.container(horizontal=True, vertical_alignment="center"):
        if state == "paused":
            panel.say(f"Paused before the tool. {_next_calls(comparison)}")
            st.button("Run the tool", type="primary", on_click=comparison.resume)
            st.button("Run to the end", on_click=comparison.resume, args=(False,))
    st.fragment(_watch, run_every=_TICK_SECONDS if state == "running" else None)(comparison, state)


def _state(comparison: Comparison) -> str:
    if comparison.finished:
        return "finished"
    return "paused" if comparison.paused else "running"


def _next_calls(comparison: Comparison) -> str:
    waiting = [v.run.steps[-1].action for v in comparison.variants if v.run and v.paused]
    calls = (f"{action.tool} will get {shown(action.input)}." for action in waiting if action)
    return " ".join(dict.fromkeys(calls))


def _watch(comparison: Comparison, state: str) -> None:
    if _state(comparison) != state:
        st.rerun()
    with st.container(gap="xsmall"):
        if now := comparison.download:
            downloads.progress(now)
        for notice in dict.fromkeys(n for variant in comparison.variants for n in variant.notices):
            panel.say(notice)
    if runs := comparison.runs:
        streamed = {v.run.id: v.streamed for v in comparison.variants if v.run}
        show_runs(runs, "result", streamed, explained=state == "finished")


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
