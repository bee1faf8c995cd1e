"""A dialog that stays open while a run streams behind it, and when that run ends.

Streamlit closes a dialog at the next rerun of whatever drew it, and what was typed there is lost.
This one is kept in the session, and drawn by every rerun of the whole page until it is closed.
"""

from collections.abc import Callable

import streamlit as st

from agentkit.ui import panel


def show(title: str, draw: Callable[[], None]) -> None:
    st.session_state.lasting_dialog = (title, draw)
    st.rerun()


def draw_open() -> None:
    if asked := st.session_state.get("lasting_dialog"):
        title, draw = asked
        st.dialog(title, width="medium", on_dismiss=close)(panel.reported()(draw))()


def close() -> None:
    st.session_state.pop("lasting_dialog", None)
