"""One experiment: how far it has come, and what can be done with it."""

import streamlit as st

from agentkit.api import experiments
from agentkit.api.experiments import Experiment
from agentkit.experiments.reports import ReportFormat
from agentkit.ui import access, panel, session
from agentkit.ui.experiments import results, tables
from agentkit.ui.experiments.fields import pace_fields

_REPORTS: dict[ReportFormat, str] = {
    "html": "HTML, to read and share",
    "csv": "CSV, one line a run",
    "json": "JSON, with the presets",
}
_RUNS_TALLIED_A_SECOND = 5000


def draw(experiment: Experiment) -> None:
    running, plan = experiment.status == "running", experiment.plan
    with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
        with st.container(gap=None):
            panel.heading(experiment.name)
            repeats = f" × {plan.repeats:,} repeats" * (plan.repeats > 1)
            rows = f"{experiment.rows:,} row{'s' * (experiment.rows != 1)}{repeats}"
            facts = rows, ", ".join(plan.models), f"grader: {plan.grader}"
            panel.caption(" · ".join([*facts, tables.started(experiment)]))
        if not running:
            _reports(experiment)
            if experiment.author == access.author():
                _delete(experiment)
    if running:
        st.fragment(_progress, run_every=1)(experiment.id)
        seconds = 2 + experiment.total / _RUNS_TALLIED_A_SECOND
        st.fragment(_so_far, run_every=seconds)(experiment.id)
        return
    if not experiment.complete:
        _unfinished(experiment)
    if experiment.done:
        results.draw(experiments.results(experiment.id))


def _progress(experiment_id: str) -> None:
    with panel.reported():
        now = experiments.get(experiment_id)
        if now.status != "running":
            st.rerun()
        facts = [f"{now.done:,} of {now.total:,} runs", f"{now.tokens:,} tokens"]
        if now.outages:
            facts.append(f"outages: {now.outages:,}")
        if now.seconds_left:
            facts.append(f"about {_duration(now.seconds_left)} left")
        with st.container(horizontal=True, vertical_alignment="bottom"):
            st.progress(now.done / now.total, " · ".join(facts))
            label = "Cancelling" if now.cancelling else "Cancel"
            allowed = now.author == access.author()
            if allowed and st.button(label, key="cancel_experiment", disabled=now.cancelling):
                experiments.cancel(now.id, access.author())
        panel.caption("It goes on if you close this tab. This page's address opens it again.")


def _so_far(experiment_id: str) -> None:
    """With no verdict: stopping as soon as a test looks good would make its p-value a lie."""
    with panel.reported():
        if experiments.get(experiment_id).done:
            panel.html(tables.measures(experiments.results(experiment_id)))


def _duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


def _unfinished(experiment: Experiment) -> None:
    reason = experiment.message or "It was interrupted."
    panel.say(f"{reason} Runs kept: {experiment.done:,} of {experiment.total:,}.", "caught")
    # Resuming spends this session's keys, which serve nobody else's experiment.
    if experiment.author != access.author():
        panel.caption(f"Only {experiment.author or 'the operator'} can resume it.")
        return
    with st.container(horizontal=True, gap="xsmall"):
        pressed = st.button("Resume", type="primary", icon=":material/play_arrow:")
        with st.popover("Pace and budget"), st.container(width=220):
            pace = pace_fields(experiment.pace, experiment.id)
    if pressed:
        with panel.reported():
            experiments.resume(
                experiment.id, pace, keyring=session.keyring(), author=access.author()
            )
            st.rerun()


def _reports(experiment: Experiment) -> None:
    def button(kind: ReportFormat, label: str) -> None:
        st.download_button(
            label,
            lambda: b"".join(experiments.report(experiment.id, kind)),
            f"experiment-{experiment.id}.{kind}",
            on_click="ignore",
            width="stretch",
        )

    with st.popover("Report", icon=":material/download:"):
        for kind, label in _REPORTS.items():
            button(kind, label)


def _delete(experiment: Experiment) -> None:
    with st.popover("Delete"), panel.reported():
        panel.caption("Delete this experiment and all its runs for good?")
        if st.button("Yes, delete", type="primary"):
            experiments.delete(experiment.id, access.author())
            st.query_params.clear()
            st.rerun()
