"""Choosing a model."""

from typing import Any

import streamlit as st

from agentkit.models.resolve import EMBEDDED
from agentkit.ui import session

HELP = (
    "Type `openai:NAME`, `CONNECTION:NAME` or `PROVIDER:NAME`. "
    "Testing a connection in Settings adds its models to this menu."
)


def model_choices(*also: str) -> list[str]:
    seen = session.seen_models()
    seen += [name for name in also if name not in seen]
    return list(dict.fromkeys([EMBEDDED, *seen]))


def model_menu(chosen: str, key: str, **options: Any) -> str:
    choices = model_choices(chosen)
    picked = st.selectbox(
        "Model",
        choices,
        choices.index(chosen),
        key=key,
        accept_new_options=True,
        help=HELP,
        **options,
    )
    return str(picked or chosen)
