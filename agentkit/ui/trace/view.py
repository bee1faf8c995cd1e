"""Drawing runs, and answering the buttons in them."""

from collections.abc import Mapping, Sequence
from typing import Any

import streamlit as st

from agentkit.agent.records import Run
from agentkit.api.comparison import MAX_VARIANTS
from agentkit.api.running import check_with_consent
from agentkit.markup.comparison import blocks
from agentkit.markup.steps import Look
from agentkit.models.calls import Token
from agentkit.ui import downloads, draft, panel, session
from agentkit.ui.navigation import go_to
from agentkit.ui.trace import dialogs, live


def whitespace_switch(where: str) -> None:
    st.toggle(
        "Show whitespace",
        value=shows_whitespace(),
        key=f"whitespace_{where}",
        on_change=lambda: st.session_state.update(whitespace=not shows_whitespace()),
    )


def shows_whitespace() -> bool:
    return bool(st.session_state.get("whitespace"))


def show_runs(
    runs: Sequence[Run],
    key: str,
    streamed: Mapping[str, list[Token] | None] | None = None,
    explained: bool = True,
    paused: bool = False,
) -> None:
    """One to four runs. A cure or a rerun goes on in the Playground, from any page."""
    look = Look(shows_whitespace(), interactive=True, explained=explained, paused=paused)
    if streamed is None:  # Over live runs, the Playground has said it already.
        downloads.announce([run.preset for run in runs if any(f.change for f in run.findings)])
    trouble = st.empty()
    request = panel.panel(blocks(runs, look, streamed), key)
    run = next((run for run in runs if request and run.id == request.get("run")), None)
    if request and run:
        with trouble, panel.reported():
            _answer(request, run, runs)


def _answer(request: dict[str, Any], run: Run, runs: Sequence[Run]) -> None:
    match request:
        case {"do": "inspect" | "edit" as which, "step": int(index)} if index < len(run.steps):
            dialogs.ask_for(which, run, index)
        case {"do": "check"}:
            with st.spinner("Asking the real tool"):
                check_with_consent(run, session.keyring())
            st.rerun()
        case {"do": "cure", "kind": kind}:
            for finding in run.findings:
                if finding.kind == kind and finding.change:
                    _cure(run, finding.change, runs)


def _cure(run: Run, change: dict[str, Any], runs: Sequence[Run]) -> None:
    """Runs the cured preset beside the runs on screen, which are not repeated."""
    cured = run.preset.changed(change)
    ended = [each for each in runs if each.outcome != "running"]
    beside = ended if len(ended) < MAX_VARIANTS else [run]
    shown = live.comparison()
    results = shown.results if shown and run in shown.runs else None
    live.start([cured], run.question, run.variables, beside=beside, results=results)
    draft.adopt_variants([*(each.preset for each in beside), cured], run)
    go_to("playground")
