"""What belongs to one browser session and to nobody else."""

import re
import uuid

import streamlit as st

from agentkit.models.keys import Keyring
from agentkit.store import runs
from agentkit.ui import access


def browser_id() -> str:
    """Outlasts a refresh and a restart, in a cookie that the page sets."""
    if "browser_id" not in st.session_state:
        sent = str(st.context.cookies.get("agentkit_browser", ""))
        known = re.fullmatch("[0-9a-f]{32}", sent)
        st.session_state.browser_id = sent if known else uuid.uuid4().hex
    return str(st.session_state.browser_id)


def draft_owner() -> str:
    return access.author() or f"browser {browser_id()}"


def typed_keys() -> dict[str, str]:
    """Keys by name, which are never written anywhere."""
    keys: dict[str, str] = st.session_state.setdefault("typed_keys", {})
    return keys


def keyring() -> Keyring:
    return Keyring(typed_keys())


def seen_models() -> list[str]:
    """For the model menus: those of stored runs, and those listed or typed in this session."""
    if "seen_models" not in st.session_state:
        st.session_state.seen_models = runs.choices().models
    models: list[str] = st.session_state.seen_models
    return models
