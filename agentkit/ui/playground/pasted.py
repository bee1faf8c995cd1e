"""A completion or a prompt from the user's own logs."""

import streamlit as st

from agentkit.agent.findings.explain import explain
from agentkit.agent.forks import Fork
from agentkit.markup.steps import diagnosis
from agentkit.ui import downloads, lasting_dialog, panel
from agentkit.ui.draft import Draft
from agentkit.ui.playground import readiness, variants
from agentkit.ui.stop_menu import show_production_cure


def dialog(draft: Draft) -> None:
    lasting_dialog.show("Paste from your logs", lambda: _draw(draft))


def _draw(draft: Draft) -> None:
    completion_tab, prompt_tab = st.container(key="exact_edit").tabs(["Completion", "Prompt"])
    with completion_tab, panel.reported():
        completion = st.text_area("What the model wrote", height=180)
        names = st.text_input(
            "The agent's tools, separated by commas", placeholder="Optional", live=True
        )
        if st.button("Diagnose", type="primary"):
            preset = draft.preset()
            tools = list(filter(None, map(str.strip, names.split(","))))
            explanation = explain(completion, tools, preset.labels, preset.dialect)
            panel.html(diagnosis(completion, explanation))
            if explanation.inventions:
                show_production_cure()
    with prompt_tab, panel.reported():
        prompt = st.text_area("What the model read", height=260)
        st.caption("It is sent as it is, with the Playground's model, stop settings and tools.")
        downloads.announce(variants.presets(draft))
        if st.button("Send it again", type="primary"):
            readiness.start(draft, fork=Fork(part="prompt", text=prompt))
            lasting_dialog.close()
            st.rerun()
