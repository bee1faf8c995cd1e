"""Edit on the left; ask, run and compare on the right."""

import streamlit as st

from agentkit.ui import draft
from agentkit.ui.playground import controls, editor, result


def draw() -> None:
    editor.draw()
    with st.container(gap="xsmall"):
        controls.draw(draft.current())
    result.draw()
