"""Set up an experiment, or look at the one that the address names."""

from importlib.resources import files

import streamlit as st

from agentkit.api import experiments
from agentkit.ui import panel
from agentkit.ui.experiments import history, setup, status


def draw() -> None:
    style = files(__package__).joinpath("style.css").read_text(encoding="utf-8")
    st.html(f"<style>{style}</style>")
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
        with panel.reported():
            setup.draw()
        history.draw()
