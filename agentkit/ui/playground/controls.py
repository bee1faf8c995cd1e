"""The question, what to compare, and the Run button."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agentkit.errors import InputError
from agentkit.ui import panel
from agentkit.ui.draft import Draft
from agentkit.ui.model_menu import model_menu
from agentkit.ui.playground import pasted, readiness, variants
from agentkit.ui.playground.fields import Fields
from agentkit.ui.trace import live
from agentkit.ui.trace.view import whitespace_switch

_QUOTED_CHARS = 120


def draw(draft: Draft) -> None:
    fields = Fields(draft, vars(draft), "draft.")
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall", key="question"):
        fields.area("question", "Question", placeholder="Enter runs; Shift+Enter adds a line")
        run_slot = st.container(width="content")
    _variables(draft)
    with st.container(horizontal=True, vertical_alignment="center"):
        st.segmented_control(
            "Compare",
            list(variants.COMPARISONS),
            default=draft.compare,
            required=True,
            format_func=variants.COMPARISONS.__getitem__,
            label_visibility="collapsed",
            size="large",
            **fields.bound("compare"),
        )
        model_menu(
            draft.fields["model"],
            label_visibility="collapsed",
            icon=":material/memory:",
            width=220,
            **Fields(draft, draft.fields).bound("model"),
        )
        whitespace_switch("playground")
        _more(draft, fields)
    if draft.compare == "custom":
        variants.draw_custom(draft)
    with st.container(gap="xsmall"):
        readiness.draw(draft)
        with panel.reported():
            _run_or_stop(draft, run_slot)
        _earlier_question(draft)


def _variables(draft: Draft) -> None:
    fields = Fields(draft, draft.variables, "variables.")
    with st.container(horizontal=True, key="variables"):
        for name, value in readiness.variables(draft).items():
            st.text_input(
                f"`{{{name}}}`", value, placeholder="Empty", live=True, **fields.bound(name)
            )


def _more(draft: Draft, fields: Fields) -> None:
    def use_sample() -> None:
        draft.question = st.session_state[fields.key("sample")] or draft.question
        draft.refresh_widgets()

    def close_menu() -> None:
        # Left open, it would float over the dialog and keep the keyboard.
        st.session_state.more = False

    with st.popover("More", type="tertiary", key="more", on_change="rerun"):
        if samples := draft.fields["questions"]:
            key = fields.key("sample")
            st.selectbox(
                "Sample questions", samples, None, key=key, on_change=use_sample, width=380
            )
        st.toggle("Pause before each tool", key="step_by_step", persist_state="session")
        if st.button("Paste from your logs", icon=":material/content_paste:", on_click=close_menu):
            pasted.dialog(draft)


def _earlier_question(draft: Draft) -> None:
    shown = live.comparison()
    if shown and shown.runs and (asked := shown.runs[0].question) != draft.question:
        more = "…" if len(asked) > _QUOTED_CHARS else ""
        panel.caption(f"The result below is for an earlier question: {asked[:_QUOTED_CHARS]}{more}")


def _run_or_stop(draft: Draft, slot: DeltaGenerator) -> None:
    shown = live.comparison()
    if shown and not shown.finished:
        slot.button("Stop", icon=":material/stop:", on_click=shown.cancel, width=110)
    elif slot.button("Run", "run", icon=":material/play_arrow:", type="primary", width=110):
        if not draft.question.strip():
            raise InputError("The question is empty. Type one, then press Run.")
        readiness.start(draft)
        st.rerun()
