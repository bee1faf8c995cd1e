"""Previous and Next, for a list whose length is not known."""

import streamlit as st


def number(key: str) -> int:
    return int(st.session_state.get(f"page.{key}", 0))


def draw(key: str, more: bool) -> None:
    page = number(key)
    if not (page or more):
        return
    with st.container(horizontal=True, horizontal_alignment="distribute"):
        for label, goal, possible in (("Previous", page - 1, page > 0), ("Next", page + 1, more)):
            st.button(
                label,
                f"{label}.{key}",
                on_click=st.session_state.update,
                args=({f"page.{key}": goal},),
                disabled=not possible,
                size="small",
            )
