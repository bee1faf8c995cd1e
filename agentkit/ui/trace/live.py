"""The comparison that this session's Playground shows."""

from collections.abc import Sequence
from typing import Any
from weakref import WeakValueDictionary

import streamlit as st

from agentkit.agent.records import Run
from agentkit.api.comparison import Comparison
from agentkit.presets.schema import Preset
from agentkit.ui import access, draft, session

_latest: WeakValueDictionary[str, Comparison] = WeakValueDictionary()
"""By user. A refresh makes a new session, which must still be able to watch a run and stop it."""


def comparison() -> Comparison | None:
    if "comparison" not in st.session_state:
        left = _latest.get(session.draft_owner())
        st.session_state.comparison = left if left and not left.finished else None
    shown: Comparison | None = st.session_state.comparison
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
    st.session_state.comparison = _latest[session.draft_owner()] = new.start()


def reopen(run: Run) -> None:
    """Puts a stored run in the Playground, with its preset and question ready to edit."""
    draft.open_run(run)
    start([], run.question, run.variables, beside=[run])
