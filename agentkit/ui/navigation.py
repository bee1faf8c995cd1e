"""The pages, and moving between them."""

import streamlit as st

PAGES = {
    "playground": "science",
    "presets": "bookmarks",
    "runs": "history",
    "experiments": "query_stats",
    "settings": "settings",
}
"""Each with its icon."""


def go_to(name: str, **query: str) -> None:
    st.switch_page(f"pages/{name}.py", query_params=query)
