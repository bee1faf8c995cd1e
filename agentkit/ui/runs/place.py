"""Where the visitor is on this page. The address says which runs are open, so it can be shared."""

import streamlit as st

_KEYS = ("run", "with")


def shown_ids() -> list[str]:
    return [st.query_params[key] for key in _KEYS if st.query_params.get(key)]


def show(*ids: str) -> None:
    """With no id, the list."""
    st.query_params.from_dict(dict(zip(_KEYS, ids, strict=False)))


def selected() -> list[str]:
    """The ticked runs, which stay ticked across pages and searches."""
    ids: list[str] = st.session_state.setdefault("runs_selected", [])
    return ids
