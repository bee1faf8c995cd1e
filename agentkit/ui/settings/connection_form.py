"""Adding a connection, or changing one."""

import streamlit as st

from agentkit.errors import InputError
from agentkit.models import connections
from agentkit.models.connections import Connection, Kind
from agentkit.models.keys import checked
from agentkit.ui import panel, session
from agentkit.ui.settings.key_menu import KeySlot, key_fields, require_own_installation
from agentkit.ui.settings.layout import confirmed

_STARTING_POINTS = {
    "Ollama": ("ollama", "http://localhost:11434/v1"),
    "vLLM": ("vllm", "http://localhost:8000/v1"),
    "llama.cpp": ("llama.cpp", "http://localhost:8080/v1"),
    "Other": ("", ""),
}
_KINDS: list[Kind] = ["chat", "completion"]
_KIND_HELP = (
    "**Chat** sends the prompt as one message, which the server wraps in the model's template. "
    "**Completion** sends the bare text for the model to continue."
)


@st.dialog("Add a connection")
def add() -> None:
    start = st.segmented_control(
        "Start from", list(_STARTING_POINTS), default="Ollama", required=True
    )
    _form(*_STARTING_POINTS[start], before=None)


@st.dialog("Edit the connection")
def edit(connection: Connection) -> None:
    st.caption("A key belongs to its address: with a new address, give the key again.")
    _form(connection.name, connection.base_url, before=connection)
    if confirmed("Remove", f"Remove {connection.name} and its key?", "connection"):
        with panel.reported():
            _remove(connection)
            st.rerun()


def _remove(connection: Connection) -> None:
    require_own_installation("remove connections")
    connections.remove_connection(connection.name)
    _forget_in_session(connection)


def _form(name: str, address: str, before: Connection | None) -> None:
    with st.form(f"connection_{name}", border=False):
        name = st.text_input(
            "Name", name, help="Its models are then called `NAME:MODEL`.", disabled=bool(before)
        )
        address = st.text_input("Address", address, placeholder="https://example.com/v1")
        usual = _KINDS.index(before.kind) if before else 0
        kind = st.radio("Endpoint", _KINDS, usual, str.title, help=_KIND_HELP, horizontal=True)
        key, save = key_fields("API key, if it needs one")
        submitted = st.form_submit_button("Save", type="primary")
    if submitted:
        with panel.reported():
            connection = connections.new_connection(before.name if before else name, address, kind)
            _save(connection, before, checked(key, connection.name), save)
            st.rerun()


def _save(connection: Connection, before: Connection | None, key: str, save_key: bool) -> None:
    require_own_installation("add or change connections")
    if not before and connection.name in connections.saved_connections():
        raise InputError(f"{connection.name} exists already. Edit it, or choose another name.")
    connections.save_connection(connection)
    if before and before.key_name != connection.key_name:
        _forget_in_session(before)
    if key:
        KeySlot.of(connection).keep(key, save_key)


def _forget_in_session(connection: Connection) -> None:
    session.typed_keys().pop(connection.key_name, None)
    seen = session.seen_models()
    seen[:] = [model for model in seen if not model.startswith(f"{connection.name}:")]
