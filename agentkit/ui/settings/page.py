"""Models, keys, documents and prices, one tab at a time."""

import streamlit as st

from agentkit.ui import panel
from agentkit.ui.settings import data_tab, documents_tab, models_tab, prices_tab, tools_tab

_TABS = {
    "Models": models_tab.draw,
    "Tools": tools_tab.draw,
    "Documents": documents_tab.draw,
    "Prices": prices_tab.draw,
    "Data": data_tab.draw,
}


def draw() -> None:
    st.html(f"<style>{panel.asset('settings/style.css')}</style>")
    with st.container(horizontal_alignment="center"), st.container(width=900):
        tabs = st.tabs(list(_TABS), key="tab", on_change="rerun", bind="query-params")
        for tab, content in zip(tabs, _TABS.values(), strict=True):
            if tab.open:
                with tab, panel.reported():
                    content()
