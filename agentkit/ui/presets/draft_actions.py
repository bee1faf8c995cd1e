"""Save and Share, for the draft in the Playground. Drawn on every keystroke, so they load late."""

from typing import Literal

import streamlit as st

from agentkit.ui.draft import Draft


def draw(draft: Draft) -> None:
    kind: Literal["primary", "secondary"] = "primary" if draft.edited else "secondary"
    if st.button("Save", "save_draft", icon=":material/save:", size="small", type=kind):
        from agentkit.ui.presets import saving

        saving.open_dialog(draft)
    if st.button("Share", "share_draft", icon=":material/share:", size="small"):
        from agentkit.ui.presets import sharing

        sharing.open_for_draft(draft)
