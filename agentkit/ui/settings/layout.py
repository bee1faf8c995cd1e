"""The pieces that every tab is made of."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from agentkit.markup.text import escape
from agentkit.ui import panel


def section(title: str, about: str) -> None:
    with st.container(gap=None):
        panel.heading(title)
        panel.caption(about)


def card(key: str) -> DeltaGenerator:
    return st.container(border=True, gap="xsmall", key=f"card_{key}")


def row(title: str, *details: str) -> DeltaGenerator:
    """A name over its details, with room on the right for buttons."""
    line = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    with line:
        about = escape(" · ".join(filter(None, details)))
        panel.html(f'<b>{escape(title)}</b><br><span class="ak-dim">{about}</span>')
    return line


def confirmed(verb: str, question: str, key: str) -> bool:
    """A button that asks before it acts."""
    with st.popover(verb, key=f"ask_{key}"):
        panel.caption(question)
        return st.button(f"Yes, {verb.lower()}", key=f"confirm_{key}", type="primary")
