"""The editor's Stop tab."""

import re

import streamlit as st

from agentkit.presets.schema import usual_stops
from agentkit.ui.playground.fields import Fields
from agentkit.ui.stop_menu import stop_menu

_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\t": "\\t", "\r": "\\r"}
_MEANINGS = {escape: character for character, escape in _ESCAPES.items()}


def to_lines(stops: list[str]) -> str:
    lines = (stop.translate(str.maketrans(_ESCAPES)) for stop in stops)
    return "\n".join(lines)


def from_lines(text: str) -> list[str]:
    lines = filter(None, text.split("\n"))
    return [re.sub(r"\\[\\ntr]", lambda escape: _MEANINGS[escape[0]], line) for line in lines]


def draw(fields: Fields) -> None:
    values = fields.values
    stop_menu(values["stop_mode"], **fields.bound("stop_mode"))
    usual = usual_stops(values["dialect"], values["labels"]["observation"])
    st.text_area(
        "Observation stop",
        to_lines(values["observation_stop"] or []),
        "content",
        placeholder=to_lines(list(usual)),
        help="Keeps the model from writing a tool's result. Left empty, it is LangChain's own.",
        **fields.bound("observation_stop", lambda text: from_lines(text) or None),
    )
    st.text_area(
        "Further stop strings",
        to_lines(values["stop"]),
        "content",
        help="These hold in every stop mode.",
        **fields.bound("stop", from_lines),
    )
    st.caption("One a line. Write `\\n` for a newline and `\\t` for a tab.")
