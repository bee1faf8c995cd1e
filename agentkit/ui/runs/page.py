"""The Runs page: the list, one run (`?run=ID`), or two compared (`?run=ID&with=ID`)."""

import streamlit as st

from agentkit.markup.run_document import runs_stylesheet
from agentkit.ui import panel
from agentkit.ui.runs import detail, listing, place


def draw() -> None:
    st.html(f"<style>{runs_stylesheet()}{panel.asset('runs/page.css')}</style>")
    if ids := place.shown_ids():
        detail.draw(ids)
    else:
        listing.draw()
