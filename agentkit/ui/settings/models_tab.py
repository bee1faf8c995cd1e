"""The embedded model, the connections, and what their models have refused."""

import streamlit as st

from agentkit.errors import ModelError
from agentkit.models import connections, embedded, refusals
from agentkit.models.connections import Connection
from agentkit.models.embedded.sources import model_file
from agentkit.models.resolve import EMBEDDED
from agentkit.ui import access, downloads, draft, panel, session
from agentkit.ui.navigation import go_to
from agentkit.ui.settings import connection_form
from agentkit.ui.settings.key_menu import KeySlot, key_menu
from agentkit.ui.settings.layout import card, row, section


def draw() -> None:
    section("Embedded model", "It runs beside the app, and needs no key.")
    with card(EMBEDDED), panel.reported():
        _embedded()
    section("Connections", "OpenAI, and any server that speaks its API.")
    for connection in connections.all_connections().values():
        with card(f"connection_{connection.name}"), panel.reported():
            _connection(connection)
    if access.is_shared():
        panel.caption("On a shared server the operator adds connections (agentkit connections).")
    elif st.button("Add a connection", icon=":material/add:"):
        connection_form.add()
    _refusals()


def _embedded() -> None:
    if embedded.is_ready():
        with row(embedded.source(), "Ready", f"{_size_on_disk()} on disk"):
            _playground_button(EMBEDDED, EMBEDDED)
        return
    count = _download_size(embedded.source())
    with row(embedded.source(), "Not downloaded yet", downloads.size(count) if count else ""):
        wanted = st.button("Download", type="primary", icon=":material/download:")
    if wanted:
        with st.empty():
            embedded.prepare(downloads.progress)
        st.rerun()


def _size_on_disk() -> str:
    return downloads.size(model_file().stat().st_size)


@st.cache_data(ttl=60, show_spinner=False)
def _download_size(source: str) -> int | None:
    return embedded.download_size()


def _connection(connection: Connection) -> None:
    name, slot = connection.name, KeySlot.of(connection)
    with row(name, connection.base_url, connection.kind, slot.status):
        testing = st.button("Test", key=f"test_{name}")
        key_menu(slot)
        choosing = st.popover("Use", key=f"use_{name}")
        editable = name != "openai" and not access.is_shared()
        if editable and st.button("Edit", key=f"edit_{name}"):
            connection_form.edit(connection)
    if testing:
        _test(connection)
    with choosing, st.container(width=320):
        own = [model for model in session.seen_models() if model.startswith(f"{name}:")]
        model = st.selectbox(
            "Model",
            [model.partition(":")[2] for model in own],
            0 if own else None,
            key=f"model_{name}_{len(own)}",
            placeholder="Type its name",
            accept_new_options=True,
        )
        _playground_button(f"{name}:{model.strip()}" if model else "", name)


def _test(connection: Connection) -> None:
    from agentkit.models.compatible import list_models

    key = connection.key(session.keyring())
    if key is None and connection.base_url == connections.OPENAI_URL:
        panel.say("OpenAI needs a key. Press Key to give it one.", "caught")
        return
    try:
        with st.spinner("Asking for its models"):
            models = list_models(connection, key)
    except ModelError as error:
        panel.say(str(error), "bad")
        if error.kind == "request":
            panel.say("A server with no list of models can still run them: press Use and type one.")
        return
    seen = session.seen_models()
    seen[:] = dict.fromkeys([*seen, *(f"{connection.name}:{model}" for model in models)])
    if models:
        more = f" and {len(models) - 8:,} more" if len(models) > 8 else ""
        panel.say(f"It works. Now in the model menus: {', '.join(models[:8])}{more}.", "good")
    else:
        panel.say("It answers, but lists no model. Press Use and type a model's name.", "caught")


def _playground_button(model: str, place: str) -> None:
    if st.button("Open in Playground", key=f"open_{place}", disabled=not model):
        draft.current().fields["model"] = model
        draft.current().refresh_widgets()
        draft.store()
        go_to("playground")


def _refusals() -> None:
    if not (known := refusals.remembered()):
        return
    section("Refused settings", "Runs do without these. Forget them, and they are tried again.")
    with card("refusals"):
        for model, settings in known.items():
            row(model, f"Refuses {', '.join(settings)}")
        if st.button("Forget"):
            refusals.forget_all()
            st.rerun()
