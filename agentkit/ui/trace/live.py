"""The comparison that this session's Playground shows."""

from collections.abc import Sequence
from typing import Any

import streamlit as st

from agentkit.agent.records import Run
from agentkit.api.comparison import Comparison
from agentkit.presets.schema import Preset
from agentkit.ui import access, draft, session


def comparison() -> Comparison | None:
    shown: Comparison | None = st.session_state.get("comparison")
    return shown


def start(
    presets: Sequence[Preset], question: str, variables: dict[str, str], **options: Any
) -> None:
    """Replaces the comparison on screen, unless the new one is refused. See `Comparison`."""
    new = Comparison(
        presets, question, variables, keyring=session.keyring(), author=access.author(), **options
    )
    if old := comparison():
        old.cancel()
    st.session_state.comparison = new.start()


def reopen(run: Run) -> None:
    """Puts a stored run in the Playground, with its preset and question ready to edit."""
    draft.open_run(run)
    start([], run.question, run.variables, beside=[run])
