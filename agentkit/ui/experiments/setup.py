"""The form for a new experiment. It keeps its values while the user looks at results."""

from typing import Any

import streamlit as st

from agentkit.api import experiments
from agentkit.api.experiments import GRADERS, Dataset, Pace, Plan
from agentkit.models import embedded
from agentkit.models.resolve import EMBEDDED
from agentkit.ui import access, downloads, panel, session
from agentkit.ui.experiments import dataset_menu, variant_menu
from agentkit.ui.experiments.fields import kept, pace_fields
from agentkit.ui.model_menu import model_choices

_REPEATS_HELP = "Runs of each variant on each row. They add little at temperature 0."


def draw() -> None:
    with st.container(gap=None):
        panel.heading("New experiment")
        panel.caption("Run each variant on every row, and learn whether they really differ.")
    left, right = st.columns(2, border=True)
    variants, dataset = None, None
    with right:
        with panel.reported():
            variants = variant_menu.draw()
        grading = _grading()
    names = Plan.of(variants=variants).input_names if variants else []
    with left, panel.reported():
        dataset = dataset_menu.draw(names)
    with st.expander("More options"):
        with st.container(horizontal=True):
            name = st.text_input("Name", max_chars=100, placeholder="The dataset's", **kept("name"))
            repeats = st.number_input("Repeats", 1, 1000, help=_REPEATS_HELP, **kept("repeats"))
            replay = _replay_menu()
        pace = pace_fields(Pace(), "new")
    if variants and dataset:
        variables = _variables(names)
        plan = Plan.of(
            variants=variants, repeats=repeats, replay=replay, variables=variables, **grading
        )
        _start_button(_with_consent(plan), dataset, pace, name.strip())


def _grading() -> dict[str, Any]:
    grader = st.selectbox("Grader", list(GRADERS), 0, GRADERS.__getitem__, **kept("grader"))
    if grader == "f1":
        least = st.slider("Lowest F1 that is right", 0.05, 1.0, 0.6, 0.05, **kept("min_f1"))
        return {"grader": grader, "min_f1": least}
    if grader == "judge":
        judge = st.selectbox("Judge", model_choices(), accept_new_options=True, **kept("judge"))
        return {"grader": grader, "judge": judge}
    return {"grader": grader}


def _replay_menu() -> str | None:
    earlier = {found.id: f"Replay {found.name} ({found.id[:6]})" for found in experiments.recent()}
    labels = {"": "Record afresh", **earlier}
    chosen = st.selectbox(
        "Tool results",
        list(labels),
        0,
        labels.__getitem__,
        help="Searches and look-ups are recorded. Replay them to test the prompt, not today's web.",
        **kept("replay"),
    )
    return chosen or None


def _variables(names: list[str]) -> dict[str, str]:
    if not names:
        return {}
    with st.container(horizontal=True):
        values = {
            name: st.text_input(
                f"`{{{name}}}` where a row has none",
                placeholder="The preset's own value",
                **kept(f"variable_{name}"),
            )
            for name in names
        }
    return {name: value for name, value in values.items() if value}


def _with_consent(plan: Plan) -> Plan:
    if not (tools := experiments.tools_needing_consent(plan)):
        return plan
    panel.say(f"These tools may have side effects: {', '.join(tools)}.", "caught")
    allowed = st.checkbox("Let every variant call them, on every row")
    return plan.model_copy(update={"allow_side_effects": allowed})


def _start_button(plan: Plan, dataset: Dataset, pace: Pace, name: str) -> None:
    forecast = experiments.forecast(plan, dataset)
    waiting = bool(experiments.tools_needing_consent(plan)) and not plan.allow_side_effects
    with st.container(horizontal=True, vertical_alignment="center"):
        pressed = st.button(
            "Start", type="primary", icon=":material/play_arrow:", width=130, disabled=waiting
        )
        panel.caption(f"{forecast.sentence} It goes on if you close this tab.")
    downloads.announce([variant.preset for variant in plan.variants])
    if not pressed:
        return
    if EMBEDDED in plan.models:
        with st.empty():
            embedded.prepare(downloads.progress)
    keyring, author = session.keyring(), access.author()
    with st.spinner("Starting"):
        started = experiments.start(plan, dataset, pace, keyring=keyring, name=name, author=author)
        st.query_params.experiment = started.id
    st.rerun()
