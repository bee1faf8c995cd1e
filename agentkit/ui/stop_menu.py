"""Choosing a stop mode."""

from typing import Any

import streamlit as st

from agentkit.presets.schema import StopMode
from agentkit.ui import panel

STOP_MODES: dict[StopMode, str] = {"server": "With stop", "client": "Client stop", "off": "No stop"}
HELP = (
    "**With stop** sends the stop string to the server. **Client stop** sends none, and closes the "
    "stream where a tool's result would begin. **No stop** lets the model write on."
)


def stop_menu(chosen: StopMode, key: str, **options: Any) -> StopMode:
    modes = list(STOP_MODES)
    picked: StopMode = st.selectbox(
        "Stop mode", modes, modes.index(chosen), STOP_MODES.__getitem__, key, HELP, **options
    )
    return picked


def show_production_cure() -> None:
    panel.html(
        '<span class="ak-dim">The client stop in your own LangChain agent:</span> '
        "<code>llm = agentkit.with_client_stop(llm)</code>"
    )
