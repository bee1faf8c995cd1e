"""Set up an experiment, or look at the one that the address names."""

import streamlit as st

from agentkit.api import experiments
from agentkit.ui import panel
from agentkit.ui.experiments import history, setup, status


def draw() -> None:
    st.html(f"<style>{panel.asset('experiments/style.css')}</style>")
    with st.container(horizontal_alignment="center"), st.container(width=1200):
        if wanted := st.query_params.get("experiment"):
            st.button(
                "All experiments",
                type="tertiary",
                icon=":material/arrow_back:",
                on_click=st.query_params.clear,
            )
            status.draw(experiments.get(wanted))
            return
        st.session_state.pop("opened_run", None)
        with panel.reported():
            setup.draw()
        history.draw()
