"""Past experiments, a page at a time."""

import streamlit as st

from agentkit.api import experiments
from agentkit.ui import panel
from agentkit.ui.experiments import tables

_PAGE_SIZE = 15


def draw() -> None:
    page = st.session_state.get("history_page", 1)
    found = experiments.recent(_PAGE_SIZE + 1, (page - 1) * _PAGE_SIZE)
    if not found and page == 1:
        return
    panel.heading("Past experiments")
    if request := panel.panel([tables.history(found[:_PAGE_SIZE])], "history"):
        st.query_params.experiment = str(request.get("experiment"))
        st.rerun()
    if (pages := page + (len(found) > _PAGE_SIZE)) > 1:
        st.pagination(pages, key="history_page")
